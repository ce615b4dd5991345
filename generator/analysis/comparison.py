"""Two entries, task by task. `static/js/compare/comparison.js` does the same, and tests hold them equal."""

from dataclasses import dataclass
from math import ceil
from typing import Literal, NamedTuple

from generator.analysis import paired
from generator.analysis.boards import Board, Entry, Run, Task
from generator.db.database import Database
from runner.records.settings import as_text, listing_order

_POWER = 2.8
"""A gap of this many standard errors is found four times in five by one test at 5%."""


class Advice(NamedTuple):
    """What would settle a gap of the observed size."""

    kind: Literal["settled", "no_gap", "second_run", "more_runs", "more_tasks"]
    runs: int | None = None
    """Of each entry, in all."""
    tasks: int | None = None
    """In all, at the present numbers of runs."""


class TaskGap(NamedTuple):
    position: int
    task: Task
    a: float
    b: float
    difference: float


@dataclass(frozen=True)
class Comparison:
    a: Entry
    b: Entry
    gap: paired.Gap
    """`a` less `b`."""
    interval: tuple[float, float] | None
    p: float
    advice: Advice
    tasks: list[TaskGap]
    """Those where the two differ, widest gap first."""

    @property
    def distinguishable(self) -> bool:
        return self.p <= paired.LEVEL

    @property
    def same_budget(self) -> bool:
        return bool(self.a.metrics["budget"] == self.b.metrics["budget"])

    @property
    def settings(self) -> list[str]:
        """The names of those that differ."""
        a, b = self.a.settings, self.b.settings
        return [
            name
            for name in sorted(a.keys() | b.keys(), key=listing_order)
            if as_text(a.get(name, "")) != as_text(b.get(name, ""))
        ]

    def telling_runs(self, row: TaskGap) -> tuple[Run, Run] | None:
        """A traced run of each entry that shows the gap: the leader's best, and the other's worst."""
        at, sign = row.position, 1 if row.difference > 0 else -1
        a, b = ([run for run in entry.counted if run.marks[at].traced] for entry in (self.a, self.b))
        if not (a and b):
            return None
        return max(a, key=lambda r: sign * r.marks[at].score), min(b, key=lambda r: sign * r.marks[at].score)


def default_pair(board: Board) -> tuple[Entry, Entry] | None:
    """The first entry, and the next."""
    return (board.ranked[0], board.ranked[1]) if len(board.ranked) > 1 else None


def compare(database: Database, board: Board, a: Entry, b: Entry) -> Comparison:
    """Both entries have a counted run."""
    weights = [task.weight for task in board.tasks]
    (means_a, noise_a), (means_b, noise_b) = _by_task(a, weights), _by_task(b, weights)
    gap = paired.gap(paired.sample(means_a, weights), paired.sample(means_b, weights))
    [p] = paired.p_values(database, [gap])
    rows = [
        TaskGap(position, task, x, y, round(x - y, 12))
        for position, (task, x, y) in enumerate(zip(board.tasks, means_a, means_b, strict=True))
    ]
    return Comparison(
        a,
        b,
        gap,
        gap.interval(paired.t_quantile(database, board.id)),
        p,
        _advice(gap, p, (noise_a, noise_b), (len(a.counted), len(b.counted))),
        sorted((row for row in rows if row.difference), key=lambda row: -abs(row.difference)),
    )


def _by_task(entry: Entry, weights: list[float]) -> tuple[list[float], float]:
    """Each task's mean, and the variance of one run's score between reruns (0 with one run)."""
    runs, means, noise = len(entry.counted), [], 0.0
    for weight, *marks in zip(weights, *(run.marks for run in entry.counted), strict=True):
        means.append(mean := sum(mark.score for mark in marks) / runs)
        noise += weight**2 * sum((mark.score - mean) ** 2 for mark in marks) / max(1, runs - 1)
    return means, noise


def _advice(gap: paired.Gap, p: float, noise: tuple[float, float], runs: tuple[int, int]) -> Advice:
    if p <= paired.LEVEL:
        return Advice("settled")
    if gap.standard_error is None:
        return Advice("more_tasks")
    if gap.difference == 0:
        return Advice("no_gap")
    if gap.standard_error == 0:
        return Advice("more_tasks", tasks=paired.SIGN_TEST_TASKS)
    variance, target = gap.standard_error**2, (gap.difference / _POWER) ** 2
    tasks = max(gap.tasks + 1, _round_up(gap.tasks * variance / target))
    if min(runs) < 2:
        return Advice("second_run", tasks=tasks)
    between_tasks = max(0, variance - noise[0] / runs[0] - noise[1] / runs[1])
    needed = _round_up(sum(noise) / (target - between_tasks)) if target > between_tasks + 1e-15 else 0
    # With very few tasks the formula can ask for runs that are already there.
    return Advice("more_runs", needed, tasks) if needed > min(runs) else Advice("more_tasks", tasks=tasks)


def _round_up(value: float) -> int:
    return ceil(value * (1 - 1e-9))
