"""Writes the heat map of entries by tasks, and a page for each task."""

from collections import defaultdict
from dataclasses import dataclass, field

from generator.analysis.boards import Board, Entry, Task
from generator.render.output import Output
from generator.site import Site

MOST_HEAT_CELLS = 250_000
_LEVELS = 4
"""The map has this many shades between never and always."""


@dataclass
class TaskSummary:
    """Says what the ranked entries made of one task."""

    task: Task
    means: dict[Entry, float] = field(default_factory=dict)
    always: list[Entry] = field(default_factory=list)
    erratic: list[Entry] = field(default_factory=list)
    never: list[Entry] = field(default_factory=list)
    timeouts: float = 0

    @property
    def mean(self) -> float:
        return sum(self.means.values()) / max(1, len(self.means))


def write(site: Site, board: Board, output: Output) -> None:
    summaries = sorted((_summarise(board, task) for task in board.tasks), key=lambda own: -round(own.mean, 9))
    mapped = board.ranked[: max(1, MOST_HEAT_CELLS // max(1, len(summaries)))]
    heat = [(entry, _shades([summary.means[entry] for summary in summaries])) for entry in mapped]
    output.page(f"boards/{board.id}/tasks.html", "tasks.html", board=board, summaries=summaries, heat=heat)


def write_each(site: Site, board: Board, output: Output) -> None:
    for task in board.tasks:
        summary = _summarise(board, task)
        path = f"boards/{board.id}/tasks/{task.slug}.html"
        output.page(
            path, "task.html", board=board, summary=summary, task=task, groups=_groups(board, summary)
        )


def _summarise(board: Board, task: Task) -> TaskSummary:
    summary, timed_out = TaskSummary(task), list[bool]()
    for entry in board.ranked:
        marks = [run.marks[task.position] for run in entry.counted]
        scores = [mark.score for mark in marks]
        summary.means[entry] = sum(scores) / len(scores)
        (
            summary.always if min(scores) == 1 else summary.erratic if max(scores) == 1 else summary.never
        ).append(entry)
        timed_out += (mark.timed_out for mark in marks)
    summary.timeouts = sum(timed_out) / max(1, len(timed_out))
    return summary


def _groups(board: Board, summary: TaskSummary) -> dict[str, list[Entry]]:
    """Groups the entries by how often they pass, or else by budget with the largest first."""

    def best_first(entries: list[Entry]) -> list[Entry]:
        return sorted(entries, key=lambda entry: -summary.means[entry])

    if board.kind.has_passes:
        return {
            "Always solve it": summary.always,
            "Solve it erratically": best_first(summary.erratic),
            "Never solve it": summary.never,
        }
    groups = defaultdict(list)
    for entry in board.ranked:
        groups[f"Budget {entry.metrics['budget']}"].append(entry)
    return {title: best_first(entries) for title, entries in reversed(groups.items())}


def _shades(means: list[float]) -> list[tuple[int, list[int]]]:
    """Lists the columns that have each shade in one row of the map."""
    columns = defaultdict(list)
    for column, mean in enumerate(means):
        if mean > 0:
            columns[_LEVELS + 1 if mean == 1 else 1 + int(mean * _LEVELS - 1e-9)].append(column)
    return sorted(columns.items())
