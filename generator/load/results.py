"""Reads and checks a site's `results/` folder, and streams its episodes to files for the database."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from generator.load.cache import Cache, folder_digest
from generator.load.effects import regrade
from generator.load.privacy import check_privacy, hide_private
from generator.load.rows import Rows
from generator.load.trace_rows import examine
from runner.base.files import file_inside
from runner.base.problems import InputError, Problem, count, some, warning
from runner.records.copies import Fingerprint, fingerprint
from runner.records.reference import Reference
from runner.records.schema import Run
from runner.records.settings import Value
from runner.records.store import RUN_FILE, episode_lines, read_run
from runner.records.study import Marker

RUNS_A_BATCH = 16

TaskDigests = Mapping[str, str | None]


@dataclass
class Expected:
    """What `content/` says of a benchmark, as far as reading its runs needs it."""

    tasks: TaskDigests = field(default_factory=dict)
    is_strict: bool = False
    """Whether the benchmark has no allowance, so that any other task or version deserves a warning."""
    references: Mapping[str, Reference] = field(default_factory=dict)
    markers: list[Marker] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.digest = hashlib.blake2b(repr(self).encode(errors="replace")).digest()


@dataclass
class StoredRun:
    record: Run
    """Without its episodes and task lists."""
    fingerprint: Fingerprint
    has_tokens: bool
    departures: list[tuple[str, Value]]
    """Each setting and condition in which an episode departed from the run."""
    number: int = 0
    """Joins it to its episodes in the database."""
    digest: bytes | None = None
    """Of its folder."""


@dataclass
class Batch:
    runs: list[StoredRun] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def find_runs(root: Path, report: list[Problem]) -> list[Path]:
    """Every run.json, in order. Anything that looks like a misplaced run is reported, not skipped."""
    found = []
    remedy = f"A run is stored as results/<benchmark>/<run id>/{RUN_FILE}."
    for benchmark in _folders(root / "results", report, remedy):
        for folder in _folders(benchmark, report, remedy):
            if os.path.lexists(folder / RUN_FILE):
                found.append(folder / RUN_FILE)
            else:
                report.append(Problem(str(folder), f"has no {RUN_FILE}", remedy, code="missing"))
    return found


def _folders(parent: Path, report: list[Problem], remedy: str) -> Iterator[Path]:
    for entry in sorted(os.scandir(parent), key=lambda entry: entry.name) if parent.is_dir() else ():
        if entry.name.startswith("."):
            continue
        if entry.is_symlink():
            report.append(
                Problem(entry.path, "is a symbolic link", "Replace it with what it points to.", code="link")
            )
        elif entry.is_dir():
            yield Path(entry.path)
        elif entry.name.lower().endswith(".json"):
            report.append(Problem(entry.path, "is not in a run's folder", remedy, code="stray"))


def in_batches(paths: list[Path]) -> list[list[tuple[int, Path]]]:
    numbered = list(enumerate(paths))
    return [numbered[start : start + RUNS_A_BATCH] for start in range(0, len(paths), RUNS_A_BATCH)]


def read_batch(
    paths: list[tuple[int, Path]], expected: Mapping[str, Expected], scratch: Path, cache: Cache
) -> Batch:
    """Validates runs, and writes their rows to one file a table in `scratch`."""
    batch = Batch()
    tables: dict[str, list[bytes]] = defaultdict(list)
    for number, path in paths:
        own, digest = expected.get(path.parent.parent.name) or Expected(), folder_digest(path.parent)
        inputs = digest and digest + own.digest
        stored, rows, problems = cache.get("run", name_of(path), inputs, partial(_read, path, own))
        batch.problems += problems
        if stored:
            stored.number, stored.digest = number, digest
            batch.runs.append(stored)
            for table in rows.tables:
                tables[table].append(rows.numbered(table, number))
    for table, lines in tables.items():
        (scratch / f"{table}-{paths[0][0]:09}.ndjson").write_bytes(b"".join([*lines, b"\n"]))
    return batch


def name_of(path: Path) -> str:
    return f"{path.parent.parent.name}/{path.parent.name}"


def _read(path: Path, expected: Expected) -> tuple[StoredRun | None, Rows, list[Problem]]:
    """It is cached, so it may read nothing but `expected` and the run's folder."""
    rows, problems = Rows(), list[Problem]()
    try:
        if path.is_symlink():
            raise InputError(
                Problem(str(path), "is a symbolic link", "Replace it with the file.", code="link")
            )
        run = read_run(path)
    except InputError as error:
        return None, rows, list(error.problems)
    return _take_in(run, path, expected, rows, problems), rows, problems


def _take_in(run: Run, path: Path, expected: Expected, rows: Rows, report: list[Problem]) -> StoredRun:
    """Sites without experiments or traces are spared importing what reads them."""
    known = expected.tasks
    changed = [task for task, digest in run.task_digests.items() if known.get(task) not in (None, digest)]
    report += (*check_privacy(run, path), *_check_files(run, path))
    hide_private(run)
    report += _check_tasks(run, path, known, changed) if expected.is_strict else ()
    if expected.references or any(episode.experiment for episode in run.episodes):
        report += regrade(run, path, expected.references, rows)
    if any(episode.trace or episode.stages for episode in run.episodes):
        examine(run, path.parent, expected.markers, rows)
    rows.add_lines("episodes", episode_lines(run))
    for task in changed:
        rows.add("changed", task=task)
    has_tokens = any(episode.input_tokens for episode in run.episodes)
    head = run.model_copy(update={"episodes": [], "tasks": [], "task_digests": {}})
    departed = (own for e in run.episodes if e.settings or e.conditions for own in (e.settings, e.conditions))
    of_parts = (part.conditions for part in run.parts if part.conditions != run.conditions)
    departures = list(dict.fromkeys(pair for own in (*departed, *of_parts) if own for pair in own.items()))
    return StoredRun(head, fingerprint(run), has_tokens, departures)


def _check_tasks(run: Run, path: Path, known: TaskDigests, changed: list[str]) -> Iterator[Problem]:
    file = f"content/benchmarks/{run.benchmark}.yaml"
    if unlisted := [episode.task for episode in run.episodes if episode.task not in known]:
        cause = f"has {count(len(unlisted), 'task')} that the benchmark does not list ({some(unlisted)})"
        yield warning(
            path,
            cause,
            f"Spell them as in {file}, or have the maintainer add them.",
            "episodes",
            code="no-match",
        )
    if changed:
        cause = f"{count(len(changed), 'task')} had other contents than the benchmark's ({some(changed)})"
        yield warning(
            path,
            cause,
            f"To accept that, add `accept_changed_tasks: true` to {file}.",
            "task_digests",
            code="conflict",
        )


def _check_files(run: Run, path: Path) -> Iterator[Problem]:
    for position, episode in enumerate(run.episodes):
        if episode.trace or episode.verifier_output or episode.stages:
            for name in episode.files():
                if file_inside(path.parent, name) is None:
                    cause = f"names {name}, which is not a file in the run's folder"
                    yield Problem(
                        str(path),
                        cause,
                        "Add the file, or remove its name.",
                        f"episodes[{position}]",
                        code="missing",
                    )
