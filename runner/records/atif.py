"""Reads and writes traces in ATIF (the Agent Trajectory Interchange Format), and finds their files."""

import json
import math
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jiter

from runner.base.files import MB, read_json, read_json_bytes
from runner.base.problems import InputError, refuse

VERSION = "ATIF-v1.7"
"""We write our own traces in this version."""
MAX_TRACE_BYTES = 100 * MB
MAX_MEDIA_BYTES = 5 * MB
MEDIA_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".wav", ".mp3", ".ogg", ".flac", ".m4a")
METRICS = {
    "input_tokens": "prompt_tokens",
    "output_tokens": "completion_tokens",
    "cached_tokens": "cached_tokens",
    "cost_usd": "cost_usd",
}
"""This maps an episode's fields to ATIF's names for them."""
# This matches an escaped backslash, a surrogate pair, or else half of one.
_ESCAPE = re.compile(rb"(?i)\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f][0-9a-f]{2}))")

Trace = dict[str, Any]


def read_trace(path: Path) -> Trace:
    try:
        trace = read_json(path, MAX_TRACE_BYTES)
    except InputError as strict:
        try:
            trace = _as_python_wrote_it(read_json_bytes(path, MAX_TRACE_BYTES))
        except ValueError:
            raise strict from None
    if not isinstance(trace, dict) or not isinstance(trace.get("steps"), list):
        raise refuse(path, "is not an ATIF trace: it has no list of steps", "Convert it to ATIF.")
    return trace


def new_trace(agent: Any, steps: list[dict[str, Any]], **about_agent: Any) -> Trace:
    about = {"name": agent, "version": "unknown", **about_agent}
    return {"schema_version": VERSION, "agent": about, "steps": steps}


def encode(trace: Trace) -> bytes:
    return json.dumps(trace, ensure_ascii=False).encode() + b"\n"


def _as_python_wrote_it(data: bytes) -> Any:
    """An infinite log-probability, or output cut in the middle of an emoji, must not cost the trace."""
    return _finite(jiter.from_json(_without_halves(data), allow_inf_nan=True, cache_mode="keys"))


def _without_halves(data: bytes) -> bytes:
    """Puts a question mark for each half of a surrogate pair that stands alone."""
    mended = bytearray(data)
    for found in _ESCAPE.finditer(data):
        if found[1]:
            mended[found.start(1) : found.end(1)] = b"u003f"
    return bytes(mended)


def _finite(value: Any) -> Any:
    """Replaces NaN and infinity in place, since a copy of a large trace would double its memory."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            value[key] = _finite(item)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def objects(value: Any) -> list[dict[str, Any]]:
    """Returns the objects in what should be a list of them. Traces are read leniently."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def references(trace: Trace) -> Iterator[tuple[dict[str, Any], str]]:
    """Yields each object and key in `trace` that names another file: continuations, subagents and media."""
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
    """Returns the path that `reference` points to, when it is written in the file `referrer`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(referrer), reference))
