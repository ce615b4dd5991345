"""What an agent is given, and what it must do."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from runner.agents.log import Log
from runner.base.backoff import RetryPolicy
from runner.experiments.lab import Lab
from runner.plan import Prompt
from runner.records.settings import Value
from runner.sandboxes.base import Sandbox


@dataclass(frozen=True)
class Needs:
    sandbox: bool = True
    sockets: bool = False
    """A folder of Unix sockets that leads out of the sandbox."""
    lab: bool = False
    """Whether it takes experiment tasks, and so no others."""


@dataclass(frozen=True)
class Connection:
    """How to reach the model. None of it is ever stored, or enters a sandbox."""

    url: str | None = None
    """None for the provider's own."""
    key: str | None = field(default=None, repr=False)


@dataclass
class Assignment:
    """One agent, one task, one fresh sandbox."""

    instruction: str
    sandbox: Sandbox
    user: str | None
    """Whom the agent's commands run as."""
    settings: dict[str, Value]
    """As `Agent.complete` returned them."""
    prompt: Prompt | None
    connection: Connection
    retry: RetryPolicy
    log: Log
    deadline: float
    """On the clock of time.monotonic."""
    sockets: Path | None
    """The host side of the sandbox's socket folder, for an agent that needs one."""
    solve: Callable[[float], str]
    """Runs the task's own solution with a timeout, and returns its output. For the oracle alone."""
    lab: Lab | None = None
    attempt: int = 1
    """Which of the entry's runs this is."""
    start_sandbox: Callable[[], Sandbox] | None = None
    """Makes another like `sandbox`, which the agent must close."""
    hint: Callable[[str | None], str | None] = lambda answer: None
    """Given an answer, the task's next hint; None if it is right, or none is left."""

    def time_left(self) -> float:
        return self.deadline - time.monotonic()

    def excuse(self, seconds: float) -> None:
        """Moves the deadline for time that is not the agent's, such as a wait for a provider."""
        self.deadline += seconds
        self.log.excused_seconds += seconds


class Agent(Protocol):
    """A module. Importing it must be quick: import an SDK inside the function that needs it."""

    NEEDS: Needs

    def complete(self, settings: dict[str, Value]) -> dict[str, Value]:
        """The settings that it will really use: its own, checked, with its defaults and `agent_version`.

        It gets all but the runner's and the suite's. Raises ValueError(cause, remedy) for
        one that it would not honour, since that would make an entry that differs in name only.
        """

    def key_variable(self, settings: dict[str, Value]) -> str | None:
        """The environment variable that usually holds its model's key; None if it uses no model."""

    def run(self, assignment: Assignment) -> None:
        """Returns when it has finished, or raises one of `runner.failures`."""
