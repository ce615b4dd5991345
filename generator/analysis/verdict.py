"""A comparison in plain words, for its page and the terminal. `static/js/compare/verdict.js` matches it."""

from generator.analysis.comparison import Comparison
from generator.analysis.paired import FEW_TASKS
from generator.base.wording import fixed, points
from runner.base.problems import count


def signed(fraction: float) -> str:
    """In points."""
    text = points(fraction)
    return f"+{text}" if fraction > 0 and text != "0.0" else text


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {fixed(p, 3 if p < 0.1 else 2)}"


def headline(c: Comparison) -> str:
    if not c.distinguishable:
        return "Not distinguishable"
    return "A scores higher than B" if c.gap.difference > 0 else "B scores higher than A"


def explanation(c: Comparison) -> str:
    difference, tasks = c.gap.difference, count(c.gap.tasks, "task")
    lead = f"{'A' if difference > 0 else 'B'} leads by {points(abs(difference))} points on {tasks}."
    opening = lead if difference else f"A and B have the same Average on {tasks}."
    if c.gap.standard_error is None:
        return f"{opening} One task allows no test and no interval."
    if c.interval is None:
        if not difference:
            return f"{opening} They differ on no task, so there is no interval. Other tasks may part them."
        return f"{opening} Every task differs alike, so there is no interval and a sign test decides."
    low, high = c.interval
    if c.distinguishable:
        least, most = sorted((abs(low), abs(high)))
        return (
            f"{opening} On tasks like these, its lead is likely between {points(least)} and {points(most)}."
        )
    return (
        f"{opening} On tasks like these, the truth could be anything from B ahead by {points(-low)} "
        f"to A ahead by {points(high)}."
    )


def advice(c: Comparison) -> tuple[str, str]:
    """The short answer to what would settle it, and the reason."""
    kind, runs, tasks = c.advice
    if kind == "settled":
        return "No more runs are needed", "The gap is already wider than chance explains."
    if kind == "no_gap":
        return "There is no gap to settle", "More runs or tasks could reveal one, but nothing says how many."
    if tasks is None:
        return "Only more tasks would settle it", "Runs of one task say nothing about other tasks."
    enough = f"about {count(_roughly(tasks), 'task')} in place of {fixed(c.gap.tasks, 0)}"
    if kind == "second_run":
        return (
            "Run each at least twice first",
            f"One run cannot tell luck from real differences between tasks. Without more runs, "
            f"a gap of this size takes {enough}.",
        )
    if runs is None:
        return (
            "Only more tasks would settle it",
            f"No number of runs on these tasks would reliably confirm a gap of this size. It takes {enough}.",
        )
    more = ((side, runs - len(entry.counted)) for side, entry in (("A", c.a), ("B", c.b)))
    wanted = " and ".join(f"{count(n, 'more run')} of {side}" for side, n in more if n > 0)
    return (
        f"About {wanted}",
        f"If the gap is real and of this size, {count(runs, 'run')} of each would show it "
        f"four times in five. So would {enough}.",
    )


def _roughly(number: int) -> int:
    """Up to two significant figures."""
    unit: int = 10 ** max(0, len(str(number)) - 2)
    return -(-number // unit) * unit


def cautions(c: Comparison) -> list[str]:
    notes = []
    if not c.same_budget:
        notes.append(
            "These entries have different budgets, so they are not ranked together. "
            "The gap includes what the budget buys."
        )
    if 1 < c.gap.tasks < FEW_TASKS:
        notes.append(f"With fewer than {FEW_TASKS} tasks, the test and its interval are approximate.")
    return notes


def small_print(c: Comparison) -> str:
    test = f"This is one paired test, uncorrected ({p_value(c.p)}). " if c.gap.tasks > 1 else ""
    return f"{test}Ranks are corrected for all the pairs on the board, so they are more cautious."
