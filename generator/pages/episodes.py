"""A board's episodes, read a group at a time so that memory does not grow with the site."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple
from urllib.parse import quote

from generator import wording
from generator.boards import Board, Run, Task
from generator.database import literal
from generator.site import Site

HAS_TRACE = "(trace IS NOT NULL OR verifier_output IS NOT NULL OR stages IS NOT NULL)"
"""SQL for whether the trace page has anything to show of an episode."""


class Cell(NamedTuple):
    """One square of a grid of episodes."""

    position: int
    """Of the run, among its entry's."""
    href: str
    """From the board's folder."""
    look: str
    words: str


def grouped(site: Site, board: Board, key: str, columns: str) -> Iterator[tuple[str, list[tuple[Any, ...]]]]:
    """The board's rows of the `episodes` view, by `key`. Each row is the key and then `columns`."""
    where = f"WHERE benchmark = {literal(board.id)}"
    sql = f"SELECT {key}, {columns} FROM episodes {where} ORDER BY {key}, run, task"
    for value, rows in groupby(site.database.stream(sql), itemgetter(0)):
        yield value, list(rows)


def trace_href(run_id: str, task: str) -> str:
    return f"trace.html?run={run_id}&task={quote(task)}"


def verdict(score: float | None) -> tuple[str, str]:
    """The class that draws a score, and the words for it."""
    if score is None:
        return "unscored", "unscored"
    if score in (0, 1):
        return ("pass", "passed") if score else ("fail", "failed")
    return f"part part{min(3, int(score * 4))}", f"{wording.points(score)}%"


def cell(run: Run, task: Task, episode: tuple[Any, ...] | None) -> Cell:
    """`episode` ends in its score, its outcome and `HAS_TRACE`; it is None where the run lacks the task."""
    row = f"runs/{run.id}.html#task-{task.slug}"
    if episode is None:
        return Cell(run.position, row, "missing", "missing")
    score, outcome, has_trace = episode[-3:]
    look, words = verdict(score)
    if outcome != "finished":
        look += " timeout" if outcome == "timeout" else " trouble"
        words += f", {wording.outcome(outcome)}"
    return Cell(run.position, trace_href(run.id, task.name) if has_trace else row, look, words)
