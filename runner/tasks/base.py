"""What the runner needs of a suite and its tasks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from runner.base.problems import InputError, Problem, some
from runner.experiments.lab import Lab
from runner.failures import EpisodeEnded
from runner.records.reference import Reference
from runner.records.schema import Experiment
from runner.records.settings import Value
from runner.records.study import Study
from runner.sandboxes.base import Sandbox, Spec


@dataclass(frozen=True)
class Verdict:
    rewards: dict[str, float]
    output: str
    failure: EpisodeEnded | None = None
    experiment: Experiment | None = None


class Exercise(Protocol):
    """A task as one episode meets it."""

    instruction: str
    spec: Spec
    """Its `network` says whether the task may have one; the plan decides whether it does."""
    user: str | None
    timeout: float | None
    lab: Lab | None

    def prepare(self, sandbox: Sandbox, start_another: Callable[[], Sandbox]) -> None:
        """Before the agent starts. It must close any other sandbox that it starts."""

    def hint(self, sandbox: Sandbox, timeout: float | None, answer: str | None) -> str | None:
        """The next hint, if the answer is wrong and one is left. Nothing of the tests enters the sandbox."""

    def solve(self, sandbox: Sandbox, timeout: float) -> str:
        """Runs the task's own solution, and returns its output."""

    def verify(self, sandbox: Sandbox, timeout: float | None, answer: str | None) -> Verdict:
        """Grades what the agent left. Until now, nothing of the tests has been in the sandbox."""


class Task(Protocol):
    """It holds all its files, so that it can be sent to another machine."""

    name: str
    digest: str
    category: str | None
    graded: bool
    reference: Reference | None
    downloads: bool
    """Whether its tests seem to fetch something, and so would fail without a network."""

    def begin(self, settings: dict[str, Value]) -> Exercise:
        """For an entry with these settings."""


@dataclass(frozen=True)
class Suite:
    tasks: list[Task]
    settings: frozenset[str] = frozenset()
    """The names of the settings that its tasks honour, which the agent is not asked about."""
    complete: Callable[[dict[str, Value]], dict[str, Value]] = dict
    """Given those settings, checks them and adds defaults. Raises ValueError(cause, remedy)."""
    sweep: Callable[[dict[str, Value]], list[dict[str, Value]]] = lambda given: [{}]
    """Given a plan's settings, those of its own to play each with."""
    study: Study | None = None
    has_hints: bool = False

    @property
    def has_lab(self) -> bool:
        return any(task.reference for task in self.tasks)


class Kind(Protocol):
    """A module."""

    DESCRIPTION: str

    def read(self, path: Path, only: list[str]) -> Suite | None:
        """None if `path` is not of this kind. Raises InputError with every task's problems."""


def chosen(names: Iterable[str], only: list[str], suite: Path) -> list[str]:
    """The names that match a pattern of `only`, and none that starts with `!`."""
    names = list(names)
    if idle := [p for p in only if not any(fnmatchcase(name, p.removeprefix("!")) for name in names)]:
        raise InputError(*(_unmatched(pattern, names, suite) for pattern in idle))
    wanted = [pattern for pattern in only if not pattern.startswith("!")] or ["*"]
    unwanted = [pattern[1:] for pattern in only if pattern.startswith("!")]
    return [
        name
        for name in names
        if any(fnmatchcase(name, p) for p in wanted) and not any(fnmatchcase(name, p) for p in unwanted)
    ]


def _unmatched(pattern: str, names: list[str], suite: Path) -> Problem:
    close = get_close_matches(pattern.removeprefix("!"), names, 1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The suite has {some(names)}."
    return Problem(str(suite), f"has no task that matches {pattern!r}", f"Correct the plan's `only`. {hint}")
