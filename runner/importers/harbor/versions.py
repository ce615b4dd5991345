"""An agent's version. Harbor stores whatever the agent printed when it was asked for one."""

import re
from collections import Counter
from functools import lru_cache

from runner.importers.harbor.files import Trial
from runner.importers.harbor.settings import public

_LONGEST = 80
_READ_CHARACTERS = 10_000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NOISE = re.compile(
    r"^(unknown|none|null|n/a)$|\d\d:\d\d:\d\d\S* +[\[a-z]|^\[?(debug|info|warn|warning|usage)\b"
    r"|(error|warning):|not found|no such file|permission denied",
    re.IGNORECASE,
)
# A line such as "1.4.0", "helper v1.4.0", "helper, version 1.4.0" or "1.4.0 (build 7)".
_VERSION_LINE = re.compile(r"(?:[\w.-]+,?[ /])?(?:version:? )?(v?\d+\.\d[\w.+-]*)(?: \(.*\))?", re.IGNORECASE)


def version_of(trial: Trial) -> str | None:
    return _read(trial.agent_info.version) if trial.agent_info and trial.agent_info.version else None


def is_same(one: str, other: str | None) -> bool:
    return other is not None and one.removeprefix("v") == other.removeprefix("v")


def most_frequent(versions: list[str]) -> str | None:
    spelled, bare = Counter(versions), Counter(version.removeprefix("v") for version in versions)
    return max(sorted(spelled), key=lambda own: (bare[own.removeprefix("v")], spelled[own]), default=None)


@lru_cache(256)
def _read(printed: str) -> str | None:
    """One short line stands as it is. Among several, only one that is plainly a version does."""
    lines = _COLOUR.sub("", printed[-_READ_CHARACTERS:]).strip().splitlines()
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
