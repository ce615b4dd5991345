"""Experiment suites: each task is a reference table, and the score is effect recovery."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.experiments.briefing import briefing
from runner.experiments.lab import Lab
from runner.experiments.regrading import Examiner
from runner.experiments.suite import read_description, read_references
from runner.failures import Misconfigured
from runner.records.reference import Reference
from runner.records.settings import Value
from runner.sandboxes.base import Sandbox, Spec
from runner.tasks.base import Suite, Task, Verdict, chosen
from runner.tools import confinement

DESCRIPTION = "an experiment suite, with benchmark/evaluator/references/*.json"
TIMEOUT = 1_800


@dataclass
class _Exercise:
    lab: Lab | None
    reference: Reference
    instruction: str
    spec: Spec
    user: str | None = None
    timeout: float | None = TIMEOUT

    def prepare(self, sandbox: Sandbox, start_another: Callable[[], Sandbox]) -> None:
        pass

    def hint(self, sandbox: Sandbox, timeout: float | None, answer: str | None) -> None:
        pass

    def solve(self, sandbox: Sandbox, timeout: float) -> str:
        raise Misconfigured("an experiment has no solution that an agent may see")

    def verify(self, sandbox: Sandbox, timeout: float | None, answer: str | None) -> Verdict:
        assert self.lab
        experiment, examiner = self.lab.record(), Examiner(self.reference)
        recovery = examiner.grade(examiner.submitted(experiment)).effect_recovery
        return Verdict({"effect_recovery": recovery}, "", experiment=experiment)


@dataclass
class ExperimentTask:
    name: str
    digest: str
    reference: Reference | None
    description: dict[str, Any]
    category: str | None = None
    downloads: bool = False
    graded: bool = True

    def begin(self, settings: dict[str, Value]) -> _Exercise:
        assert self.reference
        rules = self.reference.inactive if settings["equivalences"] else None
        lab = Lab(self.reference, int(settings["budget"]), self.description, rules or {})
        return _Exercise(lab, self.reference, briefing(lab), confinement.spec())


def read(path: Path, only: list[str]) -> Suite | None:
    if not (references := read_references(path)):
        return None
    tasks: list[Task] = [
        ExperimentTask(name, references[name].digest, references[name], read_description(path, name))
        for name in chosen(references, only, path)
    ]
    return Suite(tasks, frozenset({"budget", "equivalences"}), _complete)


def _complete(settings: dict[str, Value]) -> dict[str, Value]:
    budget, equivalences = settings.get("budget"), settings.get("equivalences", False)
    if type(budget) is not int or budget < 0:
        cause = "no budget is given" if budget is None else f"the budget is {budget!r}"
        raise ValueError(cause, "Give the number of measurements that an agent may buy, as in `budget: 8`.")
    spellings: dict[Value, bool] = {"yes": True, "on": True, "no": False, "off": False}
    equivalences = spellings.get(str(equivalences).lower(), equivalences)
    if not isinstance(equivalences, bool):
        raise ValueError(f"equivalences is {equivalences!r}", "Use true or false.")
    return {"budget": budget, "equivalences": equivalences}
