"""A page for each entry: all its settings, its runs, and a grid of tasks by runs."""

from collections import Counter
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from generator.analysis.boards import Board, Entry, Task
from generator.db.database import Row, literal
from generator.pages.entry_process import read_process
from generator.render.output import Output
from generator.render.squares import squares
from generator.site import Site
from runner.records.schema import Run
from runner.records.settings import as_text

_GROUPS = ("Solved in some runs", "Never solved", "Solved in every run")
_FALLBACKS = """
SELECT entry_id, count(*) AS episodes, list_sort(list(DISTINCT model))[:3] AS models
FROM (SELECT entry_id, settings ->> 'fallback_model' AS model FROM episodes WHERE benchmark = {})
WHERE model IS NOT NULL GROUP BY entry_id
"""


GridRow = tuple[Task, Markup]


def write(site: Site, board: Board, output: Output, part: slice) -> None:
    for entry in list(board.entries.values())[part]:
        _write_entry(site, board, entry, output)


def write_moved(site: Site, board: Board, output: Output) -> None:
    """A corrected setting changes an entry's id, and links to the old one must keep working."""
    for former in sorted({id for entry in board.entries.values() for id in entry.former_ids}):
        heirs = [entry for entry in board.entries.values() if former in entry.former_ids]
        output.page(f"boards/{board.id}/entries/{former}.html", "moved.html", board=board, heirs=heirs)


def _write_entry(site: Site, board: Board, entry: Entry, output: Output) -> None:
    records = [run.curated.record for run in entry.runs]
    output.page(
        f"boards/{board.id}/entries/{entry.id}.html",
        "entry.html",
        board=board,
        entry=entry,
        flags=sum(run.metrics["flags"] for run in entry.runs),
        fallbacks=_fallbacks(site, board).get(entry.id),
        process=read_process(site, board).get(entry.id),
        grid=_grid(board, entry),
        means=_means(board, entry) if board.experiments and entry.counted else {},
        conditions=_tally(list(map(_conditions, records)), "not recorded"),
        labels=_tally([record.labels for record in records], "no label"),
        corrections=list({id(rule): rule for run in entry.runs for rule in run.curated.corrections}.values()),
        price_origins=sorted({origin for run in entry.counted if (origin := run.metrics["price_origin"])}),
    )


@lru_cache(1)
def _fallbacks(site: Site, board: Board) -> dict[str, Row]:
    """By entry: in how many episodes another model answered, and which."""
    rows = site.database.rows(_FALLBACKS.format(literal(board.id)))
    return {row["entry_id"]: row for row in rows}


def _conditions(record: Run) -> dict[str, str]:
    """The jobs of one run may have had several values of a condition."""
    maps = [part.conditions for part in record.parts] or [record.conditions]
    names = {name for own in maps for name in own}
    return {name: " and ".join(sorted({as_text(own[name]) for own in maps if name in own})) for name in names}


def _grid(board: Board, entry: Entry) -> dict[str, list[GridRow]]:
    """Tasks are grouped by what the counted runs made of them, and experiments by family."""
    titles = sorted({task.family for task in board.tasks}) if board.experiments else _GROUPS
    groups: dict[str, list[GridRow]] = {title: [] for title in titles}
    marks = zip(*(run.marks for run in entry.counted or entry.runs), strict=True)
    for task, own, row in zip(board.tasks, marks, squares(entry.runs, board), strict=True):
        solved = {mark.score == 1 for mark in own}
        by_result = _GROUPS[0 if len(solved) > 1 else 2 if True in solved else 1]
        groups[task.family if board.experiments else by_result].append((task, row))
    return {title: tasks for title, tasks in groups.items() if tasks}


def _means(board: Board, entry: Entry) -> dict[str, float]:
    runs = entry.counted
    return {t.name: sum(run.marks[n].score for run in runs) / len(runs) for n, t in enumerate(board.tasks)}


def _tally(maps: list[dict[str, Any]], absent: str) -> dict[str, list[tuple[str, int]]]:
    """For each name in any of the runs' maps: its values, and in how many runs each stands."""
    names = sorted({name for values in maps for name in values})
    return {
        name: Counter(as_text(values.get(name, absent)) for values in maps).most_common() for name in names
    }
