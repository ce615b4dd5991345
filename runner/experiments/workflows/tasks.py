"""Executes every configuration of a workflow, giving its reference table and what agents may read."""

import inspect
import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from runner.base.files import write_atomically
from runner.base.problems import refuse
from runner.experiments.own_workflow import OwnWorkflow
from runner.experiments.suite import benchmark_folder
from runner.experiments.workflows import families
from runner.experiments.workflows.base import Family, Source
from runner.records.reference import SAME, Reference, Rules, masks_of, representatives, write_reference


class Executed(NamedTuple):
    reference: Reference
    public: dict[str, Any]

    def write(self, suite: Path) -> None:
        text = json.dumps(self.public, indent=1, ensure_ascii=False) + "\n"
        folder = benchmark_folder(suite) or suite / "benchmark"
        write_atomically(folder / "public" / "tasks" / f"{self.reference.instance}.json", text.encode())
        write_reference(folder / "evaluator" / "references", self.reference)


@dataclass(frozen=True)
class Task:
    """One source in its family's pipeline. With four options, E and F stay off."""

    family: Family[Any]
    source: Source[Any]
    options: int

    @property
    def name(self) -> str:
        return self.source.name + ("__d6" if self.options == 6 else "")

    @property
    def inactive(self) -> Rules:
        """No family has a rule among its first four options alone."""
        return self.family.inactive if self.options == 6 else {}

    def lacks(self, sources: Path | None) -> str | None:
        """The remedy, where it cannot be executed here."""
        if self.source.package and not find_spec(self.source.package):
            return f"Needs {self.source.package}: pip install 'proofboard[workflows]'."
        if absent := [file for file in self.source.files if not (sources and (sources / file).exists())]:
            return f"Put {', '.join(absent)} in {sources or 'a folder, and name it with --sources'}."
        return None

    def execute(self, sources: Path | None = None) -> Executed:
        data = self.source.load(*((sources or Path()) / file for file in self.source.files))
        # Some configurations are meant to be poor, and warn that they do not converge.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            truth = {
                mask: self.family.pipeline(data, *(digit == "1" for digit in mask.ljust(6, "0")))
                for mask in masks_of(self.options)
            }
        where = sources / self.source.files[0] if sources and self.source.files else self.name
        return Executed(
            _reference(where, self.name, self.family.name, truth, self.inactive), self._public(data)
        )

    def _public(self, data: Any) -> dict[str, Any]:
        names = list(self.family.options)
        letters = ", ".join(f"{letter} = {name}" for letter, name in _lettered(names[: self.options]).items())
        unused = f" Always off: {', '.join(names[self.options :])}." if names[self.options :] else ""
        factors = _lettered(list(self.family.options.values())[: self.options])
        return {
            "instance": self.name,
            "family": self.family.name,
            "source_instance": self.source.name,
            "source_name": self.source.title,
            "credit": self.source.credit,
            "licence": self.source.licence,
            "factor_order": list(factors),
            "factors": factors,
            "utility": self.family.utility,
            "data": self.family.describe(data),
            "source_code": f"# Options: {letters}.{unused}\n{inspect.getsource(self.family.pipeline)}",
        }


@cache
def tasks() -> dict[str, Task]:
    """Every source with four options and with six, whether or not a shipped suite has it."""
    every = (Task(f, source, options) for f in families() for source in f.sources for options in (4, 6))
    return {task.name: task for task in every}


def execute_own(workflow: OwnWorkflow, advance: Callable[[int], None]) -> Executed:
    truth = {}
    for mask in masks_of(len(workflow.options)):
        truth[mask] = workflow.measure(mask)
        _check_range(workflow.path, mask, truth[mask])  # Before the rest is paid for.
        advance(1)
    factors = _lettered(workflow.options)
    public = {
        "instance": workflow.name,
        "family": workflow.family,
        "source_name": workflow.name,
        "factor_order": list(factors),
        "factors": factors,
        "utility": workflow.description or "what `workflow` returns",
        "data": {},
        "source_code": workflow.source,
    }
    return Executed(
        _reference(workflow.path, workflow.name, workflow.family, truth, workflow.inactive), public
    )


def _lettered(options: list[str]) -> dict[str, str]:
    return dict(zip(ascii_uppercase, options, strict=False))


def _check_range(where: Path | str, mask: str, utility: float) -> None:
    if not 0 <= utility <= 1:
        remedy = (
            "A suite's utilities lie from 0 to 1, and higher is better. For a loss, return 1 / (1 + loss)."
        )
        raise refuse(where, f"gives {utility:g} for the options {mask}", remedy)


def _reference(where: Path | str, name: str, family: str, truth: dict[str, float], rules: Rules) -> Reference:
    masks = list(truth)
    for mask, index in zip(masks, representatives(len(masks[0]), rules), strict=True):
        if abs(truth[mask] - truth[other := masks[index]]) > SAME:
            cause = f"gives {truth[mask]:.10g} for {mask} but {truth[other]:.10g} for {other}"
            remedy = "Correct INACTIVE, or fix the workflow's random seeds."
            raise refuse(where, f"{cause}, which differ only in an inactive option", remedy)
    table = {"instance": name, "family": family, "truth": truth, "inactive": dict(rules) or None}
    return Reference.parse(table, Path(where))
