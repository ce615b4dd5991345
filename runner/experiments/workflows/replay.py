"""Which tasks of a suite can be executed again, and how their tables then compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from runner.base.problems import InputError, refuse
from runner.experiments.suite import SHIPPED, read_references
from runner.experiments.workflows.tables import AS_PUBLISHED
from runner.experiments.workflows.tasks import Executed, tasks
from runner.records.reference import Reference


@dataclass(frozen=True)
class Replay:
    """One task of one suite."""

    suite: str
    task: str
    family: str
    stored: Reference | None

    def lacks(self, sources: Path | None) -> str | None:
        task = tasks().get(self.task)
        if task is None or task.family.name != self.family:
            return "No shipped workflow computes it. If it is yours, name its file with --workflow."
        return task.lacks(sources)


@dataclass(frozen=True)
class Verdict:
    suite: str
    task: str
    family: str
    status: Literal["same", "differs", "written", "skipped", "failed"]
    configurations: int | None = None
    difference: float | None = None
    """The largest, between the stored table and the executed one."""
    note: str | None = None


def folder_of(suite: str) -> Path:
    return SHIPPED.get(suite, Path(suite))


def replays(suites: Sequence[str], patterns: Sequence[str]) -> list[Replay]:
    """A pattern is matched with a task's name and with its family."""
    found = [replay for suite in suites for replay in _replays(suite)]

    def fits(replay: Replay, pattern: str) -> bool:
        return any(fnmatchcase(name.lower(), pattern.lower()) for name in (replay.task, replay.family))

    for pattern in patterns:
        if not any(fits(replay, pattern) for replay in found):
            known = ", ".join(dict.fromkeys(replay.family for replay in found))
            remedy = f"Give a task's name, a pattern such as '{found[0].task[:3]}*', or a family: {known}."
            raise refuse(", ".join(suites), f"no task matches {pattern!r}", remedy)
    return [replay for replay in found if not patterns or any(fits(replay, p) for p in patterns)]


def _replays(suite: str) -> list[Replay]:
    stored = read_references(folder_of(suite))
    if suite in SHIPPED:
        options = int(suite.rpartition("-")[2])
        shipped = (t for t in tasks().values() if t.options == options and options in t.source.suites)
        return [Replay(suite, task.name, task.family.name, stored.get(task.name)) for task in shipped]
    if not stored:
        remedy = f"Name {', '.join(SHIPPED)}, or a folder that has benchmark/evaluator/references/*.json."
        raise refuse(suite, "is not a suite", remedy)
    return [Replay(suite, name, table.family, table) for name, table in stored.items()]


def execute(task: str, sources: Path | None) -> Executed | InputError:
    """Returns the error, so that one damaged source does not cost the other tasks their results."""
    try:
        return tasks()[task].execute(sources)
    except InputError as error:
        return error
    except (ValueError, ArithmeticError) as error:
        if not (sources and (files := tasks()[task].source.files)):
            raise
        cause = f"has values that the workflow cannot use ({str(error).partition('.')[0][:100]})"
        return refuse(sources / files[0], cause, AS_PUBLISHED)


def judge(replay: Replay, executed: Executed, tolerance: float, write: bool) -> Verdict:
    stored, truth = replay.stored, executed.reference.truth
    difference = None
    if stored is None:
        note = "The suite has no table for it. Add one with --write."
    elif stored.truth.keys() != truth.keys():
        note = (
            f"The stored table has {stored.options} options, and the workflow {executed.reference.options}."
        )
    else:
        worst = max(truth, key=lambda mask: abs(truth[mask] - stored.truth[mask]))
        difference = abs(truth[worst] - stored.truth[worst])
        note = f"{worst} gives {truth[worst]:.9g}, not {stored.truth[worst]:.9g}."
    names = replay.suite, replay.task, replay.family
    if write:
        executed.write(folder_of(replay.suite))
        return Verdict(*names, "written", len(truth), difference)
    if difference is not None and difference <= tolerance:
        return Verdict(*names, "same", len(truth), difference)
    return Verdict(*names, "differs", len(truth), difference, note)
