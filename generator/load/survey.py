"""Lists a site's files without reading or following any, and refuses links and what is too large."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from runner.base.files import MAX_JSON_BYTES, MB
from runner.base.problems import Problem
from runner.records.store import MAX_RUN_BYTES

MAX_FILE_BYTES = MAX_JSON_BYTES  # GitHub refuses files that are a little larger.
MAX_DEPTH = 16


@dataclass(frozen=True)
class Folder:
    """A run's folder, or a folder above one with the files that lie directly in it."""

    name: str
    """From the site's root."""
    files: list[str]
    """From this folder."""

    @property
    def is_run(self) -> bool:
        return self.name.count("/") == 2 and "/." not in self.name


def is_misplaced_run(file: str) -> bool:
    return file.count("/") < 3 and "/." not in file and file.lower().endswith(".json")


def list_folders(root: Path, report: list[Problem], too_large: set[str]) -> list[Folder]:
    """The folders in results/ that are fit to be read."""
    sizes: dict[str, dict[str, int]] = defaultdict(dict)
    pending = [name for name in ("templates", "results", "content") if os.path.lexists(root / name)]
    while pending:
        path = root / (name := pending.pop())
        parts = name.split("/")
        if path.is_symlink():
            report.append(
                Problem(name, "is a symbolic link", "Replace it with what it points to.", code="link")
            )
        elif len(parts) > MAX_DEPTH:
            report.append(
                Problem(name, f"lies more than {MAX_DEPTH} folders deep", "Move it up.", code="too-large")
            )
        elif path.is_dir():
            pending += (f"{name}/{inside}" for inside in sorted(os.listdir(path), reverse=True))
        elif parts[0] == "results" and len(parts) > 1:
            depth = min(3, len(parts) - 1)
            sizes["/".join(parts[:depth])]["/".join(parts[depth:])] = path.stat().st_size

    for folder, files in sizes.items():
        own = {f"{folder}/{name}": (size, MAX_FILE_BYTES) for name, size in files.items()}
        for name, (size, limit) in (own | {folder: (sum(files.values()), MAX_RUN_BYTES)}).items():
            if size > limit:
                cause = f"is {size / MB:,.1f} MB, over the limit of {limit // MB} MB"
                report.append(
                    Problem(
                        name, cause, "Shorten it, or link to long traces with `trace_url`.", code="too-large"
                    )
                )
                too_large.add(folder)
    return [Folder(name, list(files)) for name, files in sizes.items() if name not in too_large]
