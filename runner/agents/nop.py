"""Does nothing. A task that it passes has a broken verifier."""

from runner.agents.base import Assignment, Needs
from runner.records.settings import Value

NEEDS = Needs()


def complete(settings: dict[str, Value]) -> dict[str, Value]:
    """It has no settings. Leaving out the others lets it stand in a matrix beside models, as one entry."""
    return {"agent": settings["agent"]}


def key_variable(settings: dict[str, Value]) -> str | None:
    return None


def run(assignment: Assignment) -> None:
    assignment.log.step("user", assignment.instruction)
