"""What each run made of each task, in the few bytes that a grid of episodes needs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from generator.base import wording
from generator.db.database import Database, literal

HAS_TRACE = "(trace IS NOT NULL OR verifier_output IS NOT NULL OR stages IS NOT NULL)"
"""SQL for whether the trace page has anything to show of an episode."""


class Mark(NamedTuple):
    score: float
    """As it counts: 0 where there is none."""
    look: str
    """The classes that draw it."""
    words: str
    traced: bool = False
    timed_out: bool = False


MISSING = Mark(0, "missing", "missing")


@lru_cache(4096)
def mark(
    score: float | None, outcome: str = "finished", traced: bool = False, is_fraction: bool = False
) -> Mark:
    """`is_fraction` where 0 and 1 are ends of a scale, and not failing and passing."""
    if score is None:
        look = words = "unscored"
    elif score in (0, 1):
        look, words = ("pass", "passed") if score else ("fail", "failed")
        words = f"{wording.points(score)}%" if is_fraction else words
    else:
        look, words = f"part part{int(score * 4)}", f"{wording.points(score)}%"
    if outcome != "finished":
        look += " timeout" if outcome == "timeout" else " trouble"
        words += f", {wording.outcome(outcome)}"
    return Mark(score or 0, look, words, traced, outcome == "timeout")


def read_marks(
    database: Database, benchmark: str, runs: Sequence[int], tasks: Sequence[str], is_fraction: bool
) -> dict[int, list[Mark]]:
    """For each run's number, its marks in the order of `tasks`."""
    marks = {run: [MISSING] * len(tasks) for run in runs}
    positions = {task: position for position, task in enumerate(tasks)}
    # Most episodes of a task end in one of a few ways, so there are far fewer groups than episodes.
    sql = f"""SELECT task, score, outcome, {HAS_TRACE}, changed, list(run) FROM episodes
        WHERE benchmark = {literal(benchmark)} GROUP BY ALL"""
    for task, score, outcome, traced, changed, numbers in database.stream(sql):
        if (position := positions.get(task)) is not None:
            found = mark(score, outcome, traced, is_fraction)
            if changed:
                found = found._replace(score=0, look="unscored", words=f"{found.words} on another version")
            for run in numbers:
                marks[run][position] = found
    return marks
