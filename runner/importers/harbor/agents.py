"""Finds out what really ran: the version that an agent printed, and the model if it chose its own."""

import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from runner.base.files import file_inside
from runner.base.problems import InputError
from runner.importers.harbor.episodes import usages_of
from runner.importers.harbor.files import Trial
from runner.privacy.redaction import public
from runner.privacy.site_patterns import active_patterns
from runner.records.atif import objects, read_trace

_LONGEST = 80
_READ_CHARACTERS = 10_000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NOISE = re.compile(
    r"^(unknown|none|null|n/a)$|\d\d:\d\d:\d\d\S* +[\[a-z]|^\[?(debug|info|warn|warning|usage)\b"
    r"|(error|warning):|not found|no such file|permission denied",
    re.IGNORECASE,
)
# This matches "1.4.0", "helper v1.4.0", "helper, version 1.4.0" or "1.4.0 (build 7)".
_VERSION_LINE = re.compile(r"(?:[\w.-]+,?[ /])?(?:version:? )?(v?\d+\.\d[\w.+-]*)(?: \(.*\))?", re.IGNORECASE)


def is_same_version(one: str, other: str | None) -> bool:
    return other is not None and one.removeprefix("v") == other.removeprefix("v")


def most_frequent(versions: list[str]) -> str | None:
    spelled, bare = Counter(versions), Counter(version.removeprefix("v") for version in versions)
    return max(sorted(spelled), key=lambda own: (bare[own.removeprefix("v")], spelled[own]), default=None)


def version_of(trial: Trial) -> str | None:
    printed = (trial.agent_info and trial.agent_info.version) or ""
    return _version_in(printed[-_READ_CHARACTERS:], active_patterns())


@lru_cache(100)  # Nearly all trials of a job print the same. What is private depends on the site's patterns.
def _version_in(printed: str, _patterns: tuple[str, ...]) -> str | None:
    """One short line stands as it is. Among several, only one that is plainly a version does."""
    lines = _COLOUR.sub("", printed).strip().splitlines()
    clean = [
        line
        for line in map(str.strip, lines)
        if 0 < len(line) <= _LONGEST and line.isprintable() and not _NOISE.search(line)
    ]
    if len(lines) == 1:
        return public(clean[0]) if clean else None
    found = [match for line in clean if (match := _VERSION_LINE.fullmatch(line))]
    versions = {match[1] for match in found if match.start(1) == 0} or {match[1] for match in found}
    return public(versions.pop()) if len(versions) == 1 else None


def models_used(trials: list[Trial]) -> list[str]:
    """Lists the models by how much they wrote. Subagents and summaries often use a second model."""
    written: Counter[str] = Counter()
    for usage in (usage for trial in trials for usage in usages_of(trial)):
        for model, own in (usage.model_usage or {}).items():
            if _is_name(model):
                written[model] += own.n_output_tokens or 0
    return sorted(written, key=lambda model: (-written[model], model))


def main_model(trials: list[Trial]) -> str | None:
    """Takes the model from the usage, or else from the first trace that can be read."""
    if used := models_used(trials):
        return used[0]
    for trial in trials:
        if path := file_inside(Path(trial.folder), "agent/trajectory.json"):
            with suppress(InputError):
                trace = read_trace(path)
                names = (part.get("model_name") for part in objects([trace.get("agent"), *trace["steps"]]))
                return next((name for name in names if isinstance(name, str) and _is_name(name)), None)
    return None


def _is_name(model: str) -> bool:
    return 0 < len(model) <= 200 and model.strip().lower() not in ("", "unknown", "<synthetic>")
