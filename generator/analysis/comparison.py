"""Compares two entries task by task. `static/js/compare/facts.js` repeats `facts_of` for the browser."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from generator.analysis.boards import Board, Entry, Run, Task
from generator.analysis.verdict import verdict_on
from generator.base import paired
from generator.base.samples import Tasks, sample
from generator.base.student import POWER
from runner.records.settings import as_text, listing_order

Scores = list[list[float | None]]
"""These are an entry's scores, by run and then by task, with None for a lost episode."""
Facts = dict[str, float | None]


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
    facts: Facts
    verdict: dict[str, str]
    tasks: list[TaskGap]
    """These are the tasks on which the two differ, widest gap first."""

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
        a, b = (
            [run for run in entry.counted if run.marks[at].traced and not run.marks[at].lost]
            for entry in (self.a, self.b)
        )
        if not (a and b):
            return None
        return max(a, key=lambda r: sign * r.marks[at].score), min(b, key=lambda r: sign * r.marks[at].score)


def compare(board: Board, a: Entry, b: Entry) -> Comparison:
    """Both entries must have a counted run."""
    costs = a.metrics["cost_usd"], b.metrics["cost_usd"]
    gap, facts = facts_of(a.scores, b.scores, board.weighing, costs)
    facts["budgets"] = len({a.metrics["budget"], b.metrics["budget"]})
    first, second = (sample(entry.scores, board.weighing) for entry in (a, b))
    means = zip(board.tasks, first.means.tolist(), second.means.tolist(), strict=True)
    rows = [TaskGap(n, task, x, y, round(x - y, 12)) for n, (task, x, y) in enumerate(means)]
    differing = [
        row for row in rows if row.difference and first.counts[row.position] * second.counts[row.position]
    ]
    return Comparison(
        a,
        b,
        gap,
        facts,
        verdict_on(facts, board.scale),
        sorted(differing, key=lambda row: -abs(row.difference)),
    )


def facts_of(a: Scores, b: Scores, tasks: Tasks, costs: Sequence[float | None]) -> tuple[paired.Gap, Facts]:
    """Returns the gap, and the numbers that the rules of `verdict.yaml` read. A cost is for one run."""
    gap = paired.gap([(sample(a, tasks), sample(b, tasks))], tasks)
    low, high = gap.similar.interval or (None, None)
    rerun_low, rerun_high = gap.rerun.interval or (None, None)
    runs, all_tasks = _runs_needed(gap, len(a), len(b)), _tasks_needed(gap)
    families = len(set(tasks.clusters))
    more = [max(0, (runs or 0) - len(own)) for own in (a, b)]
    bills = [None if cost is None else n * cost for n, cost in zip(more, costs, strict=True) if n]
    return gap, {
        "difference": gap.difference,
        "tasks": gap.tasks,
        "p": gap.similar.p,
        "low": low,
        "high": high,
        "rerun_p": gap.rerun.p,
        "rerun_low": rerun_low,
        "rerun_high": rerun_high,
        "standard_error": gap.similar.standard_error if gap.tasks > 1 else None,
        "families": families if families < len(tasks.weights) else None,
        "lost": sum(run.count(None) for run in (*a, *b)),
        "fewest_runs": min(len(a), len(b)),
        "most_runs": max(len(a), len(b)),
        "runs_needed": runs,
        "more_runs_a": more[0],
        "more_runs_b": more[1],
        "cost_needed": None if None in bills or not bills else sum(filter(None, bills)),
        "tasks_needed": all_tasks,
        "tasks_roughly": all_tasks and _roughly(all_tasks),
    }


def _runs_needed(gap: paired.Gap, a: int, b: int) -> int | None:
    """Returns how many runs of each entry, in all, would show a gap of this size on these very tasks."""
    if gap.rerun.significant or not gap.difference:
        return None
    of_one_run = gap.rerun.standard_error**2 * 2 / (1 / a + 1 / b)
    for_steps = paired.FEWEST_STEPS * gap.step * min(a, b) / abs(gap.difference)
    return _round_up(max(of_one_run * (POWER / gap.difference) ** 2, for_steps, min(a, b) + 1))


def _tasks_needed(gap: paired.Gap) -> int | None:
    """Returns how many tasks in all would show a gap of this size on tasks like these."""
    if gap.similar.significant or not gap.difference or gap.tasks < 2:
        return None
    for_spread = gap.tasks * (POWER * gap.similar.standard_error / gap.difference) ** 2
    return _round_up(max(for_spread, paired.FEWEST_STEPS, gap.tasks + 1))


def _round_up(value: float) -> int:
    return ceil(value * (1 - 1e-9))


def _roughly(number: int) -> int:
    """Rounds up to two significant figures."""
    unit: int = 10 ** max(0, len(str(number)) - 2)
    return -(-number // unit) * unit
