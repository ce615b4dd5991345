"""Parts a benchmark's runs into batches that cannot bear on each other, to hold one in memory at a time."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from runner.records.schema import Part, Run

BATCH_EPISODES = 2_000
"""A batch is closed once it has this many. Runs that bear on each other stay in one, however many."""
_EPISODES_IN_A_HEAD = 20
"""A run without episodes takes about the room and the time of this many."""


def in_batches(runs: Sequence[Run], entries: Sequence[Hashable]) -> list[list[int]]:
    """Returns the positions of each batch's runs, in order. `entries` has each run's curated entry."""
    supplied = {name for run in runs for source in run.sources() for name in source.supplied or ()}
    marks = [{("entry", entry), *_marks(run, supplied)} for run, entry in zip(runs, entries, strict=True)]
    batches, size = [list[int]()], 0
    for group in _linked(marks):
        if size >= BATCH_EPISODES:
            batches.append([])
            size = 0
        batches[-1] += group
        size += sum(len(runs[position].tasks) + _EPISODES_IN_A_HEAD for position in group)
    return [sorted(batch) for batch in batches]


def _marks(run: Run, supplied: set[str]) -> Iterator[Hashable]:
    """A table's episodes have no ids, so they meet only those of the same job or the same settings."""
    if {source.format for source in run.sources()} != {"table"}:
        yield "may share episodes"
    for name in (run.id, *run.other_ids()):
        yield "job", name.rpartition("-")[0]
    parts: list[Run | Part] = [run, *run.parts]
    for part in parts:
        yield "settings", frozenset(pair for pair in part.settings.items() if pair[0] not in supplied)


def _linked(marks: list[set[Hashable]]) -> Iterator[list[int]]:
    """Yields each group of positions that shared marks connect."""
    holders: dict[Hashable, list[int]] = defaultdict(list)
    for position, own in enumerate(marks):
        for mark in own:
            holders[mark].append(position)
    seen: set[int] = set()
    for start in (position for position in range(len(marks)) if position not in seen):
        seen.add(start)
        for position in (group := [start]):
            for mark in marks[position]:
                group += (found := [other for other in holders.pop(mark, ()) if other not in seen])
                seen.update(found)
        yield group
