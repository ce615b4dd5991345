"""Finds the tasks that deserve a look, and the smallest gap that a benchmark can detect.

The methods page explains each rule, under "Benchmark health".
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from math import ceil
from statistics import fmean, median, median_low
from typing import NamedTuple

from generator.analysis.boards import Board, Entry, Task
from generator.base import paired
from generator.base.samples import sample
from generator.base.scales import Scale
from generator.base.student import POWER
from generator.base.wording import percent, points
from generator.db.connection import literal
from generator.db.database import Database
from runner.base.problems import count

FEWEST_EPISODES = 3
"""Fewer than this say nothing of a task."""
MOST_BEST = 20
"""The best entries are the top third, up to this many."""
_FAILING = 1 / 3
"""The best entries fail a task when they score at most this share of what they score on an average one."""
_MARGIN = 0.05
"""A part score this near to 0 or to 1 is as good as it."""
_OFTEN = 1 / 3
"""Flips, timeouts and lost episodes are worth a look from this share up."""
_TITLES_FOR_METRICS = {
    "best-fail": "Hard for the best",
    "nobody": "Nobody does well",
    "everybody": "All alike",
    "flips": "Swings between runs",
}

_EPISODES = """
WITH judged AS (
    SELECT e.entry_id, task, e.score, outcome, is_lost(e.score, outcome, e.changed) AS lost
    FROM episodes e JOIN runs r USING (run)
    WHERE e.benchmark = {benchmark} AND counted AND NOT e.changed
)
SELECT task, entry_id, list_sort(list(coalesce(score, 0)) FILTER (NOT lost)),
    count_if(outcome = 'timeout'), count_if(lost AND outcome <> 'cancelled')
FROM judged GROUP BY ALL ORDER BY task, entry_id
"""


class Reason(NamedTuple):
    key: str
    """This names it in a page's address, as in `?look=flips`."""
    words: str
    """These are empty where another of the task's reasons says it all."""


@dataclass
class TaskHealth:
    task: Task
    scores: dict[Entry, list[float]] = field(default_factory=dict)
    """These are each entry's scores from the lowest up, without those of lost episodes."""
    timeouts: int = 0
    lost: int = 0
    among_best: float | None = None
    reasons: list[Reason] = field(default_factory=list)

    @cached_property
    def all_scores(self) -> list[float]:
        return [score for own in self.scores.values() for score in own]

    def mean_of(self, entries: Iterable[Entry]) -> float | None:
        means = [fmean(self.scores[entry]) for entry in entries if entry in self.scores]
        return round(fmean(means), 9) if means else None


class Resolution(NamedTuple):
    """Holds the smallest gaps between two near entries that are found four times in five."""

    these_tasks: float | None
    similar_tasks: float | None
    runs: int
    """A typical entry has this many."""


