"""A page for each entry: all its settings, its runs, and a grid of tasks by runs."""

from collections import Counter
from typing import Any, NamedTuple

from generator.boards import Board, Entry, Task
from generator.output import Output
from generator.pages.episodes import HAS_TRACE, Cell, cell, grouped
from generator.site import Site
from runner.records.settings import as_text

_GROUPS = ("Solved in some runs", "Never solved", "Solved in every run")


class GridRow(NamedTuple):
    task: Task
    cells: list[Cell]


def write(site: Site, board: Board, output: Output) -> None:
    without_episodes = dict(board.entries)
    for entry_id, rows in grouped(site, board, "entry_id", f"run_id, task, score, outcome, {HAS_TRACE}"):
        _write_entry(board, without_episodes.pop(entry_id), rows, output)
    for entry in without_episodes.values():
        _write_entry(board, entry, [], output)
    # A corrected setting changes an entry's id, and links to the old one must keep working.
    for former in sorted({id for entry in board.entries.values() for id in entry.former_ids}):
        heirs = [entry for entry in board.entries.values() if former in entry.former_ids]
        output.page(f"boards/{board.id}/entries/{former}.html", "moved.html", board=board, heirs=heirs)


def _write_entry(board: Board, entry: Entry, rows: list[tuple[Any, ...]], output: Output) -> None:
    records = [run.curated.record for run in entry.runs]
    output.page(
        f"boards/{board.id}/entries/{entry.id}.html",
        "entry.html",
        board=board,
        entry=entry,
        grid=_grid(board, entry, rows),
        conditions=_tally([record.conditions for record in records], "not recorded"),
        labels=_tally([record.labels for record in records], "no label"),
        corrections=list({id(rule): rule for run in entry.runs for rule in run.curated.corrections}.values()),
        price_origins=sorted({origin for run in entry.counted if (origin := run.metrics["price_origin"])}),
    )


def _grid(board: Board, entry: Entry, rows: list[tuple[Any, ...]]) -> dict[str, list[GridRow]]:
    """Tasks are grouped by what the counted runs made of them."""
    episodes = {(row[1], row[2]): row for row in rows}
    counted = {run.id for run in entry.counted or entry.runs}
    groups: dict[str, list[GridRow]] = {title: [] for title in _GROUPS}
    for task in board.tasks:
        cells = [cell(run, task, episodes.get((run.id, task.name))) for run in entry.runs]
        solved = sum(
            c.look.startswith("pass") for run, c in zip(entry.runs, cells, strict=True) if run.id in counted
        )
        groups[_GROUPS[2 if solved == len(counted) else 0 if solved else 1]].append(GridRow(task, cells))
    return {title: tasks for title, tasks in groups.items() if tasks}


def _tally(maps: list[dict[str, Any]], absent: str) -> dict[str, list[tuple[str, int]]]:
    """For each name in any of the runs' maps: its values, and in how many runs each stands."""
    names = sorted({name for values in maps for name in values})
    return {
        name: Counter(as_text(values.get(name, absent)) for values in maps).most_common() for name in names
    }
