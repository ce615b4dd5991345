"""This is the paired test over tasks, with Student's t and Holm's correction.

Ranks, comparisons, findings and studies all use it. `static/js/lib/statistics.js` repeats the arithmetic
that a reader's own choices need, and tests/generator/test_browser_kernel.py holds the two equal.
"""

from collections.abc import Sequence
from functools import cache
from math import atan, dist, exp, lgamma, log, pi, sqrt
from typing import NamedTuple

LEVEL = 0.05
"""A gap is significant when its p-value is at most this."""
FEW_TASKS = 30
"""A test on fewer tasks than this is approximate."""
SIGN_TEST_TASKS = 6
"""A sign test needs this many tasks to reach `LEVEL`."""


class Sample(NamedTuple):
    """A sample is the weighted mean of one value a task, and each task's weighted distance from it."""

    mean: float
    deviations: tuple[float, ...]


class Gap(NamedTuple):
    difference: float
    standard_error: float | None
    """It is unknown with one task, and 0 where every task differs alike."""
    tasks: int
    p: float

    @property
    def interval(self) -> tuple[float, float] | None:
        """Returns the 95% interval of the difference, where the tasks have a spread."""
        if not self.standard_error:
            return None
        margin = t_quantile(self.tasks - 1) * self.standard_error
        return self.difference - margin, self.difference + margin


def sample(values: Sequence[float], weights: Sequence[float]) -> Sample:
    """The weights must add up to 1. The mean is rounded as in SQL, so that equal scores tie."""
    mean = round(sum(v * w for v, w in zip(values, weights, strict=True)), 12)
    return Sample(mean, tuple(w * (v - mean) for v, w in zip(values, weights, strict=True)))


def gap(a: Sample, b: Sample) -> Gap:
    """Tests `a` less `b` with a paired t-test, or with a sign test where every task differs alike."""
    tasks, difference = len(a.deviations), round(a.mean - b.mean, 12)
    if tasks < 2:
        return Gap(difference, None, tasks, 1.0)
    error = round(dist(a.deviations, b.deviations) * sqrt(tasks / (tasks - 1)), 12)
    if error < 1e-10:  # Rounding the means can leave this much where there is no spread.
        return Gap(difference, 0, tasks, 2 * 0.5**tasks if difference else 1.0)
    return Gap(difference, error, tasks, t_tail(difference / error, tasks - 1))


def holm(ps: Sequence[float]) -> list[float]:
    """Returns the p-values of one family of tests, in the same order, after Holm's correction."""
    corrected, highest = [1.0] * len(ps), 0.0
    for smaller, position in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        highest = max(highest, ps[position] * (len(ps) - smaller))
        corrected[position] = min(1.0, highest)
    return corrected


def t_tail(t: float, df: int) -> float:
    """Returns the chance that Student's t lies beyond ±t (Abramowitz and Stegun, 26.7.3 and 26.7.4)."""
    t, odd, spread = abs(t), df % 2, df + t * t
    series, ratio = float(df > 1), df / spread
    for k in range(df - 2, 1, -2):
        series = 1 + series * ratio * (k - 1) / k
    if odd:
        return max(0.0, 1 - 2 / pi * (atan(t / sqrt(df)) + t * sqrt(df) / spread * series))
    return max(0.0, 1 - t / sqrt(spread) * series)


@cache
def t_quantile(df: int) -> float:
    """Returns Student's 97.5% quantile, by Newton's method.

    The tail is convex, so from the normal quantile the steps climb to the answer without overshooting.
    """
    t, step = 1.959963984540054, 1.0
    while step > 1e-9:
        density = exp(lgamma((df + 1) / 2) - lgamma(df / 2) - (df + 1) / 2 * log(1 + t * t / df))
        step = (t_tail(t, df) - 0.05) * sqrt(df * pi) / 2 / density
        t += step
    return t
