"""Lists a site's files without reading any. It finds the runs, and refuses links and what is too large."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from runner.base.files import MAX_JSON_BYTES, MB
from runner.base.problems import Problem
from runner.records.store import MAX_RUN_BYTES, RUN_FILE

MAX_FILE_BYTES = MAX_JSON_BYTES  # GitHub refuses files that are a little larger.
MAX_DEPTH = 16
_LAYOUT = f"A run is stored as results/<benchmark>/<run id>/{RUN_FILE}."


@dataclass
class Survey:
    """Every folder is named from the site's root, as in `results/<benchmark>/<run id>`."""

    runs: list[str] = field(default_factory=list)
    files: dict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    """This has the size of each file in results/, by its run's folder or else the folder that it lies in."""
    too_large: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    """Each of these may hide a run, so the site cannot be measured."""
    faults: list[Problem] = field(default_factory=list)
    """These only forbid publishing the site."""


def survey_site(root: Path) -> Survey:
    found = Survey()
    for top in ("content", "results", "templates"):
        if os.path.lexists(root / top):
            _visit(root, top, found)
    for folder, sizes in found.files.items():
        if faults := list(_over_limits(folder, sizes)):
            found.faults += faults
            found.too_large.add(folder)
    return found


def is_run_folder(name: str) -> bool:
    return _is_in_layout(name) and name.count("/") == 2


def is_misplaced_run(file: str) -> bool:
    return _is_in_layout(file) and file.lower().endswith(".json")


def _is_in_layout(name: str) -> bool:
    """Returns whether `name` is results/ itself, or stands where a benchmark's or a run's folder does."""
    return name.split("/")[0] == "results" and name.count("/") <= 2 and "/." not in name


def _visit(root: Path, name: str, found: Survey) -> None:
    path, parts = root / name, name.split("/")
    if path.is_symlink():
        report = found.problems if _is_in_layout(name.removesuffix(f"/{RUN_FILE}")) else found.faults
        report.append(Problem(name, "is a symbolic link", "Replace it with what it points to.", code="link"))
    elif len(parts) > MAX_DEPTH:
        cause = f"lies more than {MAX_DEPTH} folders deep"
        found.faults.append(Problem(name, cause, "Move it up.", code="too-large"))
    elif path.is_dir():
        if is_run_folder(name) and not (path / RUN_FILE).is_symlink():
            if (path / RUN_FILE).exists():
                found.runs.append(name)
            else:
                found.problems.append(Problem(name, f"has no {RUN_FILE}", _LAYOUT, code="missing"))
        for inner in sorted(os.listdir(path)):
            _visit(root, f"{name}/{inner}", found)
    elif name.startswith("results/"):
        depth = min(3, len(parts) - 1)
        found.files["/".join(parts[:depth])]["/".join(parts[depth:])] = path.stat().st_size
        if is_misplaced_run(name):
            found.problems.append(Problem(name, "is not in a run's folder", _LAYOUT, code="stray"))


def _over_limits(folder: str, sizes: dict[str, int]) -> Iterator[Problem]:
    files = [(f"{folder}/{name}", size, MAX_FILE_BYTES) for name, size in sizes.items()]
    for name, size, limit in (*files, (folder, sum(sizes.values()), MAX_RUN_BYTES)):
        if size > limit:
            cause = f"is {size / MB:,.1f} MB, over the limit of {limit // MB} MB"
            remedy = "Shorten it, or link to long traces with `trace_url`."
            yield Problem(name, cause, remedy, code="too-large")
