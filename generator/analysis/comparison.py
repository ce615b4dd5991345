"""Compares two entries task by task. `static/js/compare/facts.js` repeats `facts_of` for the browser."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from generator.analysis.boards import Board, Entry, Run, Task
from generator.analysis.verdict import POWER, verdict_on
from generator.base import paired
from runner.records.settings import as_text, listing_order

Scores = list[list[float]]
"""These are an entry's scores, by run and then by task."""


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
    """The gap is `a` less `b`."""
    facts: dict[str, float | None]
    verdict: dict[str, str]
    tasks: list[TaskGap]
    """These are the tasks on which the two differ, widest gap first."""

    @property
    def distinguishable(self) -> bool:
        return self.gap.p <= paired.LEVEL

    @property
    def cautions(self) -> list[str]:
        return [text for name, text in self.verdict.items() if name.endswith("_caution")]

    @property
    def settings(self) -> list[str]:
        """Returns the names of the settings that differ."""
        a, b = self.a.settings, self.b.settings
        names = sorted(a.keys() | b.keys(), key=listing_order)
        return [name for name in names if as_text(a.get(name, "")) != as_text(b.get(name, ""))]

    def telling_runs(self, row: TaskGap) -> tuple[Run, Run] | None:
        """Returns a traced run of each entry that shows the gap: the leader's best, and the other's worst."""
        at, sign = row.position, 1 if row.difference > 0 else -1
        a, b = ([run for run in entry.counted if run.marks[at].traced] for entry in (self.a, self.b))
        if not (a and b):
            return None
        return max(a, key=lambda r: sign * r.marks[at].score), min(b, key=lambda r: sign * r.marks[at].score)


def compare(board: Board, a: Entry, b: Entry) -> Comparison:
    """Both entries must have a counted run."""
    first, second = ([[mark.score for mark in run.marks] for run in entry.counted] for entry in (a, b))
    gap, facts = facts_of(first, second, [task.weight for task in board.tasks])
    facts["budgets"] = len({a.metrics["budget"], b.metrics["budget"]})
    rows = [
        TaskGap(position, task, x, y, round(x - y, 12))
        for position, (task, x, y) in enumerate(zip(board.tasks, _means(first), _means(second), strict=True))
    ]
    differing = sorted((row for row in rows if row.difference), key=lambda row: -abs(row.difference))
    return Comparison(a, b, gap, facts, verdict_on(facts), differing)


def facts_of(a: Scores, b: Scores, weights: list[float]) -> tuple[paired.Gap, dict[str, float | None]]:
    """Returns the gap, and the numbers that the rules of `verdict.yaml` read."""
    gap = paired.gap(paired.sample(_means(a), weights), paired.sample(_means(b), weights))
    low, high = gap.interval or (None, None)
    tasks, runs = _needed(gap, a, b, weights)
    return gap, gap._asdict() | {
        "low": low,
        "high": high,
        "fewest_runs": min(len(a), len(b)),
        "runs_needed": runs,
        "more_runs_a": runs and runs - len(a),
        "more_runs_b": runs and runs - len(b),
        "tasks_needed": tasks,
        "tasks_roughly": tasks and _roughly(tasks),
    }


def _needed(gap: paired.Gap, a: Scores, b: Scores, weights: list[float]) -> tuple[int | None, int | None]:
    """Returns how many tasks in all, or else how many runs of each entry, would show a gap of this size."""
    if gap.standard_error is None or gap.difference == 0:
        return None, None
    if gap.standard_error == 0:
        return paired.SIGN_TEST_TASKS, None
    variance, target = gap.standard_error**2, (gap.difference / POWER) ** 2
    noise_a, noise_b = _noise(a, weights), _noise(b, weights)
    room = target - max(0, variance - noise_a / len(a) - noise_b / len(b))
    tasks = max(gap.tasks + 1, _round_up(gap.tasks * variance / target))
    return tasks, _round_up((noise_a + noise_b) / room) if room > 1e-15 else None


def _means(runs: Scores) -> list[float]:
    return [sum(scores) / len(runs) for scores in zip(*runs, strict=True)]


def _noise(runs: Scores, weights: list[float]) -> float:
    """Returns the variance of one run's score between reruns, which is 0 with one run."""
    means = _means(runs)
    squares = ((w * (x - mean)) ** 2 for run in runs for x, mean, w in zip(run, means, weights, strict=True))
    return sum(squares) / max(1, len(runs) - 1)


def _round_up(value: float) -> int:
    return ceil(value * (1 - 1e-9))


def _roughly(number: int) -> int:
    """Rounds up to two significant figures."""
    unit: int = 10 ** max(0, len(str(number)) - 2)
    return -(-number // unit) * unit
