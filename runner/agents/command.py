"""Runs any agent's command line inside the sandbox. It reaches its model through the relay."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from runner.agents.base import Assignment, Needs
from runner.agents.process import Process
from runner.failures import EpisodeEnded, Misconfigured, out_of_time
from runner.models import options
from runner.models.options import Rules, Settings
from runner.models.providers import provider_named

if TYPE_CHECKING:
    from runner.agents.relay.gate import Gate

NEEDS = Needs(sockets=True)
POLL_SECONDS = 2

_OWN: Rules = dict.fromkeys(("command", "name", "agent_version"))
_WITH_A_MODEL: Settings = {"max_steps": 100, "request_timeout": 600}
_CANNOT_RUN = (126, 127)


def complete(settings: Settings) -> Settings:
    """A plan with `agent: command` and `name: aider` is recorded as `agent: aider`, `adapter: command`."""
    if not isinstance(settings.get("command"), str):
        raise ValueError("has no command line for the command agent", "Set `command`, in quotes.")
    if "model" in settings or "provider" in settings:
        options.check(settings, {**_OWN, **options.MODEL}, "the command agent")
        options.check_model(settings)
        settings = _WITH_A_MODEL | settings
    else:
        options.check(settings, _OWN, "the command agent, without a model,")
    if settings.get("name") in ("oracle", "nop", "terminal"):
        raise ValueError(f"names its command {settings['name']}, like a built-in agent", "Use another name.")
    kept = {name: value for name, value in settings.items() if name != "name"}
    return kept | {"agent": str(settings.get("name", "command")), "adapter": "command"}


def key_variable(settings: Settings) -> str | None:
    return provider_named(settings["provider"]).key_variable if "provider" in settings else None


def run(assignment: Assignment) -> None:
    if "model" not in assignment.settings:
        return _supervise(assignment, {}, None)
    from runner.agents.relay import forwarder, server
    from runner.agents.relay.gate import Gate

    assert assignment.sockets
    gate, started = Gate(assignment), time.monotonic()
    with server.serving(gate, assignment.sockets):
        address = forwarder.start(assignment)
        assignment.excuse(time.monotonic() - started)
        env = {
            "PROOFBOARD_MODEL": str(assignment.settings["model"]),
            **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), f"{address}/v1"),
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"), address),
            **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), gate.token),
        }
        return _supervise(assignment, env, gate)


def _supervise(assignment: Assignment, env: Mapping[str, str], gate: "Gate | None") -> None:
    process, log = Process(assignment, env), assignment.log
    code = None
    while code is None and assignment.time_left() > 0 and not (gate and gate.ended):
        code = process.wait(min(POLL_SECONDS, assignment.time_left()))
    if gate:
        gate.close()
    if code is None:
        process.kill()
    output, asked = process.output(), bool(log.steps)
    if not asked:
        log.step("user", assignment.instruction)
    ending = "was stopped" if code is None else f"ended with exit code {code}"
    log.step("system", f"The command {ending}.", observation=output and {"results": [{"content": output}]})
    if gate and gate.ended:
        raise gate.ended
    if code is None:
        raise out_of_time()
    if gate and gate.last_failure and (code or gate.last_failure.outcome != "agent_error"):
        raise gate.last_failure
    if code in _CANNOT_RUN and not asked:
        raise Misconfigured(f"The agent's command cannot run. Check it and `mounts`: {output[-500:].strip()}")
    if code:
        raise EpisodeEnded("agent_error", "NonZeroExit", f"The command {ending}: {output[-1_000:]}")
