"""The built-in agent: asks a model for a command, runs it, and shows it the output until it is done."""

from dataclasses import replace

from runner.agents import shell
from runner.agents.base import Assignment, Needs, Prompt
from runner.agents.models import options
from runner.agents.models.base import Call, Json, Reply
from runner.agents.models.client import Client
from runner.agents.models.options import Number, Rules, Settings
from runner.agents.models.providers import provider_named
from runner.failures import EpisodeEnded

VERSION = "1"
"""Raise it with any change to what a model is sent: that makes another entry."""
NEEDS = Needs()

_ROLE = (
    "You complete a task in a Linux terminal, with nobody to ask. Each command runs in a fresh shell: "
    "files last, but variables and `cd` do not. "
)
SYSTEM = {
    "calls": _ROLE + "Run commands with the bash tool. When the task is done, reply without calling it.",
    "shell-block": _ROLE + "To run a command, reply with one fenced ```bash block; you will be shown its "
    "output. Only the first block of a reply runs. When the task is done, reply without a block.",
}
_DEFAULTS: Settings = {
    "agent_version": VERSION,
    "tools": "calls",
    "max_steps": 100,
    "command_timeout": 120,
    "request_timeout": 600,
    "max_output_chars": 16_000,
}
_RULES: Rules = {
    **options.MODEL,
    "agent_version": (VERSION,),
    "tools": tuple(SYSTEM),
    "command_timeout": Number(0.01, 86_400),
    "max_output_chars": Number(100, whole=True),
    "prompt": None,
    "prompt_digest": None,
}


def complete(settings: Settings) -> Settings:
    options.check(settings, _RULES, "the terminal agent")
    settings = _DEFAULTS | settings
    if settings.get("provider") == "anthropic":  # Its API has no default.
        settings.setdefault("max_tokens", 16_000 + int(settings.get("thinking_budget", 0)))
    options.check_model(settings)
    return settings


def key_variable(settings: Settings) -> str | None:
    return provider_named(settings["provider"]).key_variable


def run(assignment: Assignment) -> None:
    settings, log = assignment.settings, assignment.log
    api, client = provider_named(settings["provider"]).own_api, Client(assignment)
    with_calls = settings["tools"] == "calls"
    log.tools = [shell.TOOL] if with_calls else []
    system, messages = _opening(assignment)
    while True:
        reply, _ = client.ask(api, options.apply(settings, api, api.request(system, messages, log.tools)))
        if not with_calls:
            command = shell.first_block(reply)
            call = Call(f"block-{len(log.steps) + 1}", "bash", {"command": command})
            reply = replace(reply, calls=[call] if command else [])
        step = reply.record(log)
        if reply.refused or not reply.calls:
            return _finish(reply, assignment)
        outputs = []
        for call in reply.calls:
            outputs.append((call, output := shell.execute(call, assignment)))
            results = step.setdefault("observation", {"results": []})["results"]
            results.append({"source_call_id": call.id, "content": output})
        messages.append(reply.message)
        messages += api.results(outputs) if with_calls else [{"role": "user", "content": output}]


def _opening(assignment: Assignment) -> tuple[str, list[Json]]:
    """The system prompt, and the examples and the task as messages. All go into the trace."""
    prompt, log = assignment.prompt or Prompt(), assignment.log
    system = SYSTEM[str(assignment.settings["tools"])] if prompt.system is None else prompt.system
    if system:
        log.step("system", system)
    messages = []
    for example in prompt.examples:
        log.step("user", example.task, extra={"example": True})
        log.step("agent", example.reply, extra={"example": True})
        messages += [
            {"role": "user", "content": example.task},
            {"role": "assistant", "content": example.reply},
        ]
    log.step("user", assignment.instruction)
    return system, [*messages, {"role": "user", "content": assignment.instruction}]


def _finish(reply: Reply, assignment: Assignment) -> None:
    if reply.refused:
        raise EpisodeEnded("refusal", "Refusal", reply.text[:2_000])
    if reply.cut_short:
        raise EpisodeEnded("limit", "OutputLimit", "The reply reached its token limit before any command.")
    assignment.log.answer = reply.text[:100_000] or None
