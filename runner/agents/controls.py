"""Two agents check the tasks themselves: a sound task is passed by `oracle` and failed by `nop`."""

from runner.agents.base import Assignment
from runner.agents.log import add_result
from runner.records.settings import Value


def complete(settings: dict[str, Value]) -> dict[str, Value]:
    """Drops every setting, so that the agent can stand in a matrix beside models as one entry."""
    return {"agent": settings["agent"]}


def run_nop(assignment: Assignment) -> None:
    assignment.log.step("user", assignment.instruction)


def run_oracle(assignment: Assignment) -> None:
    assignment.log.step("user", assignment.instruction)
    call = {"tool_call_id": "solve", "function_name": "bash", "arguments": {"command": "/solution/solve.sh"}}
    step = assignment.log.step("agent", "Running the task's own solution.", tool_calls=[call])
    output = assignment.solve(assignment.time_left())
    add_result(step, "solve", output)
