"""Finds what an agent printed. Its folder also holds its configuration and keys, which are never taken."""

import re
from pathlib import Path

from runner.records.ids import slug

MOST_LOGS = 10
_OUTPUT = re.compile(r"(.*[._-])?(stdout|stderr|output)\.(txt|log)")


def logs_in(folder: Path, agent: str) -> list[str]:
    """By their paths in the agent's folder. The oracle's log is left out, since it shows the solution."""
    if agent == "oracle":
        return []
    paths = [
        path
        for path in (*folder.glob("*.*"), *folder.glob("[!.]*/*.*"))
        if path.parent.name != "setup"
        and (_OUTPUT.fullmatch(path.name) or (path.suffix in (".txt", ".log") and _is_own(path.stem, agent)))
    ]
    return sorted(path.relative_to(folder).as_posix() for path in paths)[:MOST_LOGS]


def _is_own(stem: str, agent: str) -> bool:
    return slug(stem.replace("_", "-")) in ("agent", slug(agent.replace("_", "-")))
