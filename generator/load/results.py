"""Reads and checks a site's runs, and writes their rows to files for the database."""

import hashlib
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from generator.base.workers import in_parallel
from generator.content.files import Content
from generator.load.cache import Cache
from generator.load.checks import check_privacy, hide_private, missing_files
from generator.load.effects import regrade
from generator.load.rows import Rows, add_opinion_rows, add_trace_rows
from generator.load.stand_ins import add_withheld_rows
from runner.base.problems import InputError, Problem, count, some, warning
from runner.records.carrying import Plays
from runner.records.copies import Fingerprint, fingerprint
from runner.records.reference import Reference
from runner.records.schema import Run
from runner.records.settings import Value
from runner.records.store import RUN_FILE, read_run
from runner.records.study import Marker


@dataclass
class Expected:
    """This is all that reading a run needs to know of its benchmark."""

    task_digests: Mapping[str, str | None] = field(default_factory=dict)
    is_strict: bool = False
    """A strict benchmark has no allowance, so any other task or version deserves a warning."""
    references: Mapping[str, Reference] = field(default_factory=dict)
    markers: list[Marker] = field(default_factory=list)
    has_versions: bool = False
    stand_ins: Container[str] = ()
    """Of the listed tasks, only these may claim what was `withheld`."""

    def __post_init__(self) -> None:
        self.digest = hashlib.sha256(ascii(self).encode()).digest()


@dataclass
class StoredRun:
    record: Run
    """The record lacks its episodes and its lists of tasks."""
    fingerprint: Fingerprint
    has_tokens: bool
    departures: list[tuple[str, Value]]
    """These are the settings and conditions in which an episode or a job departed from the run."""
    metrics: frozenset[str]
    """These are the rewards that say more than the score does."""
    plays: Plays | None = None
    """Only the runs of a benchmark with several versions have this."""
    origins: Mapping[str, int] = field(default_factory=dict)
    """For each task that it carries over, this has the number of the run whose folder holds the episode."""
    follows: int | None = None
    """This is the number that it has on the board of the version before."""
    unplayed: int = 0
    """It lacks this many of the tasks that are new or changed since then."""
    number: int = 0
    """The database joins the run to its episodes by this number."""
    digest: bytes | None = None
    """This is the digest of the run's folder."""


_Result = tuple[StoredRun | None, Rows, list[Problem]]


def read_runs(
    folders: list[Path], content: Content, scratch: Path, cache: Cache, report: list[Problem]
) -> list[StoredRun]:
    """Returns the runs that can be read, and writes their rows to one file for each table in `scratch`."""
    expected, superseded = {}, {benchmark.supersedes for benchmark in content.benchmarks.values()}
    for name, benchmark in content.benchmarks.items():
        references, markers = content.references.get(name, {}), content.markers_of(name)
        is_strict, has_versions = (
            benchmark.allowance is None,
            name in superseded or bool(benchmark.supersedes),
        )
        stand_ins = dict.fromkeys(task.name for task in benchmark.tasks if task.stand_in)
        expected[name] = Expected(benchmark.digests, is_strict, references, markers, has_versions, stand_ins)
    work = [(folder, expected.get(folder.parent.name) or Expected()) for folder in folders]
    runs: list[StoredRun] = []
    for run, rows, problems in in_parallel(partial(_read_or_recall, cache), work, "Reading runs"):
        report += problems
        if run:
            rows.write(scratch, len(runs))
            runs.append(replace(run, number=len(runs)))
    for name in sorted({f.parent.name for f in folders} - {*expected, *content.unreadable_benchmarks}):
        file = f"content/benchmarks/{name}.yaml"
        remedy = f"Correct the folder's name, or write {file} with `tasks: [a, b, ...]`."
        report.append(Problem(f"results/{name}", "has no benchmark file", remedy, code="missing"))
    return runs


def _read_or_recall(cache: Cache, work: tuple[Path, Expected]) -> _Result:
    folder, expected = work
    digest = cache.digest_of(name := f"{folder.parent.name}/{folder.name}", folder)
    inputs = digest and digest + expected.digest
    run, rows, problems = cache.get("run", name, inputs, partial(_read, folder / RUN_FILE, expected))
    return run and replace(run, digest=digest), rows, problems


def _read(path: Path, expected: Expected) -> _Result:
    """The result is cached, so it may depend on nothing but `expected` and the run's folder."""
    rows = Rows()
    try:
        run = read_run(path)
    except InputError as error:
        return None, rows, list(error.problems)
    has_files = any(episode.files() for episode in run.episodes)
    problems = [*check_privacy(run, path), *(missing_files(run, path) if has_files else ())]
    hide_private(run)
    known = expected.task_digests
    changed = [task for task, digest in run.task_digests.items() if known.get(task) not in (None, digest)]
    if expected.is_strict:
        problems += _other_tasks(run, path, [e.task for e in run.episodes if e.task not in known], changed)
    if expected.references or any(episode.experiment for episode in run.episodes):
        problems += regrade(run, path, expected.references, rows)
    if has_files:
        add_trace_rows(run, path.parent, expected.markers, rows)
    add_opinion_rows(run, rows)
    add_withheld_rows((e for e in run.episodes if e.task in expected.stand_ins or e.task not in known), rows)
    rows.add_episodes(run)
    for task in changed:
        rows.add("changed", task=task)
    record = run.model_copy(update={"episodes": [], "tasks": [], "task_digests": {}})
    has_tokens = any(episode.input_tokens for episode in run.episodes)
    plays = Plays.of(run) if expected.has_versions else None
    stored = StoredRun(record, fingerprint(run), has_tokens, _departures(run), _metrics(run), plays)
    return stored, rows, problems


def _metrics(run: Run) -> frozenset[str]:
    if run.reported:
        return frozenset(run.reported.rewards or ())
    scored = [episode for episode in run.episodes if episode.score is not None] or run.episodes
    return frozenset(name for e in scored for name, value in (e.rewards or {}).items() if value != e.score)


def _departures(run: Run) -> list[tuple[str, Value]]:
    departed = [own for episode in run.episodes for own in (episode.settings, episode.conditions) if own]
    departed += (part.conditions for part in run.parts if part.conditions != run.conditions)
    return list(dict.fromkeys(pair for own in departed for pair in own.items()))


def _other_tasks(run: Run, path: Path, unlisted: list[str], changed: list[str]) -> Iterator[Problem]:
    file = f"content/benchmarks/{run.benchmark}.yaml"
    if unlisted:
        cause = f"has {count(len(unlisted), 'task')} that the benchmark does not list ({some(unlisted)})"
        remedy = f"Spell them as in {file}, or have the maintainer add them."
        yield warning(path, cause, remedy, "episodes", code="no-match")
    if changed:
        cause = f"{count(len(changed), 'task')} had other contents than the benchmark's ({some(changed)})"
        remedy = f"To accept that, add `accept_changed_tasks: true` to {file}."
        yield warning(path, cause, remedy, "task_digests", code="conflict")
