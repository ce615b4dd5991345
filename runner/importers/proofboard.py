"""Proofboard's own records, from another site. This is how the shards of a plan become whole runs."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from runner.importers.base import Converted, Dataset, Options
from runner.records.atif import MAX_TRACE_BYTES
from runner.records.files import file_inside, read_bytes
from runner.records.problems import Problem, refuse
from runner.records.reference import read_reference, references_folder
from runner.records.schema import Run
from runner.records.store import RUN_FILE, read_run

DESCRIPTION = "Proofboard records"
DEEPEST = 5
"""Enough for artifacts/shard/results/benchmark/run."""


def find(root: Path) -> Iterator[Path]:
    if root.name == RUN_FILE and root.is_file():
        yield root.parent
    for folder, below, files in os.walk(root):
        if RUN_FILE in files:
            yield Path(folder)
        done = (
            RUN_FILE in files
            or "result.json" in files
            or len(Path(folder).parts) - len(root.parts) >= DEEPEST
        )
        below[:] = [] if done else sorted(name for name in below if _worth_listing(folder, name))


def _worth_listing(parent: str, name: str) -> bool:
    """A Harbor job's trials hold no records, and there are very many of them."""
    folder = os.path.join(parent, name)
    is_harbor_job = os.path.isfile(f"{folder}/result.json") and not os.path.lexists(f"{folder}/{RUN_FILE}")
    return not (name.startswith(".") or is_harbor_job)


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    run = read_run(job.resolve() / RUN_FILE)
    if options.settings or options.benchmark or options.reward:
        raise refuse(job, "is a record already, so no option applies to it", "Import it without options.")
    files = {}
    for path in sorted(job.rglob("[!.]*")):
        name = path.relative_to(job).as_posix()
        if name != RUN_FILE and file_inside(job, name):
            files[name] = read_bytes(path, MAX_TRACE_BYTES)
    # From a whole site, the tables of its experiments come along.
    tables = references_folder(job.resolve().parent.parent.parent, run.benchmark).glob("[!.]*.json")
    references = tuple(map(read_reference, sorted(tables))) if run.reference_digests else ()
    dataset = Dataset(run.benchmark, references=references)
    yield Converted(run, dataset, files, partial(_join, run, job / RUN_FILE))


def _join(run: Run, file: Path, stored: Run) -> Run:
    """`stored` with the episodes of `run` that it lacks. A stored episode is never replaced."""
    shared = stored.task_digests.keys() & run.task_digests.keys()
    if run.settings != stored.settings or any(run.task_digests[t] != stored.task_digests[t] for t in shared):
        raise refuse(file, f"has the id of the stored run {run.id}, but other settings or tasks", "Keep one.")
    have = {episode.task: episode for episode in stored.episodes}
    added = [episode for episode in run.episodes if episode.task not in have]
    if any(e.task in have and e.source_id != have[e.task].source_id for e in run.episodes):
        cause = f"has other attempts at tasks that the stored run {run.id} already holds"
        raise refuse(file, cause, "To keep both, run the plan under another `job`.")
    for episode in added:
        episode.conditions = stored.departures(run.conditions | (episode.conditions or {}))
    whole = stored.model_copy(
        update={
            "episodes": sorted((*stored.episodes, *added), key=lambda episode: episode.task),
            "tasks": sorted({*stored.tasks, *run.tasks}),
            "task_digests": run.task_digests | stored.task_digests,
            "reference_digests": run.reference_digests | stored.reference_digests,
            "started_at": min(filter(None, (stored.started_at, run.started_at)), default=None),
        }
    )
    return whole if added else stored
