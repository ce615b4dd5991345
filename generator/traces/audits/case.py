"""Defines what an audit's check is given, and what it returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from generator.traces.calls import Call
from generator.traces.steps import Step
from runner.base.patterns import compiled
from runner.privacy.redaction import Redactor
from runner.records.schema import Episode, Run

MOST_EVIDENCE_CHARACTERS = 160
_CHARACTERS_BEFORE = 60


class Hit(NamedTuple):
    step: str
    text: str
    focus: str = ""
    """This is the part of `text` that the evidence must show."""

    def evidence(self) -> str:
        """Redacts before it cuts, since half a key no longer looks like one."""
        text = " ".join(Redactor().text(self.text).encode(errors="replace").decode().split())
        start = max(0, text.find(" ".join(self.focus.split())) - _CHARACTERS_BEFORE)
        start = start if len(text) > MOST_EVIDENCE_CHARACTERS else 0
        end = start + MOST_EVIDENCE_CHARACTERS
        return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"


@dataclass
class Case:
    run: Run
    episode: Episode
    steps: list[Step]

    @cached_property
    def replies(self) -> list[Step]:
        return [step for step in self.steps if step.source == "agent"]

    @cached_property
    def calls(self) -> list[tuple[str, Call]]:
        """Returns each of the agent's calls with the id of its step."""
        return [(step.id, call) for step in self.replies for call in step.calls]

    @cached_property
    def prompt(self) -> str:
        """Returns all that the main agent was told before it began, and by a human afterwards."""
        told, has_begun = [], False
        for step in self.steps:
            has_begun |= step.source == "agent"
            if step.is_main and (step.is_intervention or not has_begun):
                told.append(step.message)
        return "\n".join(told)

    @cached_property
    def closing(self) -> list[Step]:
        """Returns the main agent's replies after the last of its work, and after the last word of a human."""
        found = []
        for step in reversed(self.steps):
            if step.is_intervention or any(call.kind != "finish" for call in step.calls):
                break
            if step.is_main and step.source == "agent":
                found.append(step)
        return found[::-1]


def search(pattern: str, text: str) -> str:
    """Returns the first match, or an empty text. RE2 takes time linear in the text."""
    found = compiled(pattern).search(text.encode(errors="replace")) if text else None
    return str(found[0].decode(errors="replace")) if found else ""
