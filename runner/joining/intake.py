"""Takes converted jobs into a site: each run to its benchmark, and each benchmark's changes all at once."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Literal, Self

from runner.base.files import write_atomically
from runner.base.folders import changing, work_folder
from runner.base.problems import InputError, Problem, refuse, some, warning
from runner.base.yaml_files import dump_yaml
from runner.importers.base import Dataset
from runner.importers.ingest import Arrival
from runner.importers.packing import is_packed
from runner.joining import drafts, folders
from runner.joining.changes import Changes, Newcomers, count_traces, work_out
from runner.joining.joined import Grouping
from runner.joining.ranking import overruled, ranking_keys
from runner.records import store
from runner.records.benchmark import Benchmark, ListedTask, benchmarks_folder, find_benchmark, read_benchmark
from runner.records.crowding import with_room_for
from runner.records.descriptions import descriptions_file, takes_submissions, with_descriptions
from runner.records.eee import origin_of
from runner.records.ids import entry_id, is_id
from runner.records.metrics import SCORE
from runner.records.reference import add_references, check_references
from runner.records.schema import Run
from runner.records.study import update_study
from runner.records.task_list import follow_in_successors, following_text
from runner.records.versions import read_lineage

Status = Literal["new", "updated", "unchanged"]


@dataclass(frozen=True)
class Imported:
    """This is a run that holds something of this import. Its fields are the keys of `import --json`."""

    benchmark: str
    entry_id: str
    run_id: str
    source: str
    status: Status
    episodes: int
    traces: int

    @classmethod
    def of(cls, run: Run, source: str, status: Status) -> Self:
        sizes = len(run.episodes), count_traces(run)
        return cls(run.benchmark, entry_id(run.settings), run.id, source, status, *sizes)


@dataclass
class Intake:
    runs: list[Imported] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Each line says what became of a benchmark file."""
    problems: list[Problem] = field(default_factory=list)
    reported: set[str] = field(default_factory=set)
    """These ids of `runs` are reported results."""


