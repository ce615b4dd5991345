"""The heat map of entries by tasks, and a page for each task: who solves it always, erratically or never."""

from collections import defaultdict
from dataclasses import dataclass

from markupsafe import Markup, escape

from generator.analysis.boards import Board, Task
from generator.analysis.marks import Mark
from generator.render.output import Output
from generator.render.squares import squares
from generator.site import Site

MOST_HEAT_CELLS = 250_000
_LEVELS = 4
"""Shades between never and always."""

Row = tuple[tuple[str, int, Markup, Markup], Markup]
"""An entry's id, colour, title and subtitle, and its squares for one task."""


@dataclass(frozen=True)
class TaskSummary:
    task: Task
    position: int
    means: list[float]
    """By ranked entry."""
    always: list[int]
    erratic: list[int]
    never: list[int]
    """Positions among the ranked entries."""
    timeouts: float

    @property
    def mean(self) -> float:
        return sum(self.means) / max(1, len(self.means))


def write(site: Site, board: Board, output: Output) -> None:
    by_task = [list(zip(*(run.marks for run in entry.counted), strict=True)) for entry in board.ranked]
    names = [(entry.id, entry.colour, escape(entry.title), escape(entry.subtitle)) for entry in board.ranked]
    grids = [squares(entry.counted, board) for entry in board.ranked]
    summaries = []
    for position, task in enumerate(board.tasks):
        marks = [of_entry[position] for of_entry in by_task]
        summaries.append(summary := _summarise(task, position, marks))
        rows = [(name, grid[position]) for name, grid in zip(names, grids, strict=True)]
        _write_task(board, summary, rows, output)
    summaries.sort(key=lambda summary: -round(summary.mean, 9))
    mapped = board.ranked[: max(1, MOST_HEAT_CELLS // max(1, len(summaries)))]
    heat = [
        (entry, _shapes([summary.means[row] for summary in summaries])) for row, entry in enumerate(mapped)
    ]
    output.page(f"boards/{board.id}/tasks.html", "tasks.html", board=board, summaries=summaries, heat=heat)


def _summarise(task: Task, position: int, marks: list[tuple[Mark, ...]]) -> TaskSummary:
    scores = [[mark.score for mark in of_entry] for of_entry in marks]
    always: list[int] = []
    erratic: list[int] = []
    never: list[int] = []
    for row, own in enumerate(scores):
        (always if min(own) == 1 else erratic if max(own) == 1 else never).append(row)
    timeouts = sum([mark.timed_out for of_entry in marks for mark in of_entry]) / max(1, sum(map(len, marks)))
    return TaskSummary(
        task, position, [sum(own) / len(own) for own in scores], always, erratic, never, timeouts
    )


def _write_task(board: Board, summary: TaskSummary, rows: list[Row], output: Output) -> None:
    erratic = sorted(summary.erratic, key=lambda row: -summary.means[row])
    groups = {
        "Always solve it": [rows[row] for row in summary.always],
        "Solve it erratically": [rows[row] for row in erratic],
        "Never solve it": [rows[row] for row in summary.never],
    }
    means = {}
    if board.experiments:
        means = {entry.id: mean for entry, mean in zip(board.ranked, summary.means, strict=True)}
        groups = _by_budget(board, summary, rows)
    path = f"boards/{board.id}/tasks/{summary.task.slug}.html"
    output.page(
        path, "task.html", board=board, summary=summary, task=summary.task, groups=groups, means=means
    )


def _by_budget(board: Board, summary: TaskSummary, rows: list[Row]) -> dict[str, list[Row]]:
    """The largest budget first, and the best entry first within it."""
    titles = [f"Budget {entry.metrics['budget']}" for entry in board.ranked]
    groups: dict[str, list[Row]] = {title: [] for title in reversed(titles)}
    for row in sorted(range(len(rows)), key=lambda row: -summary.means[row]):
        groups[titles[row]].append(rows[row])
    return groups


def _shapes(means: list[float]) -> list[tuple[int, str]]:
    """One SVG path for each shade in a row of the map, a unit square for each of its tasks."""
    paths = defaultdict(list)
    for column, mean in enumerate(means):
        if mean > 0:
            paths[_LEVELS + 1 if mean == 1 else 1 + int(mean * _LEVELS - 1e-9)].append(f"M{column} 0h1v1h-1z")
    return [(level, "".join(squares)) for level, squares in sorted(paths.items())]
