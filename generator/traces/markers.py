"""Finds the first step at which an episode shows each marker."""

from collections.abc import Iterator

from generator.traces.steps import Step
from runner.base.patterns import is_found
from runner.records.study import Marker, Scope


def first_step(marker: Marker, steps: list[Step], answer: tuple[str, str]) -> str | None:
    texts = _texts(marker.scope, steps, answer)
    return next((step for text, step in texts if text and is_found(marker.pattern, text)), None)


def _texts(scope: Scope, steps: list[Step], answer: tuple[str, str]) -> Iterator[tuple[str, str]]:
    """Only what the agent itself wrote counts: neither its prompts nor what its tools printed."""
    for step in steps:
        if scope == "anything" and step.source == "agent":
            yield from ((text, step.id) for text in (step.reasoning, step.message))
        for call in step.calls:
            own = {
                "commands": [call.command],
                "files_written": [*call.written, call.content],
                "files_read": call.read,
                "anything": [call.arguments],
            }
            yield from ((text, step.id) for text in own.get(scope, ()))
    if scope in ("answer", "anything"):
        yield answer