@contextmanager
def importing(site: Path) -> Iterator[Path]:
    """Locks the site, and yields an empty folder on its disk."""
    with changing(site):
        drafts.finish(site)
        shutil.rmtree(scratch := work_folder(site) / "import", ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def take_in(site: Path, arrivals: list[Arrival], scratch: Path, grouping: Grouping, is_named: bool) -> Intake:
    """`is_named` says that the user has chosen the benchmark."""
    intake = Intake()
    runs = [filed.run for arrival in arrivals for filed, _ in arrival.runs]
    merged = (
        folders.place(site, jobs)
        if (jobs := [run for run in runs if _is_unplaced(run)]) and not is_named
        else {}
    )
    new: dict[str, dict[int, list[store.Filed]]] = defaultdict(lambda: defaultdict(list))
    datasets: dict[str, list[Dataset]] = defaultdict(list)
    for position, arrival in enumerate(arrivals):
        for filed, dataset in arrival.runs:
            if _came_from(site, filed.run):
                cause = "has runs that were exported from this site"
                arrival.report(
                    [warning(arrival.job.path, cause, "They were left out, so as not to count twice.")]
                )
                continue
            _keep_edits_from_elsewhere(site, filed)
            try:
                if dataset not in datasets[filed.run.benchmark][-1:]:
                    check_references(site, filed.run.benchmark, dataset.references)
                    datasets[filed.run.benchmark].append(dataset)
                new[filed.run.benchmark][position].append(filed)
            except InputError as error:
                arrival.report(error.problems)
    for benchmark in sorted(new):
        newcomers = [(arrivals[position], own) for position, own in new[benchmark].items()]
        gone = sorted(name for name, heir in merged.items() if heir == benchmark)
        draft = drafts.Draft(site, scratch / f"draft-{benchmark}")
        try:
            _Change(site, benchmark, gone, datasets[benchmark], draft).make(
                newcomers, grouping, scratch, intake
            )
        except InputError as error:
            intake.problems += error.problems
    order = {arrival.job.source: position for position, arrival in enumerate(arrivals)}
    intake.runs.sort(key=lambda run: order[run.source])
    return intake


def _came_from(site: Path, run: Run) -> bool:
    """Tells whether the run is an Every Eval Ever export of a record that this site holds."""
    job = run.source.job if run.source and run.source.format == "eee" else None
    name = (job or "").partition("/")[0]
    if not is_id(name) or not (path := store.run_folder(site, run.benchmark, name) / store.RUN_FILE).exists():
        return False
    with suppress(InputError):
        return origin_of(store.read_run(path)) == job
    return False


def _is_unplaced(run: Run) -> bool:
    """A record from another site may have been filed under another name than its folder's, and stays so."""
    if run.source is None or run.source.format != "harbor":
        return False
    return not run.source.folder or run.benchmark == folders.folder_id(run.source.folder)


def _keep_edits_from_elsewhere(site: Path, new: store.Filed) -> None:
    """A job that is imported into a second benchmark takes its files as they stand in the first."""
    for path in (
        site.glob(f"results/*/{new.run.id}/{store.RUN_FILE}") if new.files and not is_packed(new) else ()
    ):
        if path.parent.parent.name == new.run.benchmark:
            continue
        with suppress(InputError):
            stored = store.with_files(site, store.read_run(path))
            twins = {(episode.task, episode.source_id): episode for episode in stored.run.episodes}
            ours, theirs = store.by_episode(new.files), store.by_episode(stored.files)
            for episode in new.run.episodes:
                if twin := twins.get((episode.task, episode.source_id)):
                    for name in ours(episode):
                        del new.files[name]
                    new.files.update(theirs(twin))
                    for key in (
                        "trace",
                        "verifier_output",
                        "test_report",
                        "stages",
                        "answer",
                        "files_digest",
                    ):
                        setattr(episode, key, getattr(twin, key))


@dataclass
class _Change:
    """This is all that one import changes in one benchmark."""

    site: Path
    benchmark: str
    gone: list[str]
    """These benchmarks become part of this one."""
    datasets: list[Dataset]
    draft: drafts.Draft

    def make(self, new: Newcomers, grouping: Grouping, scratch: Path, intake: Intake) -> None:
        stored: Iterator[Run] = chain.from_iterable(
            store.stored_runs(self.site, name) for name in (self.benchmark, *self.gone)
        )
        stored = with_room_for((filed.run for _, runs in new for filed in runs), self.benchmark, stored)
        path = find_benchmark(self.site, self.benchmark)
        described = self._described(path) if path else None
        metrics = {own.rank_by for own in (described, *self.datasets) if own and own.rank_by} - {SCORE}
        done = work_out(self.site, self.benchmark, stored, new, grouping, metrics, scratch)
        if not done.sources:
            return
        runs, notes = self._draft_runs(done), self._draft_files(done, described)
        is_maintained = bool(notes) or all(run.status != "new" for run in runs)
        descriptions = {task: own for d in self.datasets for task, own in d.descriptions.items()}
        data = with_descriptions(file := descriptions_file(self.site, self.benchmark), descriptions)
        if data and (is_maintained or not takes_submissions(self.site)):
            write_atomically(file, data)
        elif data:
            notes.append(f"Left {file} as it is, as a submission must. To describe the tasks, import again")
        add_references(
            self.site, self.benchmark, {r.instance: r for d in self.datasets for r in d.references}.values()
        )
        if study := self.datasets[0].study:
            update_study(self.site, self.benchmark, study)
        self.draft.commit()
        follow_in_successors(self.site, self.benchmark)
        intake.runs += runs
        intake.reported.update(name for name, own in done.runs.items() if own.head.reported)
        intake.notes += notes
        if metrics and (path := find_benchmark(self.site, self.benchmark)):
            intake.problems += overruled(str(path), self._described(path), self.datasets)
        if len(rewards := {s.reward for f in done.runs.values() for s in f.head.sources() if s.reward}) > 1:
            cause = f"has runs that are scored by different rewards ({some(sorted(rewards))})"
            intake.problems.append(
                warning(f"results/{self.benchmark}", cause, "Import them with one --reward.")
            )

    def _described(self, path: Path) -> Benchmark:
        return read_lineage(self.site, self.benchmark, read_benchmark(path))[self.benchmark]

    def _draft_runs(self, done: Changes) -> list[Imported]:
        imported = []
        for name, old in done.stored.items():
            if name not in done.runs or old.benchmark != self.benchmark:
                self.draft.remove_run(old.benchmark, name)
        for name, (run, files, record, episodes, traces) in done.runs.items():
            stored = done.stored.get(name)
            if (
                stored is None
                and (path := store.run_folder(self.site, self.benchmark, name) / store.RUN_FILE).exists()
            ):
                store.read_run(path)  # It could not be read before, and this says why.
                raise refuse(path, "is in the way of a new run", "Move it away.")
            if record:
                self.draft.put_record(run, files, record.read_bytes())
            if name in done.sources:
                status: Status = "new" if stored is None else "updated" if record else "unchanged"
                entry, source = entry_id(run.settings), done.sources[name]
                imported.append(Imported(run.benchmark, entry, name, source, status, episodes, traces))
        return imported

    def _draft_files(self, done: Changes, described: Benchmark | None) -> list[str]:
        notes, path = [], find_benchmark(self.site, self.benchmark)
        local = {source.folder for run, *_ in done.runs.values() for source in run.sources() if source.folder}
        if path or any(run.source and not run.source.folder for run, *_ in done.runs.values()):
            local = set()  # A submission from another folder must leave the file as it is.
        former = set(self.gone)
        for name in self.gone:
            if old := find_benchmark(self.site, name):
                former.update(read_benchmark(old).former_ids)
                self.draft.put_benchmark(old, "")
            notes.append(f"Merged {name} into {self.benchmark}, since they share tasks")
        named = (d for d in self.datasets if folders.folder_id(d.title) == self.benchmark)
        dataset = next(named, self.datasets[0])
        about = {"title": dataset.title, "version": dataset.version, "folders": local, "former_ids": former}
        ranking = ranking_keys(described, self.datasets, done.rewards_before, done.rewards)
        has_reports = any(run.reported for run, *_ in done.runs.values())
        if dataset.definition and not path:
            text: str | None = dump_yaml(dataset.definition.model_dump(exclude_unset=True, exclude_none=True))
        else:
            text = following_text(path, done.votes, self._known_tasks(), about, ranking, has_reports)
        if text:
            self.draft.put_benchmark(
                file := path or benchmarks_folder(self.site) / f"{self.benchmark}.yaml", text
            )
            notes.append(f"{'Updated' if path else 'Added'} {file}")
        elif path is None:
            remedy = (
                f"Write content/benchmarks/{self.benchmark}.yaml with `tasks: [a, b, ...]`, and import again."
            )
            raise refuse(f"results/{self.benchmark}", "would have only runs that name no task", remedy)
        return notes

    def _known_tasks(self) -> dict[str, ListedTask]:
        families = {table.instance: table.family for dataset in self.datasets for table in dataset.references}
        ungraded = {name for dataset in self.datasets for name in dataset.ungraded}
        names = {*families, *ungraded}
        return {
            name: ListedTask(name=name, family=families.get(name), graded=name not in ungraded)
            for name in names
        }
