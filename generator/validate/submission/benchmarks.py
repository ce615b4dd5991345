"""Catches a submission that adds a benchmark which the site has already, under another name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from generator.validate.submission.git import Changes
from generator.validate.submission.scope import benchmarks_in
from runner.base.problems import InputError, Problem
from runner.records.benchmark import Benchmark, find_benchmark, read_benchmark

_MISSPELT = 0.8
"""Of difflib's ratio between two ids."""


def misnamed_benchmarks(root: Path, changes: Changes) -> Iterator[Problem]:
    merged = _read(root, benchmarks_in(changes.merged))
    for name, new in _read(root, benchmarks_in(changes.added)).items():
        for other, known in merged.items():
            if name != other and (cause := _likeness(name, new, other, known)):
                remedy = f"Import the runs with `--benchmark {other}`. A maintainer adds a new version."
                yield Problem(f"content/benchmarks/{name}.yaml", f"{cause} {other}", remedy, code="copy")
                break


def _read(root: Path, names: set[str]) -> dict[str, Benchmark]:
    found = {}
    for name in sorted(names):
        with suppress(InputError):  # Opening the site reports it.
            if path := find_benchmark(root, name):
                found[name] = read_benchmark(path)
    return found


def _likeness(name: str, new: Benchmark, other: str, known: Benchmark) -> str | None:
    """Two ids that differ in their numbers are versions, unless the tasks are the very same."""
    ours, theirs = ({task.name: task.digest for task in own.tasks} for own in (new, known))
    shared = ours.keys() & theirs.keys()
    same = [task for task in shared if None in (ours[task], theirs[task]) or ours[task] == theirs[task]]
    if _letters(name) == _letters(other):
        return "is another spelling of"
    if len(same) == len(ours) == len(theirs):
        return "has the same tasks as"
    if _numbers(name) and _numbers(other) and _numbers(name) != _numbers(other):
        return None
    if shared and SequenceMatcher(None, name, other).ratio() >= _MISSPELT:
        return "looks like a misspelling of"
    return "has only tasks of" if len(same) == len(ours) and 2 * len(same) > len(theirs) else None


def _numbers(name: str) -> str:
    """`2`, `2.0` and `2-0` are one version."""
    return re.sub(r"(\.0)+$", "", ".".join(re.findall(r"\d+", name)))


def _letters(name: str) -> tuple[str, str]:
    return re.sub(r"v(?=\d)|[^a-z]", "", name.lower()), _numbers(name)
