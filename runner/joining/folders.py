"""Decides which benchmark a local folder of tasks is. Folders that share a task are one."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Self

from runner.base.problems import InputError
from runner.records.benchmark import Benchmark, benchmarks_folder, read_benchmark
from runner.records.ids import slug
from runner.records.schema import Run
from runner.records.store import stored_runs
from runner.records.task_list import is_as_written

NO_FOLDER = "adhoc"
"""This stands for a folder where a job named its tasks one by one."""


@dataclass(eq=False)
class TaskSet:
    """This is a benchmark of the site, or the new runs of one folder or registry dataset."""

    id: str
    described: Benchmark | None = None
    is_registered: bool = False
    """A registry's benchmark has a version, which a local folder of the same tasks may not have."""
    tasks: set[str] = field(default_factory=set)
    plays: set[tuple[str | None, str]] = field(default_factory=set)
    """These are pairs of a job and a task that it played."""
    marks: set[tuple[str, str | None]] = field(default_factory=set)
    """These are pairs of a task and what shows it to be a registry's: a regraded trial, or a digest."""
    ids: set[str] = field(default_factory=set)
    """These are its own id and those of its folders."""

    def add(self, runs: Iterable[Run]) -> Self:
        for run in runs:
            sources = run.sources()
            self.ids.update(folder_id(source.folder) for source in sources if source.folder)
            for episode in run.episodes if sources else ():
                task, source = episode.task, sources[episode.part or 0]
                self.tasks.add(task)
                self.plays.add((source.job, task))
                if self.is_registered or episode.regrade_ids:
                    trials = (episode.source_id, *(episode.regrade_ids or ()))
                    self.marks.update((task, trial) for trial in trials if trial)
                if task in run.task_digests and (self.is_registered or source.folder == NO_FOLDER):
                    self.marks.add((task, run.task_digests[task]))
        return self

    @property
    def is_fixed(self) -> bool:
        """A benchmark that a registry or the maintainer has named or edited is never merged into another."""
        if self.is_registered or (own := self.described) is None:
            return self.is_registered
        return not (is_as_written(own) and self.id in map(folder_id, own.folders))

    def takes(self, other: "TaskSet") -> bool:
        # One job that plays a name from both folders shows that the name means two tasks.
        if other.is_fixed or self.plays & other.plays:
            return False
        shared = (
            {task for task, _ in self.marks & other.marks} if self.is_registered else self.tasks & other.tasks
        )
        is_folder = not self.is_registered and (self.described is None or self.described.folders)
        return bool(shared) if is_folder and other.id != NO_FOLDER else 2 * len(shared) > len(other.tasks)


def folder_id(name: str) -> str:
    return slug(name, 100) or NO_FOLDER


def place(site: Path, new: list[Run]) -> dict[str, str]:
    """Sets the benchmark of each new Harbor run. Returns the stored benchmarks that merge into another."""
    local = [run for run in new if run.source and run.source.folder]
    stored = _stored_sets(site, new, local)
    sets = dict(stored)
    touched = set()
    for run in (run for run in new if not (run.source and run.source.folder)):
        touched.add(sets.setdefault(run.benchmark, TaskSet(run.benchmark, is_registered=True)).add([run]))
    for run in sorted(local, key=lambda run: run.benchmark == NO_FOLDER):
        task_set = _home_of(run, sorted(sets.values(), key=_precedence))
        run.benchmark = task_set.id
        touched.add(sets.setdefault(task_set.id, task_set).add([run]))
    heirs: dict[str, str] = {}
    while pair := _next_pair(sorted(sets.values(), key=_precedence), touched):
        kept, gone = pair
        kept.tasks, kept.plays = kept.tasks | gone.tasks, kept.plays | gone.plays
        heirs = {name: kept.id if heir == gone.id else heir for name, heir in heirs.items()} | {
            gone.id: kept.id
        }
        touched.add(kept)
        del sets[gone.id]
    for run in local:
        run.benchmark = heirs.get(run.benchmark, run.benchmark)
    return {name: heir for name, heir in heirs.items() if name in stored}


def _stored_sets(site: Path, new: list[Run], local: list[Run]) -> dict[str, TaskSet]:
    """Reads the site's benchmarks that the new runs may belong to, or may take in."""
    sets, played = {}, {episode.task for run in local for episode in run.episodes}
    for path in sorted(benchmarks_folder(site).glob("[!.]*.y*ml")):
        with suppress(InputError):
            own = read_benchmark(path)
            is_registered = not own.folders and bool(own.version or not own.is_pinned)
            task_set = TaskSet(path.stem, own, is_registered, set(own.digests))
            if own.folders or task_set.tasks & played or any(run.benchmark == task_set.id for run in new):
                sets[task_set.id] = task_set.add(
                    stored_runs(site, task_set.id) if own.folders or local else ()
                )
    return sets


def _home_of(run: Run, sets: list[TaskSet]) -> TaskSet:
    """Tasks that a job named one by one link no two benchmarks, since one list can draw on both."""
    own = TaskSet(run.benchmark).add([run])
    if own.id == NO_FOLDER:
        homes = [s for s in sets if s.id != NO_FOLDER and (s.takes(own) or s.plays & own.plays)]
        homes.sort(key=lambda task_set: -len(task_set.tasks & own.tasks))
    else:
        homes = [task_set for task_set in sets if own.id in task_set.ids and not task_set.is_registered]
    named = [task_set for task_set in sets if task_set.id == own.id]
    return next(iter(homes + named if own.id == NO_FOLDER else named + homes), own)


def _precedence(task_set: TaskSet) -> tuple[object, ...]:
    """A benchmark that the site has keeps its id. Otherwise the largest folder gives the name."""
    return (
        not task_set.is_fixed,
        task_set.id == NO_FOLDER,
        task_set.described is None,
        -len(task_set.tasks),
        task_set.id,
    )


def _next_pair(sets: list[TaskSet], touched: set[TaskSet]) -> tuple[TaskSet, TaskSet] | None:
    pairs = [
        (kept, gone) for kept, gone in combinations(sets, 2) if touched & {kept, gone} and kept.takes(gone)
    ]
    return max(pairs, key=lambda pair: len(pair[0].tasks & pair[1].tasks), default=None)
