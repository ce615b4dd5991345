"""The loop of the built-in agents: ask the model, carry out its calls, and show it what came of them."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from runner.agents.base import Assignment
from runner.agents.client import Client
from runner.failures import EpisodeEnded
from runner.models import options
from runner.models.base import Call, Json, Reply
from runner.models.options import Rules, Settings
from runner.models.providers import provider_named
from runner.plan import Prompt

_BLOCK = re.compile(r"^( *)(`{3,})([^`\n]*)\n(.*?)(^\1\2`*[ \t\r]*$|\Z)", re.M | re.S)


@dataclass(frozen=True)
class Role:
    """What sets one agent's conversation apart."""

    system: str
    """Unless the plan has its own."""
    tools: list[Json]
    written_call: Callable[[Reply], tuple[str, Json] | None]
    """Finds a tool's name and arguments in the text of a model that makes no tool calls."""
    execute: Callable[[Call], str]
    is_done: Callable[[], bool] = lambda: False
    reminder: str | None = None
    """For a model that stops. If it makes no call after that either, it has finished."""


def complete(settings: Settings, defaults: Settings, rules: Rules, agent: str) -> Settings:
    options.check(settings, {**options.MODEL, **rules, "prompt": None, "prompt_digest": None}, agent)
    settings = defaults | settings
    if settings.get("provider") == "anthropic":  # Its API has no default.
        settings.setdefault("max_tokens", 16_000 + int(settings.get("thinking_budget", 0)))
    options.check_model(settings)
    return settings


def converse(assignment: Assignment, role: Role) -> None:
    settings, log = assignment.settings, assignment.log
    api, client = provider_named(settings["provider"]).own_api, Client(assignment)
    with_calls, reminder = settings["tools"] == "calls", role.reminder
    log.tools = role.tools if with_calls else []
    system, messages = _opening(assignment, role.system)
    while not role.is_done():
        reply, _ = client.ask(api, options.apply(settings, api, api.request(system, messages, log.tools)))
        if not with_calls:
            written = role.written_call(reply)
            reply = replace(reply, calls=[Call(f"block-{len(log.steps) + 1}", *written)] if written else [])
        step = log.add_reply(reply)
        if reply.refused or not reply.calls:
            if reply.refused or reply.cut_short or not reminder:
                _finish(reply, assignment)
                if not (told := _hint(assignment) if client.has_steps_left() else None):
                    return
                log.step("user", told, extra={"intervention": True})
            else:
                log.step("user", told := reminder, extra={"intervention": False})
            messages += [reply.message] if reply.text.strip() else []  # An empty message is refused.
            messages.append({"role": "user", "content": told})
            reminder = None
            continue
        outputs, reminder = [], role.reminder
        for call in reply.calls:
            outputs.append((call, output := role.execute(call)))
            results = step.setdefault("observation", {"results": []})["results"]
            results.append({"source_call_id": call.id, "content": output})
        messages.append(reply.message)
        messages += api.results(outputs) if with_calls else [{"role": "user", "content": output}]


def blocks(reply: Reply) -> Iterator[tuple[str, str]]:
    """The language and the text of each fenced block.

    A block may lack its closing fence, which a stop sequence removes, unless the reply was cut short.
    """
    for indent, _, language, text, fence in _BLOCK.findall(reply.text):
        if text.strip() and (fence or not reply.cut_short):
            lines = (line.removeprefix(indent) for line in text.rstrip().split("\n"))
            yield language.strip().lower(), "\n".join(lines)


def _opening(assignment: Assignment, usual: str) -> tuple[str, list[Json]]:
    """The system prompt, and the examples and the task as messages. All go into the trace."""
    prompt, log = assignment.prompt or Prompt(), assignment.log
    system = usual if prompt.system is None else prompt.system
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


def _hint(assignment: Assignment) -> str | None:
    """Checking the answer is not the agent's time."""
    began = time.monotonic()
    hint = assignment.hint(assignment.log.answer)
    assignment.excuse(time.monotonic() - began)
    return hint


def _finish(reply: Reply, assignment: Assignment) -> None:
    if reply.refused:
        raise EpisodeEnded("refusal", "Refusal", reply.text[:2_000])
    if reply.cut_short:
        raise EpisodeEnded("limit", "OutputLimit", "The reply reached its token limit before any command.")
    assignment.log.answer = reply.text[:100_000] or None
