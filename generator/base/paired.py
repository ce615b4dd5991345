"""This is the paired test over tasks, with Student's t and Holm's correction.

Ranks, comparisons, findings and studies all use it. `static/js/lib/statistics.js` repeats the arithmetic
that a reader's own choices need, and tests/generator/test_browser_kernel.py holds the two equal.
"""

from collections.abc import Sequence
from functools import cache
from math import dist, exp, lgamma, log, pi, sqrt
from typing import Any, NamedTuple

import numpy as np

Numbers = Any
"""This is one number, or an array of them."""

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
    tasks = len(a.deviations)
    difference, error, p = map(float, _test(a.mean - b.mean, dist(a.deviations, b.deviations), tasks))
    return Gap(difference, None if tasks < 2 else error, tasks, p)


def all_gaps(means: Numbers, deviations: Numbers) -> dict[str, Numbers]:
    """Tests every two samples as one family. `deviations` has a row a sample, and a column a task.

    Returns columns with a row for each pair, in which `a` and `b` are the positions of the two samples.
    """
    a, b = np.triu_indices(len(means), 1)
    distances = [np.linalg.norm(deviations[n + 1 :] - own, axis=1) for n, own in enumerate(deviations)]
    difference, error, p = _test(means[a] - means[b], np.concatenate(distances), deviations.shape[1])
    return {"a": a, "b": b, "difference": difference, "standard_error": error, "p": p, "p_holm": holm(p)}


def _test(difference: Numbers, distance: Numbers, tasks: int) -> tuple[Numbers, Numbers, Numbers]:
    """Returns the rounded difference, its standard error and its p-value."""
    difference = np.round(difference, 12)
    if tasks < 2:
        return difference, np.full_like(difference, np.nan), np.ones_like(difference)
    error = np.round(distance * sqrt(tasks / (tasks - 1)), 12)
    is_alike = error < 1e-10  # Rounding the means can leave this much where there is no spread.
    by_t = t_tail(difference / np.maximum(error, 1e-10), tasks - 1)
    by_sign = np.where(difference == 0, 1, 2 * 0.5**tasks)
    return difference, np.where(is_alike, 0, error), np.where(is_alike, by_sign, by_t)


def holm(ps: Numbers) -> Numbers:
    """Returns the p-values of one family of tests, in the same order, after Holm's correction."""
    order, corrected = np.argsort(ps), np.ones(len(ps))
    corrected[order] = np.maximum.accumulate(np.sort(ps) * np.arange(len(ps), 0, -1))
    return np.minimum(1, corrected)


def t_tail(t: Numbers, df: int) -> Numbers:
    """Returns the chance that Student's t lies beyond ±t (Abramowitz and Stegun, 26.7.3 and 26.7.4)."""
    t, odd, spread = abs(t), df % 2, df + t * t
    series, ratio = float(df > 1), df / spread
    for k in range(df - 2, 1, -2):
        series = 1 + series * ratio * (k - 1) / k
    if odd:
        return np.maximum(0, 1 - 2 / pi * (np.arctan(t / sqrt(df)) + t * sqrt(df) / spread * series))
    return np.maximum(0, 1 - t / np.sqrt(spread) * series)


@cache
def t_quantile(df: int) -> float:
    """Returns Student's 97.5% quantile, by Newton's method.

    The tail is convex, so from the normal quantile the steps climb to the answer without overshooting.
    """
    t, step = 1.959963984540054, 1.0
    while step > 1e-9:
        density = exp(lgamma((df + 1) / 2) - lgamma(df / 2) - (df + 1) / 2 * log(1 + t * t / df))
        step = (float(t_tail(t, df)) - 0.05) * sqrt(df * pi) / 2 / density
        t += step
    return t
