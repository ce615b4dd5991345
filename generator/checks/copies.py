"""Finds a run that is stored twice. Equal scores prove nothing, since an agent can be deterministic."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import time

from runner.records.ids import digest
from runner.records.problems import Problem, warning
from runner.records.schema import Run

_RENAMED = {"trace", "trace_url", "verifier_output", "stages", "source_id"}


@dataclass(frozen=True)
class Fingerprint:
    folder: str
    times: str | None
    """Of its episodes' times, where those are too fine to recur by chance."""
    whole: str
    """Of its settings and all that its episodes record."""
    is_dated: bool
    has_job: bool


def fingerprint(folder: str, run: Run) -> Fingerprint | None:
    if not (episodes := sorted(run.episodes, key=lambda episode: episode.task)):
        return None
    starts = [episode.started_at for episode in episodes if episode.started_at]
    durations = {episode.seconds for episode in episodes if (episode.seconds or 0) >= 1}
    is_fine = any(start.microsecond for start in starts) or len(durations) >= 3
    times = [(episode.task, str(episode.started_at), episode.seconds) for episode in episodes]
    starts = starts or ([run.started_at] if run.started_at else [])
    facts = [episode.model_dump_json(exclude=_RENAMED) for episode in episodes]
    return Fingerprint(
        folder,
        digest([run.benchmark, times], 32) if is_fine else None,
        digest([run.benchmark, run.settings, str(starts), facts], 32),
        any(start.time() != time() for start in starts),
        bool(run.source and run.source.job),
    )


def find_copies(prints: list[Fingerprint]) -> Iterator[Problem]:
    first: dict[str, Fingerprint] = {}
    for own in prints:
        if (other := first.setdefault(own.times or own.whole, own)) is own:
            continue
        name = other.folder.rpartition("/")[2]
        if not own.times and own.has_job and other.has_job:
            continue  # Their jobs and attempts tell, and opening the site compares those.
        if own.times or own.is_dated:
            yield Problem(
                own.folder, f"is a copy of {name}: it ran at the same times", "Delete one of the two."
            )
        else:
            remedy = "If it is another run, give each its `started_at`. If not, delete one."
            yield warning(own.folder, f"cannot be told from {name}", remedy)
