"""Measures how uncertain a mean over tasks is, for one entry or for a difference of entries.

There are two questions. On a *rerun* of these very tasks, a mean moves by the luck of each episode and by
drift, which is whatever moves all of a run's tasks together. On *similar* tasks it also moves with the
choice of tasks. bench/calibration.py checks the answers by simulation. `static/js/lib/samples.js` repeats
this file, and tests/generator/test_browser_kernel.py holds the two equal.
"""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple, TypeVar

import numpy as np

from generator.base.student import Numbers, t_quantile

FEW_TASKS = 30
"""A test on fewer tasks than this is approximate."""
FEWEST_FAMILIES = 3
"""Two families say too little of other families, so their tasks are taken one by one."""
MOST_DF = 200
"""Beyond this, Student's t hardly changes."""
FEWEST_DRIFT_DF = 2
"""With one, two runs that happen to differ would stretch an interval over the whole scale."""
NOTHING = 1e-20
"""Rounding can leave this much variance where there is none."""
_CELLS_AT_ONCE = 50_000

T = TypeVar("T")


class Tasks(NamedTuple):
    weights: Numbers
    clusters: Numbers
    """Tasks of one family have the same number here. The numbers start at 0 and leave none out."""

    @classmethod
    def of(cls, weights: Sequence[float], families: Sequence[str | None] = ()) -> "Tasks":
        """The weights must add up to 1. A task with no family stands alone."""
        numbers: dict[str | int, int] = {}
        clusters = [numbers.setdefault(name or n, len(numbers)) for n, name in enumerate(families)]
        return cls(
            np.array(weights), np.array(clusters if len(numbers) >= FEWEST_FAMILIES else range(len(weights)))
        )


class Sample(NamedTuple):
    """A sample sums up one entry's episodes. All but its last two fields have a value for each task."""

    counts: Numbers
    means: Numbers
    noise: Numbers
    """This is the variance of the task's mean between reruns, and 0 where one episode cannot show it."""
    ranges: Numbers
    runs: Numbers
    drift: Numbers
    """The runs' means have this much more in their sum of squares than the luck of episodes explains."""


class Spread(NamedTuple):
    variance: Numbers
    df: Numbers


class Estimate(NamedTuple):
    mean: Numbers
    tasks: Numbers
    similar: Spread
    rerun: Spread
    step: Numbers
    """One episode that went the other way would typically move the mean by this much."""
    luck: Numbers
    """This is the variance of a rerun without any drift."""


Interval = tuple[float, float]
Term = tuple[Numbers, Sample]
"""A term is a sample with a factor for each task, which is 0 where the task is left out."""


def sample(runs: Numbers, tasks: Tasks) -> Sample:
    """`runs` has a row a run and a column a task, with NaN or None where an episode was lost."""
    values = np.array(runs, dtype=float)
    played = ~np.isnan(values)
    counts = played.sum(0)
    means = np.where(played, values, 0).sum(0) / np.maximum(counts, 1)
    errors = np.where(played, values - means, 0)
    squares = (errors**2).sum(0)
    drift = ((errors @ tasks.weights) ** 2).sum() - squares @ tasks.weights**2
    noise = squares / np.maximum(counts * (counts - 1), 1)
    return Sample(counts, means, noise, np.ptp(errors, axis=0), max(1, played.any(1).sum()), drift)


def stack(samples: Sequence[Sample]) -> Sample:
    """Returns one sample whose fields have a row for each of these."""
    return Sample(*map(np.array, zip(*samples, strict=True)))


