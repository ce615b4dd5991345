"""Finds a run that is stored twice. Equal scores prove nothing, since an agent can be deterministic.

Two runs are copies when their episodes have the same times, and those are too fine to recur by chance: a
start with fractions of a second, or three different durations. Ids, settings and scores may differ.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from hashlib import sha256

import msgspec

from runner.base.problems import Problem, warning
from runner.records.ids import run_id
from runner.records.schema import Run

_RENAMED = {
    "trace",
    "trace_url",
    "verifier_output",
    "test_report",
    "stages",
    "source_id",
    "files_digest",
    "opinions",
}


@dataclass(frozen=True)
class Fingerprint:
    folder: str
    key: str
    """This digests the episodes' times if those are too fine to recur, or else all that the run records."""
    is_timed: bool
    is_exact: bool
    """Such a run's starts have fractions of a second, which settles that two runs with its key are one."""
    is_dated: bool
    scores: str | None
    """This digests the scores, unless the durations are few and round enough to recur with them."""
    settings: str
    job: str | None
    """This digests the run's job, attempt and settings, where it names a job."""
    table: str | None
    """The run was imported from this table. The runs of one table may share their times."""
    passes: str | None
    """This digests the agent and the tasks that it passed, by which a summary of the run is known."""
    start: datetime | None
    is_summary: bool
    """It comes from WolfBench's snapshot, which names no job or trial."""


def fingerprint(run: Run) -> Fingerprint:
    episodes = sorted(run.episodes, key=lambda episode: episode.task)
    starts = [episode.started_at for episode in episodes if episode.started_at]
    durations = {episode.seconds for episode in episodes if (episode.seconds or 0) >= 1}
    is_exact = any(start.microsecond for start in starts)
    is_timed = is_exact or len(durations) >= 3
    is_telling = len(durations) >= 10 or any(seconds % 1 for seconds in durations if seconds)
    starts = starts or ([run.started_at] if run.started_at else [])
    facts: list[object]
    if is_timed:
        facts = [(e.task, e.started_at, e.seconds) for e in episodes]
    else:
        facts = [run.settings, str(starts), *(e.model_dump_json(exclude=_RENAMED) for e in episodes)]
    passed = [episode.task for episode in episodes if episode.score == 1]
    job = table = None
    if (source := run.source) and source.job:
        job = _digest([run.benchmark, source.job, source.attempt, run.settings, str(run.started_at)])
        is_imported = source.format == "table" and run.id == run_id(source.job, run.settings, source.attempt)
        table = source.path if is_imported else None
    return Fingerprint(
        f"results/{run.benchmark}/{run.id}",
        _digest([run.benchmark, facts if episodes else run.id]),
        is_timed,
        is_exact,
        any(start.time() != time() for start in starts),
        _digest([e.rewards if e.score is None else e.score for e in episodes]) if is_telling else None,
        _digest(run.settings),
        job,
        table,
        _digest([run.benchmark, run.settings.get("agent"), passed]) if passed else None,
        run.started_at,
        bool(source and source.format == "wolfbench"),
    )


def _digest(facts: object) -> str:
    """No fingerprint is stored, so unlike an id it may take the quickest recipe."""
    return sha256(msgspec.json.encode(facts, order="deterministic")).hexdigest()[:32]


def find_copies(prints: Iterable[Fingerprint], submitted: Container[str] = ()) -> Iterator[Problem]:
    """Of two copies, one that is `submitted` is blamed, or else the one that comes later in `prints`."""
    earlier: dict[str, list[Fingerprint]] = defaultdict(list)
    jobs: dict[str, Fingerprint] = {}
    in_order = sorted(prints, key=lambda own: own.folder in submitted)
    yield from _summaries_of_stored_runs(in_order)
    for own in in_order:
        if own.job and (other := jobs.setdefault(own.job, own)) is not own:
            cause = f"is the same job and attempt as {_name(other)}"
            yield Problem(own.folder, cause, "Delete one of the two.", code="copy")
        elif found := [problem for other in earlier[own.key] if (problem := _compare(own, other, submitted))]:
            yield min(found, key=lambda problem: problem.severity)
        earlier[own.key].append(own)


def _summaries_of_stored_runs(prints: list[Fingerprint]) -> Iterator[Problem]:
    starts = defaultdict(list)
    for own in prints:
        if own.passes and own.start and not own.is_summary:
            starts[own.passes].append((own.start, own))
    for own in prints:
        if own.is_summary and own.passes and own.start:
            # The snapshot's times may be in any time zone.
            same = (run for start, run in starts[own.passes] if abs(start - own.start) < timedelta(days=1))
            if run := next(same, None):
                yield Problem(own.folder, f"is a summary of {_name(run)}", "Delete the summary.", code="copy")


def _compare(own: Fingerprint, other: Fingerprint, submitted: Container[str]) -> Problem | None:
    if (own.table and own.table == other.table) or (not own.is_timed and own.job and other.job):
        return None
    is_alike = (own.scores and own.scores == other.scores) or own.settings == other.settings
    if not (is_alike or own.is_exact or own.folder in submitted):
        cause = f"took the same times as {_name(other)}"
        return warning(own.folder, cause, "If it is a copy, delete it.", code="copy")
    if own.is_timed or own.is_dated:
        cause = f"is a copy of {_name(other)}: it ran at the same times"
        return Problem(own.folder, cause, "Delete one of the two.", code="copy")
    remedy = "If it is another run, give each its `started_at`. If not, delete one."
    return warning(own.folder, f"cannot be told from {_name(other)}", remedy, code="copy")


def _name(own: Fingerprint) -> str:
    return own.folder.rpartition("/")[2]
