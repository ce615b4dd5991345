"""Runs the task's own solution. A task that it fails is broken."""

from runner.agents.base import Assignment
from runner.agents.nop import NEEDS, complete, key_variable

__all__ = ["NEEDS", "complete", "key_variable", "run"]


def run(assignment: Assignment) -> None:
    assignment.log.step("user", assignment.instruction)
    call = {"tool_call_id": "solve", "function_name": "bash", "arguments": {"command": "/solution/solve.sh"}}
    step = assignment.log.step("agent", "Running the task's own solution.", tool_calls=[call])
    output = assignment.solve(assignment.time_left())
    step["observation"] = {"results": [{"source_call_id": "solve", "content": output}]}
