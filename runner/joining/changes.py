"""Works out what one benchmark's runs become when new ones arrive. It changes nothing in the site."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from sys import intern
from typing import NamedTuple

from runner.base.problems import refuse
from runner.importers.ingest import Arrival
from runner.importers.packing import unpacked
from runner.joining.batches import in_batches
from runner.joining.joined import Grouping, Job, Prints, join
from runner.records import store
from runner.records.copies import Fingerprint, fingerprint
from runner.records.schema import Run
from runner.records.store import Filed
from runner.records.task_list import Vote, vote_of

Newcomers = list[tuple[Arrival, list[Filed]]]


class Finished(NamedTuple):
    """This is a run as it will be stored. `head` lacks the episodes, which wait on disk in `record`."""

    head: Run
    files: dict[str, Path]
    record: Path | None
    """This is None where the stored run stays as it is."""
    episodes: int
    traces: int


@dataclass
class Changes:
    stored: dict[str, Run] = field(default_factory=dict)
    """These are the stored runs that the new ones can bear on, without episodes. The others stay as is."""
    runs: dict[str, Finished] = field(default_factory=dict)
    """This is what those and the new runs become."""
    sources: dict[str, str] = field(default_factory=dict)
    """This names the first source of each run that holds something of this import."""
    votes: list[Vote] = field(default_factory=list)
    """Every run of the benchmark has a vote on its task list."""
    rewards_before: set[str] = field(default_factory=set)
    rewards: set[str] = field(default_factory=set)
    """These are the rewards that were chosen for the benchmark's runs, before this import and after it."""


def work_out(
    site: Path,
    benchmark: str,
    stored: Iterable[Run],
    new: Newcomers,
    grouping: Grouping,
    metrics: set[str],
    scratch: Path,
) -> Changes:
    """`metrics` are the rewards that rank the benchmark in place of a score."""
    done, prints = Changes(), list[Fingerprint]()
    task_sets: dict[frozenset[str], frozenset[str]] = {}

    def vote(run: Run) -> Vote:
        """Most runs played the same tasks, so they share one set."""
        own = vote_of(run)
        return replace(own, tasks=task_sets.setdefault(own.tasks, own.tasks))

    is_near = _nearness([filed.run for _, runs in new for filed in runs], grouping)
    for run in stored:
        prints.append(fingerprint(run))
        done.rewards_before |= _rewards(run)
        if not is_near(run) and run.benchmark == benchmark:
            done.votes.append(vote(run))
            done.rewards |= _rewards(run)
        elif run.id not in done.stored:
            done.stored[run.id] = _head(run)
        else:
            cause = f"holds the run {run.id}, and so does a benchmark that shares its tasks"
            raise refuse(f"results/{run.benchmark}", cause, "Delete one of the two.")
    jobs = [Job(arrival.job.source) for arrival, _ in new]
    runs = [(job, filed) for job, (_, own) in zip(jobs, new, strict=True) for filed in own]
    heads = [*done.stored.values(), *(filed.run for _, filed in runs)]
    batches, first_new = in_batches(heads, grouping(heads)), len(done.stored)

    def join_batch(batch: list[int], alike: Prints) -> Iterator[tuple[Finished, str | None, Vote]]:
        known = {heads[n].id: _read(site, heads[n], benchmark) for n in batch if n < first_new}
        arriving: dict[Job, list[Filed]] = defaultdict(list)
        for job, filed in (runs[n - first_new] for n in batch if n >= first_new):
            arriving[job].append(whole := unpacked(filed))
            if (old := known.get(whole.run.id)) and old.run.episodes == whole.run.episodes:
                whole.run.episodes = old.run.episodes  # One copy in memory is enough.
        joined = join(known, arriving, alike, grouping, metrics, done.rewards_before)
        for name, (run, files) in joined.runs.items():
            filed = Filed(run.model_copy(update={"benchmark": benchmark}), files)
            yield _finished(filed, known.get(name), scratch), joined.sources.get(name), vote(run)

    # A job that is refused adds nothing. Where an earlier batch took a part of it, the work starts again.
    while True:
        alike: Prints = defaultdict(list)
        for own in prints:
            alike[own.key].append(own)
        results = [result for batch in batches for result in join_batch(batch, alike)]
        if not any(job.refusal and job.originals for job in jobs):
            break
        for job in jobs:
            job.problems, job.originals = [], []
    for job, (arrival, _) in zip(jobs, new, strict=True):
        arrival.report(job.all_problems())
    for finished, source, own_vote in results:
        done.runs[finished.head.id] = finished
        done.sources |= {finished.head.id: source} if source else {}
        done.votes.append(own_vote)
        done.rewards |= _rewards(finished.head)
    return done


def _head(run: Run) -> Run:
    """All heads are in memory together, so they share the names of their tasks."""
    return run.model_copy(update={"episodes": [], "tasks": list(map(intern, run.tasks))})


def _read(site: Path, head: Run, benchmark: str) -> Filed:
    run = store.read_run(store.run_folder(site, head.benchmark, head.id) / store.RUN_FILE)
    for source in filter(None, (run.source, *run.sources())) if run.benchmark != benchmark else ():
        source.merged_from = source.merged_from or run.benchmark
    return store.with_files(site, run)


def count_traces(run: Run) -> int:
    return sum(bool(e.trace or (e.stages and any(stage.trace for stage in e.stages))) for e in run.episodes)


def _finished(filed: Filed, stored: Filed | None, scratch: Path) -> Finished:
    run, files = filed
    if record := None if filed == stored else scratch / f"{run.id}.json":
        record.write_bytes(store.serialise(run))
    return Finished(_head(run), files, record, len(run.episodes), count_traces(run))


def _rewards(run: Run) -> set[str]:
    return {source.reward for source in run.sources() if source.reward}


def _nearness(new: list[Run], grouping: Grouping) -> Callable[[Run], bool]:
    """Returns a test for the stored runs that could share an episode or an entry with a new one."""

    def marks(run: Run) -> set[Hashable]:
        supplied = (run.source and run.source.supplied) or ()
        name = "agent" if "agent" in run.settings and "agent" not in supplied else "model"
        return {run.id, *run.other_ids(), (name, None if name in supplied else run.settings.get(name))}

    known = {mark for run in new for mark in marks(run)}
    entries = set(grouping(new))
    return lambda run: bool(marks(run) & known) or grouping([run])[0] in entries
