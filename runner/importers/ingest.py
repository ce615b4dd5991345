"""The part of importing that is the same for every format: storing a job's runs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from runner.importers import IMPORTERS
from runner.importers.base import Converted, Dataset, Options
from runner.importers.search import Job
from runner.records import store
from runner.records.benchmark import Benchmark, Task, find_benchmark, read_benchmark, write_benchmark
from runner.records.ids import entry_id
from runner.records.labels import label_conflicts
from runner.records.light import in_full
from runner.records.problems import InputError, Problem, count, some, warning
from runner.records.reference import add_references, check_references
from runner.records.schema import Run
from runner.records.settings import Value, canonical
from runner.records.study import update_study

Status = Literal["new", "updated", "unchanged"]


@dataclass(frozen=True)
class Imported:
    benchmark: str
    entry_id: str
    run_id: str
    source: str
    status: Status
    episodes: int
    traces: int
    labels: dict[str, str]
    tasks: dict[str, str | None]
    """Planned tasks and their digests."""
    dataset: Dataset
    is_part: bool


@dataclass
class Report:
    runs: list[Imported] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def import_job(job: Job, site: Path, options: Options) -> Report:
    report = Report()
    importer = IMPORTERS[job.format].importer
    try:
        for converted in importer.convert(job.path, job.source, options, report.problems):
            try:
                report.runs.append(_store(converted, job, site, options, report.problems))
            except InputError as error:
                report.problems += error.problems
    except InputError as error:
        report.problems += error.problems
    report.problems = [job.as_named(problem) for problem in report.problems]
    return report


def _store(converted: Converted, job: Job, site: Path, options: Options, report: list[Problem]) -> Imported:
    run = converted.run
    check_references(site, run.benchmark, converted.dataset.references)
    folder = store.run_folder(site, run.benchmark, run.id)
    stored = store.read_run(folder / store.RUN_FILE) if (folder / store.RUN_FILE).exists() else None
    if stored:
        run = in_full(run)  # So that the two can be compared.
    for name in sorted(options.settings.keys() & run.settings.keys()):
        if options.settings[name] != run.settings[name]:
            cause = f"records {name} as {run.settings[name]!r}, so --set did not apply"
            report.append(
                warning(job.path, cause, "Overrule it under `corrections` in content/curation.yaml.")
            )
    if converted.join:
        run = converted.join(stored) if stored else run
    else:
        _supply(run, stored, options.settings)

    status: Status = "unchanged"
    if stored and _is_poorer_copy(run, stored):
        cause = f"holds fewer episodes or traces than the stored run {run.id}, which was kept"
        report.append(warning(job.path, cause, "To replace that run, delete its folder first."))
        run = stored
    elif run != stored or not all(_holds(folder / name, data) for name, data in converted.files.items()):
        store.write_run(site, run, converted.files)
        status = "updated" if stored else "new"
        for path in (folder / "traces").rglob("*") if stored and not converted.join else ():
            if path.is_file() and path.relative_to(folder).as_posix() not in converted.files:
                path.unlink()
    tasks = {task: run.task_digests.get(task) for task in run.tasks or (e.task for e in run.episodes)}
    identity = (run.benchmark, entry_id(run.settings), run.id, job.source)
    return Imported(
        *identity, status, *_extent(run), run.labels, tasks, converted.dataset, bool(converted.join)
    )


def _supply(run: Run, stored: Run | None, given: dict[str, Value]) -> None:
    """Adds the user's settings, and keeps what an earlier import of this run was told."""
    assert run.source
    if stored and stored.source:
        run.source.path = stored.source.path
        earlier = stored.source.supplied or []
        given = {name: value for name, value in stored.settings.items() if name in earlier} | given
    if supplied := sorted(given.keys() - run.settings.keys()):
        run.source.supplied = supplied
        run.settings = canonical(given | run.settings)


def _extent(run: Run) -> tuple[int, int]:
    traced = (e for e in run.episodes if e.trace or (e.stages and any(stage.trace for stage in e.stages)))
    return len(run.episodes), sum(1 for _ in traced)


def _is_poorer_copy(run: Run, stored: Run) -> bool:
    """A trial that ends late can push a traced one into the next run, so new episodes always go in."""
    if len(run.episodes) < len(stored.episodes):
        return True
    known = {(episode.task, episode.source_id) for episode in stored.episodes}
    return _extent(run) < _extent(stored) and all((e.task, e.source_id) in known for e in run.episodes)


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data


def add_benchmarks(site: Path, runs: Iterable[Imported], report: list[Problem]) -> list[Path]:
    """Writes a benchmark file where there is none. One that exists is never edited."""
    by_benchmark: dict[str, list[Imported]] = defaultdict(list)
    for run in runs:
        by_benchmark[run.benchmark].append(run)
    added = []
    for benchmark_id, members in sorted(by_benchmark.items()):
        digests: dict[str, str | None] = {}
        for run in members:
            digests.update((task, digest) for task, digest in run.tasks.items() if not digests.get(task))
        references = [reference for run in members for reference in run.dataset.references]
        add_references(site, benchmark_id, references)
        if study := members[0].dataset.study:
            update_study(site, benchmark_id, study)
        if (path := find_benchmark(site, benchmark_id)) is None and not digests:
            remedy = f"Write content/benchmarks/{benchmark_id}.yaml with `tasks: [a, b, ...]`."
            report.append(warning(f"results/{benchmark_id}", "has only runs that name no task", remedy))
        elif path is None:
            families = {reference.instance: reference.family for reference in references}
            tasks = [
                Task(
                    name=n,
                    digest=digests[n],
                    family=families.get(n),
                    graded=n not in members[0].dataset.ungraded,
                )
                for n in sorted(digests)
            ]
            benchmark = Benchmark(
                title=members[0].dataset.title,
                version=members[0].dataset.version,
                tasks=tasks,
                weights="family" if families.keys() >= digests.keys() else "equal",
            )
            added.append(write_benchmark(site, benchmark_id, benchmark))
        elif unlisted := sorted(digests.keys() - {task.name for task in read_benchmark(path).tasks}):
            cause = f"does not list {count(len(unlisted), 'imported task')} ({some(unlisted)})"
            remedy = "Runs with those do not count. Add them, or import under another id with --benchmark."
            report.append(warning(path, cause, remedy))
    return added


def check_labels(site: Path, runs: list[Imported]) -> list[Problem]:
    """Compares labels within each imported entry, including its runs from earlier imports."""
    labelled = [(run.benchmark, run.entry_id, run.labels) for run in runs]
    entries = {(run.benchmark, run.entry_id) for run in runs}
    imported = {run.run_id for run in runs}
    stems = tuple({run.run_id.rsplit("-", 2)[0] for run in runs})
    for benchmark in {run.benchmark for run in runs}:
        for folder in (site / "results" / benchmark).iterdir():
            if folder.name not in imported and folder.name.startswith(stems):
                try:
                    other = store.read_run(folder / store.RUN_FILE)
                except InputError:
                    continue  # No business of this import; `validate` reports it.
                if (benchmark, entry := entry_id(other.settings)) in entries:
                    labelled.append((benchmark, entry, other.labels))
    return label_conflicts(labelled)
