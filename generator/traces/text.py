"""Gives a step's text as the viewer shows and searches it. See `textOf` in `static/js/trace/atif.js`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from generator.traces.calls import as_json, results_of
from runner.records.atif import Trace, objects

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~]?)")
_CONTROLS = bytes({*range(32), 127} - {*b"\t\n\r"})


def plain(text: str) -> str:
    """Removes terminal escapes and control characters."""
    if text.isprintable():
        return text
    text = _ESCAPE.sub("", text) if "\x1b" in text else text
    text = text.encode(errors="replace").translate(None, _CONTROLS).decode()
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def parts_of(step: Any) -> list[tuple[str | None, str]]:
    """Returns each call's tool, with its arguments and result as text. A step without calls is one part.

    The reasoning and the message come before the first call, and results that name no call after the last.
    """
    step = step if isinstance(step, dict) else {"message": step}
    calls = objects(step.get("tool_calls"))
    tools: list[str | None] = [plain(_text(call.get("function_name"))) or "tool" for call in calls]
    texts = [list(_arguments(call.get("arguments"))) for call in calls] or [[]]
    texts[0][:0] = *_blocks(step.get("reasoning_content")), *_blocks(step.get("message"))
    ids = [call.get("tool_call_id") for call in calls]
    for result in results_of(step):
        own = result.get("source_call_id")
        texts[ids.index(own) if own is not None and own in ids else -1] += _blocks(result.get("content"))
    if not isinstance(step.get("observation"), dict):
        texts[-1] += _blocks(step.get("observation"))
    joined = [plain("\n".join(filter(None, own))) for own in texts]
    return list(zip(tools or [None], joined, strict=True))


def texts_in(trace: Trace) -> Iterator[str]:
    """Yields all the text of one file, with that of the subagents inside it. Copied context is left out."""
    for step in trace["steps"] if isinstance(trace.get("steps"), list) else ():
        if not (isinstance(step, dict) and step.get("is_copied_context") is True):
            yield from (text for part in parts_of(step) for text in part if text)
    for subagent in objects(trace.get("subagent_trajectories")):
        yield from texts_in(subagent)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else as_json(value)


def _blocks(content: Any) -> list[str]:
    return list(map(_block, content)) if isinstance(content, list) else [_block(content)]


def _block(part: Any) -> str:
    if isinstance(part, dict):
        kind, source = part.get("type"), part.get("source")
        if kind in ("image", "audio") and isinstance(source, dict) and isinstance(source.get("path"), str):
            part = source["path"]
        elif kind == "text":
            part = part.get("text")
    return "" if (text := _text(part)).startswith(("data:image/", "data:audio/")) else text


def _arguments(given: Any) -> Iterator[str]:
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            yield given
            return
    if not isinstance(given, dict):
        yield _text(given)
        return
    for name, value in given.items():
        is_line = name in ("command", "cmd", "keystrokes", "script") and isinstance(value, list)
        yield f"{name}: {' '.join(map(_text, value)) if is_line else _text(value)}"
