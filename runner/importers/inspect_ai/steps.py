"""Turns a sample's messages into the steps of a trace."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from runner.base.files import MB
from runner.base.problems import refuse
from runner.importers.inspect_ai.shapes import Event, Message, Output, Sample
from runner.importers.inspect_ai.usage import usage_of
from runner.records.atif import MAX_MEDIA_BYTES, MAX_TRACE_BYTES, METRICS
from runner.records.ids import digest

_SOURCES = {"system": "system", "assistant": "agent"}
_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,")


@dataclass
class Transcript:
    sample: Sample
    file: str
    images: dict[str, bytes] = field(default_factory=dict)
    _expanded: int = 0

    def steps(self) -> list[dict[str, Any]]:
        calls = _model_calls(self.sample.events)
        steps: list[dict[str, Any]] = []
        callers: dict[str, dict[str, Any]] = {}
        for message in self.sample.messages:
            if message.speaker == "tool" and steps:
                caller = callers.get(str(message.tool_call_id))
                result = {"content": self._content(message)}
                if caller:
                    result["source_call_id"] = message.tool_call_id
                (caller or steps[-1]).setdefault("observation", {"results": []})["results"].append(result)
                continue
            source = _SOURCES.get(message.speaker, "user")
            steps.append({"step_id": len(steps) + 1, "source": source, "message": self._content(message)})
            if source == "agent":
                steps[-1] |= self._agents_part(message) | calls.get(message.id, {})
                callers |= {call.id: steps[-1] for call in message.tool_calls}
        return steps

    def resolve(self, value: Any) -> Any:
        """Inspect keeps long text once, as an attachment that others point to."""
        if isinstance(value, dict):
            return {key: self.resolve(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.resolve(item) for item in value]
        if isinstance(value, str) and value.startswith(("attachment://", "tc://")):
            value = self.sample.attachments.get(value.partition("://")[2], value)
            self._expanded += len(value)
            if self._expanded > MAX_TRACE_BYTES:
                cause = f"has attachments that expand to more than {MAX_TRACE_BYTES // MB} MB"
                raise refuse(self.file, cause, "Shorten the sample or leave it out.")
        return value

    def text(self, message: Message) -> str:
        return "\n".join(part["text"] for part in self._parts(message) if part["type"] == "text")

    def _content(self, message: Message) -> Any:
        parts = self._parts(message)
        if message.error:
            parts.append({"type": "text", "text": f"Error: {self.resolve(message.error.message)}"})
        if any(part["type"] != "text" for part in parts):
            return parts
        return "\n".join(part["text"] for part in parts if part["text"])

    def _parts(self, message: Message) -> list[dict[str, Any]]:
        if isinstance(message.content, str):
            return [{"type": "text", "text": self.resolve(message.content)}]
        return [self._part(self.resolve(part)) for part in message.content if part.get("type") != "reasoning"]

    def _part(self, part: dict[str, Any]) -> dict[str, Any]:
        kind = part.get("type")
        if kind == "image" and (start := _IMAGE.match(image := str(part.get("image")))):
            with suppress(ValueError):
                if len(data := base64.b64decode(image[start.end() :])) <= MAX_MEDIA_BYTES:
                    self.images[name := f"{digest(image, 16)}.{start[1]}"] = data
                    return {"type": "image", "source": {"media_type": f"image/{start[1]}", "path": name}}
        if kind == "tool_use":  # The provider ran this tool itself.
            text = f"{part.get('name')}({part.get('arguments')})\n{part.get('error') or part.get('result')}"
        else:
            text = str(part.get("text") or "") if kind == "text" else f"[{kind} not kept]"
        return {"type": "text", "text": text}

    def _agents_part(self, message: Message) -> dict[str, Any]:
        thoughts = [message.reasoning] + [
            part.get("summary") if part.get("redacted") else part.get("reasoning") or part.get("summary")
            for part in (() if isinstance(message.content, str) else message.content)
            if part.get("type") == "reasoning"
        ]
        part = {
            "reasoning_content": "\n\n".join(str(self.resolve(text)) for text in thoughts if text),
            "tool_calls": [
                {"tool_call_id": c.id, "function_name": c.function, "arguments": self.resolve(c.arguments)}
                for c in message.tool_calls
            ],
        }
        return {key: value for key, value in part.items() if value}


def _model_calls(events: list[Event]) -> dict[str | None, dict[str, Any]]:
    """Returns each call's time and tokens, by the id of the message that it gave."""
    calls: dict[str | None, dict[str, Any]] = {}
    for event in (event for event in events if event.event == "model"):
        output = Output.model_validate(event.output)
        if output.choices and (message := output.choices[0].message) and message.id:
            used = usage_of([output.usage] if output.usage else [])
            call = {
                "timestamp": event.timestamp and event.timestamp.isoformat(),
                "metrics": {name: used[ours] for ours, name in METRICS.items() if ours in used},
            }
            calls[message.id] = {key: value for key, value in call.items() if value}
    return calls
