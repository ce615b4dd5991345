"""Gives settings one canonical form, so that equal settings always make the same entry."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

from runner.base.model import plain_key
from runner.base.problems import Problem, some, warning

Value = bool | int | float | str

# Pages list the named settings in this order. Any other name is allowed too.
TITLES = {
    "agent": "Agent",
    "agent_version": "Agent version",
    "model": "Model",
    "model_revision": "Model revision",
    "provider": "Provider",
    "endpoint": "Endpoint",
    "reasoning_effort": "Reasoning effort",
    "temperature": "Temperature",
    "top_p": "Top-p",
    "seed": "Seed",
    "context_window": "Context window",
    "max_tokens": "Max tokens",
    "prompt": "Prompt",
    "tools": "Tools",
    "network": "Network access",
    "timeout": "Timeout (s)",
    "sandbox": "Sandbox",
    "cpus": "CPUs",
    "memory_mb": "Memory (MB)",
    "storage_mb": "Storage (MB)",
    "gpus": "GPUs",
    "library_revision": "Library revision",
    "tier": "Tier",
    "budget": "Budget",
    "variant": "Variant",
}
_POSITIONS = {name: position for position, name in enumerate(TITLES)}
MAX_VALUE_LENGTH = 2_000

_NAME = re.compile(r"[a-z0-9_][a-z0-9_.]{0,199}")
# Under these names "2.10" is not 2.1.
_ALWAYS_TEXT = re.compile(r"agent|model|provider|endpoint|variant|.*(version|revision|digest)")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?([eE][-+]?\d{1,2})?")


def canonical_value(name: str, value: object) -> Value:
    """1, 1.0 and "1" are one value, as are true and "True", and both ways to store an accent."""
    if not isinstance(value, Value):
        raise ValueError(f"gives {name!r} a list or a map", "Use text, a number, true or false.")
    if isinstance(value, str):
        value = unicodedata.normalize("NFC", value.strip())
        if len(value) > MAX_VALUE_LENGTH:
            cause = f"gives {name!r} over {MAX_VALUE_LENGTH:,} characters"
            raise ValueError(cause, "Use a name or a digest.")
        if _ALWAYS_TEXT.fullmatch(name):
            return value
        if value.lower() in ("true", "false"):
            return value.lower() == "true"
        if not _NUMBER.fullmatch(value):
            return value
        value = int(value) if value.lstrip("-").isdigit() else float(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError(f"gives {name!r} a number that is not finite", "Leave it out.")
        value = int(value) if value.is_integer() else value
    return as_text(value) if _ALWAYS_TEXT.fullmatch(name) else value


def canonical(settings: Any) -> Any:
    """Returns the settings in order, with plain names and canonical values, and without unset ones."""
    if not isinstance(settings, dict):
        return settings
    result: dict[str, Value] = {}
    for written, value in settings.items():
        name = plain_key(written)
        if not _NAME.fullmatch(name):
            raise ValueError(f"has the name {written!r}", "Use letters, digits, underscores and dots.")
        if name in result:
            raise ValueError(f"gives {name!r} twice, spelled in two ways", "Keep one of the two.")
        if value is not None and (value := canonical_value(name, value)) != "":
            result[name] = value
    return {name: result[name] for name in sorted(result, key=listing_order)}


def listing_order(name: str) -> tuple[int, str]:
    return _POSITIONS.get(name, len(_POSITIONS)), name


def as_text(value: Value) -> str:
    """Returns the spelling used in URLs, pages and content files."""
    return str(value).lower() if isinstance(value, bool) else str(value)


Settings = Annotated[dict[str, Value], BeforeValidator(canonical)]


def label_conflicts(runs: Iterable[tuple[str, str, Mapping[str, str]]]) -> list[Problem]:
    """Labels that differ within an entry hint at an unrecorded setting. Takes (benchmark, entry, labels)."""
    seen: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for benchmark, entry, labels in runs:
        for name, label in labels.items():
            seen[benchmark, entry, name].add(label)
    return [
        warning(
            f"results/{benchmark}",
            f"its runs have the same settings but different {name} labels: {some(map(repr, sorted(values)))}",
            "If they really differ, give them a `variant` under `corrections` in content/curation.yaml.",
            f"entry {entry}",
            code="conflict",
        )
        for (benchmark, entry, name), values in sorted(seen.items())
        if len(values) > 1
    ]
