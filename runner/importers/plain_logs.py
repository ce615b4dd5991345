"""Traces for harnesses that keep only prompts, replies or a terminal's text."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from runner.importers.traces import TraceCopier
from runner.records import atif

Turn = tuple[Literal["user", "agent"], str]


def read_log(folder: Path, name: str, copier: TraceCopier) -> str:
    """The end of a text file, redacted. It is empty where `folder` has no such file."""
    reader = TraceCopier(copier.redactor, copier.report)
    kept = reader.output(folder, name, "")
    return reader.files[kept].decode().strip() if kept else ""


def add_trace(
    turns: Iterable[Turn], settings: Mapping[str, Any], into: str, copier: TraceCopier, notes: str = ""
) -> str | None:
    """Stores turns that are already redacted, and returns the trace's path. The agent must have one."""
    spoken = [(source, text) for source, text in turns if text]
    if not any(source == "agent" for source, _ in spoken):
        return None
    trace = {
        "schema_version": atif.VERSION,
        "agent": {"name": settings.get("agent") or settings.get("model"), "version": "unknown"},
        "steps": [{"step_id": n, "source": s, "message": text} for n, (s, text) in enumerate(spoken, 1)],
    } | ({"notes": notes} if notes else {})
    path = f"{into}/trajectory.json"
    copier.files[path] = json.dumps(trace, ensure_ascii=False).encode() + b"\n"
    return path
