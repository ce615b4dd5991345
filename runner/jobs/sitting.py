"""One episode of an agent that we do not run: it calls the tools from outside, and we keep the record.

The record is saved before each answer goes out. So whatever the agent has learnt is on disk, however
this process ends, and the task is never served again in the same run.
"""

import json
import threading
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from runner.agents.experimenter import TOOL_RULES
from runner.agents.log import Log, add_result
from runner.failures import EpisodeEnded, SandboxFailed, out_of_time
from runner.jobs.episode import DEFAULT_TIMEOUT, Order, Try, record, spec_of
from runner.jobs.ledger import Ledger
from runner.jobs.matrix import Entry, read_limits
from runner.models import options
from runner.models.base import Call, atif_calls, loads
from runner.plan import RUNNER_SETTINGS
from runner.privacy.redaction import Redactor
from runner.records.settings import Value, canonical
from runner.sandboxes import SANDBOXES
from runner.sandboxes.base import NoSandbox
from runner.tasks.base import Suite
from runner.tools import experiment as tools
from runner.tools.calculator import Calculator

MAX_CALLS = 500
MAX_CALL_CHARACTERS = 200_000
_UNDELIVERED = EpisodeEnded("cancelled", "Undelivered", "The client left without submitting a table.")
_OF_THE_AGENT = ("network", "max_cost_usd")
"""Only its own harness can honour these, so they are recorded as given."""


def outside_entry(given: dict[str, Value], suite: Suite, place: Path) -> Entry:
    """Settings that we do not know are the user's word on their agent. Raises ValueError(cause, remedy)."""
    of_tasks = suite.complete({name: value for name, value in given.items() if name in suite.settings})
    ours = {name: value for name, value in given.items() if name in RUNNER_SETTINGS - {*_OF_THE_AGENT}}
    limits = read_limits(ours, place)
    of_tools = tools.DEFAULTS | {name: value for name, value in given.items() if name in TOOL_RULES}
    options.check(of_tools, TOOL_RULES, "the server")
    if "tools" in given:
        raise ValueError(
            "sets tools, which the server fills", "Describe the agent's other tools in `variant`."
        )
    settings = given | limits.model_dump(exclude={*_OF_THE_AGENT}) | of_tasks | of_tools
    settings = canonical({"agent": "mcp-client"} | settings | {"tools": f"mcp-{tools.VERSION}"})
    return Entry(str(settings["agent"]), settings, of_tools, limits, None, None, None)


@dataclass(frozen=True)
class _Begun:
    attempt: Try
    at: float


class Sitting:
    """It begins with the first call, since clients also start a server only to list its tools."""

    def __init__(self, order: Order, ledger: Ledger) -> None:
        """Raises Misconfigured or SandboxFailed where no calculation could run."""
        self._order, self._ledger, self._lock = order, ledger, threading.Lock()
        self._task = task = order.task.begin(order.entry.settings)
        assert task.lab
        self._lab, self._timeout = task.lab, order.entry.limits.timeout or task.timeout or DEFAULT_TIMEOUT
        self._begun: _Begun | None = None
        kind = SANDBOXES[order.entry.limits.sandbox]
        kind.check()
        start = partial(kind.start, spec_of(order, task.spec, None))
        with closing(start()) as sandbox:
            calculator = Calculator(sandbox, start)
        self._bench = tools.ExperimentTools(task.lab, calculator, order.entry.agent_settings, self._time_left)
        self.instruction = f"{task.instruction}\n\n{self._bench.status()}"

    def _time_left(self) -> float:
        return self._timeout - (time.monotonic() - self._begun.at if self._begun else 0)

    def call(self, name: str, arguments: Mapping[str, Any]) -> tools.ToolResult:
        with self._lock:
            begun = self._begun or self._begin()
            attempt = begun.attempt
            if attempt.ended is _UNDELIVERED:
                answer = self._answer(attempt, name[:100], json.dumps(arguments))
                attempt.seconds = round(min(time.monotonic() - begun.at, self._timeout), 3)
                attempt.verdict = self._task.verify(NoSandbox(), None, None)
                played = record(self._order, attempt, [], Redactor())
                self._ledger.save(self._order.run_id, played, is_retry=False)
                return answer
            return _over(attempt)

    def _begin(self) -> _Begun:
        self._ledger.begin()
        log = Log(tools=[tool.definition for tool in tools.TOOLS])
        log.step("user", self.instruction)
        self._begun = _Begun(Try(log, datetime.now(UTC), ended=_UNDELIVERED), time.monotonic())
        return self._begun

    def _answer(self, attempt: Try, name: str, written: str) -> tools.ToolResult:
        number, is_long = len(attempt.log.steps), len(written) > MAX_CALL_CHARACTERS
        call = Call(f"call-{number}", name, {"input": written[:1_000]} if is_long else loads(written))
        step = attempt.log.step("agent", "", tool_calls=atif_calls([call]))
        if self._time_left() <= 0:
            attempt.ended = out_of_time()
        elif number > MAX_CALLS:
            attempt.ended = EpisodeEnded("limit", "StepLimit", f"It used its {MAX_CALLS} calls.")
        if attempt.ended is not _UNDELIVERED:
            answer = _over(attempt)
        elif is_long:
            answer = tools.ToolResult(f"Error: A call has at most {MAX_CALL_CHARACTERS:,} characters.", True)
        else:
            try:
                answer = self._bench.call(name, call.arguments)
            except SandboxFailed:
                answer = tools.ToolResult(
                    "Error: The sandbox would not start. The call was not counted.", True
                )
        if self._lab.submitted is not None:
            attempt.ended = None
        add_result(step, call.id, answer.text)
        return answer


def _over(attempt: Try) -> tools.ToolResult:
    why = attempt.ended.message if attempt.ended else "The table has been submitted."
    return tools.ToolResult(f"Error: The episode is over. {why}", is_error=True)