class Health:
    """Says what the counted runs of a board show of its tasks."""

    def __init__(self, database: Database, board: Board) -> None:
        self._board = board
        self.tasks = _read_tasks(database, board)
        leaders = _leaders(board)
        self.best = leaders[: min(MOST_BEST, ceil(len(leaders) / 3))]
        self._rest = leaders[len(self.best) :]
        for own in self.tasks:
            own.among_best = own.mean_of(self.best)
        self._usual = fmean([own.among_best for own in self.tasks if own.among_best is not None] or [0])
        solved = sum(1 in own.all_scores for own in self.tasks)
        self._expects_passes = board.kind.has_passes and solved > len(self.tasks) / 2
        for own in self.tasks:
            own.reasons = [*self._of_scores(own), *_flips(own, board.scale), *_of_outcomes(own)]

    @property
    def titles(self) -> dict[str, str]:
        """Returns the title of each reason, by its key."""
        passes = self._board.kind.has_passes
        return {
            "best-fail": "The best fail it",
            "nobody": "Nobody solves it" if passes else "Nobody scores",
            "everybody": "Everybody solves it" if passes else "Everybody tops it",
            "flips": "Flips between runs",
            "timeouts": "Times out",
            "lost": "Often lost",
        } | ({} if self._board.scale.is_score else _TITLES_FOR_METRICS)

    @property
    def flagged(self) -> list[TaskHealth]:
        """Lists the tasks that deserve a look. Those that the best entries do worst on come first."""
        return sorted((own for own in self.tasks if own.reasons), key=lambda own: own.among_best or 0)

    @property
    def tally(self) -> Counter[str]:
        """Counts the tasks that have each reason, by its key."""
        return Counter(reason.key for own in self.tasks for reason in own.reasons)

    @property
    def can_tell(self) -> bool:
        return any(len(own.all_scores) + own.lost >= FEWEST_EPISODES for own in self.tasks)

    def _of_scores(self, own: TaskHealth) -> Iterator[Reason]:
        if len(own.all_scores) < FEWEST_EPISODES:
            return
        lowest, highest = min(own.all_scores), max(own.all_scores)
        episodes = count(len(own.all_scores), "episode")
        if not (scale := self._board.scale).is_score:
            # The far end of a metric's scale may be one wild value, so nearness to the best end says nothing.
            if words := self._failure_of_the_best(own):
                yield Reason("best-fail", words)
            if highest <= _MARGIN and scale.text(highest) != scale.text(self._usual):
                yield Reason("nobody", f"None of {episodes} did better than {scale.text(highest)}.")
            elif lowest == highest:
                yield Reason(
                    "everybody", f"All {episodes} had {scale.text(lowest)}, so it tells no entries apart."
                )
            return
        # Where most tasks never get full marks, to lack them is nothing special.
        is_unsolved = highest <= _MARGIN or (highest < 1 and self._expects_passes)
        if words := self._failure_of_the_best(own):
            yield Reason("best-fail", words if highest else "")
        if is_unsolved:
            limit = f"more than {percent(highest)}" if highest else "anything"
            yield Reason("nobody", f"None of {episodes} scored {limit}.")
        if lowest >= 1 - _MARGIN:
            least = "100%" if lowest == 1 else f"{points(lowest)}% or more"
            yield Reason("everybody", f"All {episodes} scored {least}, so it tells no entries apart.")

    def _failure_of_the_best(self, own: TaskHealth) -> str | None:
        best, rest = own.among_best, own.mean_of(self._rest)
        if best is None or rest is None or not self._usual:
            return None
        scale = self._board.scale
        # Where lower is better, it is the distance from the best value that must grow threefold.
        if (1 - best) * _FAILING <= 1 - self._usual if scale.sign < 0 else best > _FAILING * self._usual:
            return None
        if not scale.is_score:
            who = "The best entry has" if len(self.best) == 1 else "The best entries have"
            words = f"{who} {scale.text(best)} here, against {scale.text(self._usual)} on all tasks."
            return (
                f"{words} The others do better, with {scale.text(rest)}." if rest > best + _MARGIN else words
            )
        who = "The best entry scores" if len(self.best) == 1 else "The best entries score"
        words = f"{who} {percent(best)} here, against {percent(self._usual)} on all tasks."
        return f"{words} The others do better, with {percent(rest)}." if rest > best + _MARGIN else words


def resolution(board: Board) -> Resolution:
    """Takes the median over neighbours in the ranking, which are the pairs that are hard to tell apart."""
    samples = [sample(entry.scores, board.weighing) for entry in _leaders(board)]
    neighbours = [[pair] for pair in pairwise(samples)]
    gaps = paired.gaps(neighbours, board.weighing, [paired.NO_DRIFT] * len(neighbours))

    def smallest(tests: Iterable[paired.Test]) -> float | None:
        errors = [test.standard_error for test in tests if test.standard_error]
        return POWER * median(errors) if errors else None

    runs = median_low([len(entry.counted) for entry in _leaders(board)] or [0])
    return Resolution(smallest(gap.rerun for gap in gaps), smallest(gap.similar for gap in gaps), runs)


def _leaders(board: Board) -> list[Entry]:
    return [entry for entry in board.leaders if not entry.is_reported]


def _read_tasks(database: Database, board: Board) -> list[TaskHealth]:
    tasks = {task.name: TaskHealth(task) for task in board.tasks}
    rows = database.stream(_EPISODES.format(benchmark=literal(board.id)))
    for task, entry_id, scores, timeouts, lost in rows:
        if own := tasks.get(task):
            own.timeouts += timeouts
            own.lost += lost
            if scores:
                own.scores[board.entries[entry_id]] = scores
    return list(tasks.values())


def _flips(own: TaskHealth, scale: Scale) -> Iterator[Reason]:
    repeated = [scores for scores in own.scores.values() if len(scores) > 1]
    if sum(map(len, repeated)) < FEWEST_EPISODES:
        return
    swing = fmean(map(_swing, repeated))
    if swing < _OFTEN - 1e-9:
        return
    if scale.is_share and set(own.all_scores) <= {0, 1}:
        yield Reason("flips", f"Two runs of the same entry disagree {percent(swing)} of the time.")
    else:
        yield Reason("flips", f"Two runs of the same entry differ by {scale.margin(swing)} on average.")


def _swing(scores: list[float]) -> float:
    """Returns the mean distance between two of these sorted scores, which does not grow with their number."""
    size = len(scores)
    return sum((2 * place - size + 1) * score for place, score in enumerate(scores)) / (size * (size - 1) / 2)


def _of_outcomes(own: TaskHealth) -> Iterator[Reason]:
    played = len(own.all_scores)
    for key, times, total, what in (
        ("timeouts", own.timeouts, played, "ran out of time"),
        ("lost", own.lost, played + own.lost, "got no grade, through no fault of the agent"),
    ):
        # Once is an accident.
        if times > 1 and total >= FEWEST_EPISODES and times / total >= _OFTEN:
            yield Reason(key, f"{times:,} of {total:,} episodes {what}.")
