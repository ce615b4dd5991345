"""Decides which benchmark a local folder of tasks is. Folders that share a task are one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from runner.records.benchmark import Benchmark
from runner.records.ids import slug
from runner.records.schema import Run
from runner.records.task_list import is_as_written

NO_FOLDER = "adhoc"
"""Stands for a folder where a job named its tasks one by one."""


@dataclass(eq=False)
class Shelf:
    """A benchmark of the site, or the new runs of one folder."""

    id: str
    described: Benchmark | None = None
    tasks: set[str] = field(default_factory=set)
    plays: set[tuple[str | None, str]] = field(default_factory=set)
    """Pairs of a job and a task."""
    ids: set[str] = field(default_factory=set)
    """Its own, and those of the shelves that it took in."""

    def add(self, runs: Iterable[Run]) -> Self:
        for run in runs:
            sources = run.sources()
            self.tasks.update(episode.task for episode in run.episodes)
            self.plays.update((sources[e.part or 0].job, e.task) for e in run.episodes if sources)
        return self

    @property
    def is_fixed(self) -> bool:
        """A benchmark that the maintainer has named or edited is never merged into another."""
        own = self.described
        return own is not None and not (is_as_written(own) and self.id in map(folder_id, own.folders))

    def belongs_with(self, other: "Shelf") -> bool:
        # One job that plays a name from both folders shows that the name means two tasks.
        if (self.is_fixed and other.is_fixed) or self.plays & other.plays:
            return False
        shared = len(self.tasks & other.tasks)
        if self.described and not self.described.folders:
            return 2 * shared > len(other.tasks)
        return shared > 0


def folder_id(name: str) -> str:
    return slug(name, 100) or NO_FOLDER


def may_take_folders(benchmark: Benchmark) -> bool:
    """A registry's benchmark has a version, which a local copy of its tasks cannot be known to have."""
    return bool(benchmark.folders) or (benchmark.is_pinned and not benchmark.version)


def place(new: list[Run], stored: Mapping[str, Shelf]) -> dict[str, str]:
    """Sets the benchmark of each new run. Returns the stored benchmarks that become part of another."""
    shelves = dict(stored)
    for shelf in stored.values():
        folders = shelf.described.folders if shelf.described else ()
        shelf.ids = {shelf.id, *(name for name in map(folder_id, folders) if name not in stored)}
    loose = [run for run in new if run.benchmark == NO_FOLDER]
    named = [run for run in new if run.benchmark != NO_FOLDER]
    touched = {_shelve(run, shelves) for run in named}
    for run in loose:  # They never link two benchmarks, since one list of tasks can draw on both.
        own = Shelf(NO_FOLDER).add([run])
        if others := [
            shelf for shelf in shelves.values() if shelf.id != NO_FOLDER and shelf.tasks & own.tasks
        ]:
            run.benchmark = min(others, key=lambda shelf: (-len(shelf.tasks & own.tasks), shelf.id)).id
        touched.add(_shelve(run, shelves))
    while pair := _next_pair(sorted(shelves.values(), key=_precedence), touched):
        kept, gone = pair
        kept.tasks, kept.plays, kept.ids = (
            kept.tasks | gone.tasks,
            kept.plays | gone.plays,
            kept.ids | gone.ids,
        )
        touched.add(kept)
        del shelves[gone.id]
    homes = {
        name: shelf.id for shelf in sorted(shelves.values(), key=_precedence)[::-1] for name in shelf.ids
    }
    for run in new:
        run.benchmark = run.benchmark if run.benchmark in shelves else homes[run.benchmark]
    return {name: homes[name] for name in stored if name not in shelves}


def _shelve(run: Run, shelves: dict[str, Shelf]) -> Shelf:
    holders = (shelf for shelf in shelves.values() if run.benchmark in shelf.ids - {NO_FOLDER})
    shelf = shelves.get(run.benchmark) or next(holders, None) or Shelf(run.benchmark, ids={run.benchmark})
    run.benchmark = shelf.id
    return shelves.setdefault(shelf.id, shelf).add([run])


def _precedence(shelf: Shelf) -> tuple[object, ...]:
    """A benchmark that the site has keeps its id. Otherwise the largest folder gives the name."""
    return not shelf.is_fixed, shelf.id == NO_FOLDER, shelf.described is None, -len(shelf.tasks), shelf.id


def _next_pair(shelves: list[Shelf], touched: set[Shelf]) -> tuple[Shelf, Shelf] | None:
    pairs = (
        (kept, gone)
        for position, kept in enumerate(shelves)
        for gone in shelves[position + 1 :]
        if touched & {kept, gone}
        and kept.belongs_with(gone)
        and (gone.id != NO_FOLDER or _is_within(gone, kept))
    )
    return max(pairs, key=lambda pair: len(pair[0].tasks & pair[1].tasks), default=None)


def _is_within(loose: Shelf, shelf: Shelf) -> bool:
    return 2 * len(loose.tasks & shelf.tasks) > len(loose.tasks)
