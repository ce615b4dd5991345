"""The paired test of `sql/gaps.sql`, for any two entries and any measure that has a value a task."""

from collections.abc import Sequence
from math import dist, exp, lgamma, log, pi, sqrt
from operator import mul
from typing import NamedTuple

from generator.db.database import Database, literal

LEVEL = 0.05
FEW_TASKS = 30
"""Below this many, a test is approximate."""
SIGN_TEST_TASKS = 6
"""The fewest with which a sign test can reach 5%."""


class Sample(NamedTuple):
    """One entry's values, prepared once so that each of its pairs costs next to nothing."""

    mean: float
    deviations: tuple[float, ...]


class Gap(NamedTuple):
    difference: float
    standard_error: float | None
    """Unknown with one task, and 0 where every task differs alike."""
    tasks: int

    def interval(self, t: float | None) -> tuple[float, float] | None:
        if t is None or not self.standard_error:
            return None
        return self.difference - t * self.standard_error, self.difference + t * self.standard_error


def sample(values: Sequence[float], weights: Sequence[float]) -> Sample:
    """`weights` add up to 1."""
    mean = round(sum(map(mul, values, weights)), 12)
    return Sample(mean, tuple([w * (v - mean) for v, w in zip(values, weights, strict=True)]))


def gap(a: Sample, b: Sample) -> Gap:
    """`a` less `b`."""
    tasks, difference = len(a.deviations), round(a.mean - b.mean, 12)
    if tasks < 2:
        return Gap(difference, None, tasks)
    spread = dist(a.deviations, b.deviations) * sqrt(tasks / (tasks - 1))
    return Gap(difference, 0 if spread < 1e-10 else spread, tasks)


def p_values(database: Database, gaps: Sequence[Gap]) -> list[float]:
    """All in one query, because Student's distribution is defined in SQL."""
    found = [1.0] * len(gaps)
    asked: dict[int, str] = {}
    for position, (difference, error, tasks) in enumerate(gaps):
        if difference and error:
            asked[position] = f"{difference / error!r} {tasks - 1}"
        elif difference and error == 0:
            found[position] = 2 * 0.5**tasks  # Every task differs alike: a sign test.
    if asked:
        sql = f"""SELECT t_tail(t, df) FROM (
            SELECT split_part(test, ' ', 1)::DOUBLE AS t, split_part(test, ' ', 2)::BIGINT AS df
            FROM (SELECT unnest(string_split({literal(",".join(asked.values()))}, ',')) AS test))"""
        for position, (p,) in zip(asked, database.stream(sql), strict=True):
            found[position] = p
    return found


def t_quantile(database: Database, benchmark: str) -> float | None:
    """Student's 97.5% quantile for the benchmark's number of tasks; None for one task."""
    rows = database.rows(f"SELECT t FROM averages WHERE benchmark = {literal(benchmark)} LIMIT 1")
    return rows[0]["t"] if rows else None


def t_quantile_for(database: Database, tasks: int) -> float | None:
    """The same for any number of tasks, by Newton's method as in `sql/averages.sql`."""
    if (df := tasks - 1) < 1:
        return None
    t, move = 1.959963984540054, 1.0
    while move > 1e-9:
        [tail] = p_values(database, [Gap(t, 1, tasks)])
        density = exp(lgamma((df + 1) / 2) - lgamma(df / 2) - (df + 1) / 2 * log(1 + t * t / df))
        t += (move := (tail - LEVEL) * sqrt(df * pi) / 2 / density)
    return t


def holm(ps: Sequence[float]) -> list[float]:
    corrected, highest = [1.0] * len(ps), 0.0
    for smaller, position in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        highest = max(highest, ps[position] * (len(ps) - smaller))
        corrected[position] = min(1, highest)
    return corrected
