"""What the runner needs of a task."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from runner.failures import EpisodeEnded
from runner.sandboxes.base import Sandbox, Spec


@dataclass(frozen=True)
class Verdict:
    rewards: dict[str, float]
    output: str
    failure: EpisodeEnded | None = None


class Task(Protocol):
    """It holds all its files, so that it can be sent to another machine."""

    name: str
    digest: str
    category: str | None
    instruction: str
    spec: Spec
    """Its `network` says whether the task may have one; the plan decides whether it does."""
    user: str | None
    timeout: float | None
    downloads: bool
    """Whether its tests seem to fetch something, and so would fail without a network."""

    def solve(self, sandbox: Sandbox, timeout: float) -> str:
        """Runs the task's own solution, and returns its output."""

    def verify(self, sandbox: Sandbox, timeout: float | None) -> Verdict:
        """Grades what the agent left. Until now, nothing of the tests has been in the sandbox."""


class Suite(Protocol):
    """A module."""

    DESCRIPTION: str

    def read(self, folder: Path, only: list[str]) -> list[Task]:
        """Nothing if `folder` is not of this kind. Raises InputError with every task's problems."""
