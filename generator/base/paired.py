"""Tests the gap between entries task by task, on the tasks that both played.

Ranks, comparisons, findings and studies all use it. `static/js/compare/facts.js` repeats it for a pair.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from generator.base.reruns import Reruns
from generator.base.samples import MOST_DF, Estimate, Sample, Spread, Tasks, Term, batches, estimate, stack
from generator.base.student import LEVEL, Numbers, t_quantile, t_tail

FEWEST_STEPS = 6
"""A sign test needs this many episodes or tasks, all going one way, to reach `LEVEL`."""

Pair = tuple[Sample, Sample]


class Drift(NamedTuple):
    variance: float
    """This is the variance between runs."""
    df: int = MOST_DF
    """These degrees of freedom say how well it is known."""


NO_DRIFT = Drift(0)


class Test(NamedTuple):
    standard_error: float
    p: float
    interval: tuple[float, float] | None
    """This 95% interval holds 0 unless the gap is significant. There is none where nothing varies."""

    @property
    def significant(self) -> bool:
        return self.p <= LEVEL


class Gap(NamedTuple):
    a: float
    b: float
    """These are the two means, on the tasks that both played."""
    difference: float
    tasks: int
    similar: Test
    """This asks whether the gap would hold on tasks like these."""
    rerun: Test
    """This asks whether it would hold on these very tasks, which is the lesser claim."""
    step: float


def gap(pairs: Sequence[Pair], tasks: Tasks, *, limit: float = 1, assumed_drift: float = 0) -> Gap:
    """Tests the first of a pair less the second. Intervals stop at ±`limit`.

    Several pairs are averaged within each task first, and a sample may be in more than one of them.
    """
    return gaps([pairs], tasks, [Drift(assumed_drift)], limit)[0]


def gaps(
    groups: Sequence[Sequence[Pair]], tasks: Tasks, assumed_drifts: Sequence[Drift], limit: float = 1
) -> list[Gap]:
    """Returns the `gap` of each group of pairs. Groups with as many samples are tested as one stack.

    Each group has a drift to assume if all its runs are single.
    """
    by_size: dict[int, list[int]] = defaultdict(list)
    for position, pairs in enumerate(groups):
        by_size[len({id(own) for pair in pairs for own in pair})].append(position)
    found: dict[int, Gap] = {}
    for batch in (batch for positions in by_size.values() for batch in batches(positions, tasks)):
        tested = _gaps([groups[n] for n in batch], tasks, np.array([assumed_drifts[n] for n in batch]), limit)
        found.update(zip(batch, tested, strict=True))
    return [found[position] for position in range(len(groups))]


def _gaps(groups: Sequence[Sequence[Pair]], tasks: Tasks, drifts: Numbers, limit: float) -> Iterator[Gap]:
    terms, seconds = zip(*(_terms(pairs, tasks) for pairs in groups), strict=True)
    columns = (zip(*column, strict=True) for column in zip(*terms, strict=True))
    found = estimate([(np.array(factors), stack(samples)) for factors, samples in columns], tasks, *drifts.T)

    def tests(spread: Spread, ps: Numbers) -> Iterator[Test]:
        columns = (column.tolist() for column in (spread.variance, ps, *_interval(found, spread, ps, limit)))
        for variance, p, low, high in zip(*columns, strict=True):
            yield Test(sqrt(variance), p, (low, high) if variance else None)

    both = map(tests, (found.similar, found.rerun), _p_values(found))
    for b, difference, count, step, similar, rerun in zip(
        seconds, found.mean.tolist(), found.tasks.tolist(), found.step.tolist(), *both, strict=True
    ):
        yield Gap(round(b + difference, 12), b, difference, count, similar, rerun, step)


def _terms(pairs: Sequence[Pair], tasks: Tasks) -> tuple[list[Term], float]:
    """Returns the terms of the pairs' mean gap, and the mean of their second samples."""
    masks = np.array([a.counts * b.counts for a, b in pairs]) > 0
    played = masks.sum(0)
    terms: dict[int, Term] = {}
    second = 0
    for (a, b), share in zip(pairs, masks / np.maximum(played, 1), strict=True):
        second += share * b.means
        for factor, own in ((share, a), (-share, b)):
            terms[id(own)] = terms[id(own)][0] + factor if id(own) in terms else factor, own
    weights = tasks.weights * (played > 0)
    total = weights.sum()
    return list(terms.values()), round(float(weights @ second / total), 12) if total else 0


def all_gaps(samples: Sequence[Sample], tasks: Tasks) -> Iterator[dict[str, Numbers]]:
    """Yields, for each sample but the last, the columns of its tests against each later one."""
    every = stack(samples)
    for position, own in enumerate(samples[:-1]):
        others = Sample(*(field[position + 1 :] for field in every))
        shared = 1.0 * ((own.counts > 0) & (others.counts > 0))
        found = estimate([(shared, own), (-shared, others)], tasks)
        similar, rerun = _p_values(found)
        low, high = np.where(found.similar.variance, _interval(found, found.similar, similar, 1), np.nan)
        yield {
            "difference": found.mean,
            "standard_error": np.where(found.tasks > 1, np.sqrt(found.similar.variance), np.nan),
            "ci_low": low,
            "ci_high": high,
            "p": similar,
            "rerun_error": np.sqrt(found.rerun.variance),
            "rerun_p": rerun,
        }


def rerun_p(found: Estimate | Reruns) -> Numbers:
    """Returns the p-value for a rerun, which is never below that of a sign test.

    A few episodes can happen to agree, and then show no spread. So a gap that k episodes make up is taken to
    be at least as likely as k tosses of a coin that all fall alike.
    """
    size = abs(found.mean)
    by_steps = 2 * 0.5 ** (size / np.maximum(found.step, 1e-12))
    return np.minimum(1, np.maximum(by_steps, _t_test(size, found.rerun, 0)))


def _p_values(found: Estimate) -> tuple[Numbers, Numbers]:
    """Returns those for similar tasks and for a rerun. Where all tasks agree, they get a sign test too."""
    rerun = rerun_p(found)
    similar = np.where(found.tasks > 1, _t_test(abs(found.mean), found.similar, 2 * 0.5**found.tasks), 1)
    return np.maximum(similar, rerun), rerun


def _interval(found: Estimate, spread: Spread, p: Numbers, limit: float) -> tuple[Numbers, Numbers]:
    dfs, positions = np.unique(spread.df, return_inverse=True)
    margin = np.array([t_quantile(df) for df in dfs.tolist()])[positions] * np.sqrt(spread.variance)
    low, high = np.maximum(-limit, found.mean - margin), np.minimum(limit, found.mean + margin)
    return np.where(p > LEVEL, np.minimum(low, 0), low), np.where(p > LEVEL, np.maximum(high, 0), high)


def _t_test(size: Numbers, spread: Spread, without_spread: Numbers) -> Numbers:
    error = np.sqrt(np.where(spread.variance, spread.variance, 1))
    return np.where(spread.variance, t_tail(size / error, spread.df), without_spread)
