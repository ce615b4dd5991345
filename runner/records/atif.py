"""Traces, stored as ATIF (the Agent Trajectory Interchange Format), and the files that they refer to."""

import json
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jiter

from runner.records.files import MB, read_json, read_json_bytes
from runner.records.problems import InputError, refuse

VERSION = "ATIF-v1.7"
"""Of the traces that we write."""
MAX_TRACE_BYTES = 100 * MB
MAX_MEDIA_BYTES = 5 * MB
MEDIA_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".wav", ".mp3", ".ogg", ".flac", ".m4a")

Trace = dict[str, Any]


def read_trace(path: Path) -> Trace:
    try:
        trace = read_json(path, MAX_TRACE_BYTES)
    except InputError as strict:
        try:
            trace = jiter.from_json(_mended(read_json_bytes(path, MAX_TRACE_BYTES)), allow_inf_nan=False)
        except (ValueError, RecursionError):
            raise strict from None
    if not isinstance(trace, dict) or not isinstance(trace.get("steps"), list):
        raise refuse(path, "is not an ATIF trace: it has no list of steps", "Convert it to ATIF.")
    return trace


def _mended(data: bytes) -> bytes:
    """An infinite log-probability, or output cut in the middle of an emoji, must not cost the trace."""
    text = json.dumps(json.loads(data, parse_constant=lambda _: None), ensure_ascii=False)
    return text.encode(errors="replace")


def objects(value: Any) -> list[dict[str, Any]]:
    """The objects in what should be a list of them. Traces are read leniently."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def references(trace: Trace) -> Iterator[tuple[dict[str, Any], str]]:
    """Each object and key in `trace` that names another file: continuations, subagents and media."""
    for holder, key in _reference_places(trace):
        if isinstance(holder.get(key), str) and holder[key]:
            yield holder, key


def _reference_places(trace: Trace) -> Iterator[tuple[dict[str, Any], str]]:
    yield trace, "continued_trajectory_ref"
    for subagent in objects(trace.get("subagent_trajectories")):
        yield from _reference_places(subagent)
    for step in objects(trace.get("steps")):
        parts = objects(step.get("message"))
        observation = step.get("observation")
        for result in objects(observation.get("results") if isinstance(observation, dict) else None):
            parts += objects(result.get("content"))
            for subagent in objects(result.get("subagent_trajectory_ref")):
                yield subagent, "trajectory_path"
        for source in objects([part.get("source") for part in parts]):
            yield source, "path"


def resolve(referrer: str, reference: str) -> str:
    """Where `reference`, written in the file `referrer`, points."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(referrer), reference))