def batches(items: Sequence[T], tasks: Tasks) -> Iterator[Sequence[T]]:
    """Splits what would make too large a stack."""
    size = max(1, _CELLS_AT_ONCE // len(tasks.weights))
    return (items[start : start + size] for start in range(0, len(items), size))


def estimate(
    terms: Sequence[Term], tasks: Tasks, assumed_drift: Numbers = 0, assumed_df: Numbers = MOST_DF
) -> Estimate:
    """Estimates the weighted mean over tasks of a sum of terms.

    A term may be a stack of samples, which gives a stack of estimates. `assumed_drift` is the variance
    between runs to allow for where no entry has two, and `assumed_df` says how well that is known.
    """
    used = np.any([factor != 0 for factor, _ in terms], axis=0)
    count, weights = used.sum(-1), _shares(tasks.weights * used)
    values = sum(factor * own.means for factor, own in terms)
    mean = (weights * values).sum(-1)
    deviations = weights * (values - mean[..., None])

    # Where a task was played once, all of its distance from the mean has to be taken for luck.
    once = np.any([(factor != 0) & (own.counts < 2) for factor, own in terms], axis=0)
    by_distance = deviations**2 * (count / np.maximum(count - 1, 1))[..., None]
    by_repeats = weights**2 * sum(factor**2 * own.noise for factor, own in terms)
    luck = np.where(once, by_distance, by_repeats).sum(-1)
    repeats = sum((factor != 0) * (own.counts - 1) for factor, own in terms)
    luck_df = np.where(once, 1, repeats).sum(-1) - once.any(-1)

    exposure = sum((weights * factor).sum(-1) ** 2 / own.runs for factor, own in terms)
    drift_df = sum(own.runs - 1 for _, own in terms)
    drift = drift_of(sum(own.drift for _, own in terms), drift_df, exposure, assumed_drift, assumed_df)

    # This is the cluster-robust variance in its CR2 form. With equal weights and no families, it is s²/T.
    shares, sums = _by_cluster(weights, tasks), _by_cluster(deviations, tasks)
    between = (sums**2 / np.maximum(1 - shares, 1e-9)).sum(-1)
    between_df = 1 / np.maximum((shares**2).sum(-1), 1e-9) - 1

    sizes = [abs(values), *((factor != 0) * own.ranges for factor, own in terms)]
    typical = sum(((weights * size) ** 2).sum(-1) for size in sizes)
    typical /= np.maximum(sum((weights * size).sum(-1) for size in sizes), NOTHING)
    reach = np.max([abs(factor).max(-1) / own.runs for factor, own in terms], axis=0)
    similar = with_drift(Spread(np.maximum(between, luck), between_df), drift)
    similar = similar._replace(variance=similar.variance * (count > 1))
    rerun = with_drift(Spread(luck, luck_df), drift)
    return Estimate(np.round(mean, 12), count, similar, rerun, typical * reach, luck)


def drift_of(
    squares: Numbers, df: Numbers, exposure: Numbers, assumed: Numbers = 0, assumed_df: Numbers = MOST_DF
) -> Spread:
    """Returns the variance that drift adds to a mean, of the sum of its samples' `drift`."""
    variance = exposure * np.where(df, np.maximum(0, squares) / np.maximum(df, 1), assumed)
    return Spread(variance, np.where(df, np.maximum(df, FEWEST_DRIFT_DF), assumed_df))


def interval(own: Sample, tasks: Tasks, is_share: bool = True) -> Interval | None:
    """Returns the 95% interval of a mean score on similar tasks.

    For a share of successes it is Wilson's, on an effective size. For any other metric it is Student's.
    """
    return next(intervals([own], tasks, is_share))


def intervals(samples: Sequence[Sample], tasks: Tasks, is_share: bool = True) -> Iterator[Interval | None]:
    """Yields the `interval` of each sample."""
    for batch in batches(samples, tasks):
        every = stack(batch)
        found = estimate([(1.0 * (every.counts > 0), every)], tasks)
        columns = (column.tolist() for column in (found.tasks, found.mean, *found.similar))
        for own, count, m, variance, df in zip(batch, *columns, strict=True):
            if count < 2:
                yield None
            elif not is_share:
                half = t_quantile(df) * sqrt(variance)
                yield (round(max(0, m - half), 12), round(min(1, m + half), 12)) if half else None
            elif m in (0, 1):
                yield _wilson(m, len(set(tasks.clusters[own.counts > 0])), df, count)
            else:
                yield _wilson(m, m * (1 - m) / variance if variance else own.counts.sum(), df, count)


def _wilson(m: float, n: float, df: int, tasks: int) -> Interval:
    t = t_quantile(df)
    half = t * sqrt(m * (1 - m) / n + t * t / (4 * n * n))
    low, high = ((m + t * t / (2 * n) + side) / (1 + t * t / n) for side in (-half, half))
    unseen = unseen_share(tasks)
    return round(max(0, min(low, m - unseen * m)), 12), round(min(1, max(high, m + unseen * (1 - m))), 12)


def unseen_share(tasks: int) -> float:
    """A few tasks can miss a kind of task that is unlike them all. Returns the share to allow for it."""
    return min(1, t_quantile(tasks - 1) / tasks) if 1 < tasks < FEW_TASKS else 0


def _shares(weights: Numbers) -> Numbers:
    return weights / np.maximum(weights.sum(-1, keepdims=True), NOTHING)


def _by_cluster(values: Numbers, tasks: Tasks) -> Numbers:
    if tasks.clusters[-1] == len(tasks.clusters) - 1:
        return values
    order = np.argsort(tasks.clusters, kind="stable")
    starts = np.flatnonzero(np.diff(tasks.clusters[order], prepend=-1))
    return np.add.reduceat(values[..., order], starts, axis=-1)


def with_drift(own: Spread, drift: Spread) -> Spread:
    """Drift is seen in only a few runs, so the more it matters, the fewer degrees of freedom are left."""
    variance = own.variance + drift.variance
    variance = np.where(variance < NOTHING, 0, variance)
    share = np.where(variance, drift.variance / np.maximum(variance, NOTHING), 0)
    df = 1 / ((1 - share) / np.maximum(own.df, 1) + share / drift.df)
    return Spread(variance, np.clip(np.floor(df + 1e-6), 1, MOST_DF).astype(int))
