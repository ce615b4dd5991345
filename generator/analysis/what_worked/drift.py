"""Says how much drift each pair must allow for. Drift is whatever moves all of a run's tasks together.

Only repeated runs can show it. Where they are lacking, a gap has to stand out from what drift might be.
Pairs are of one *kind* if they change the same settings in the same way, so no entry is in two of them.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import sqrt

import numpy as np

from generator.base.paired import NO_DRIFT, Drift, Pair
from generator.base.samples import FEWEST_DRIFT_DF, Sample, Tasks, sample

_ENOUGH_REPEATS = 4
"""A board with this many runs beyond each entry's first can speak for the entries that have only one."""
_OF_A_SCORE = 0.02
"""Otherwise a score is taken to drift at least this much, as on WolfBench. So is the share of timeouts."""
_OF_A_BILL = 0.05
"""A bill is taken to move by at least this share between runs."""

Kinds = Sequence[Hashable]


def of_scores(pairs: Sequence[Pair], kinds: Kinds, board: Sequence[Sample], tasks: Tasks) -> list[Drift]:
    usual = _usual(board)
    of_singles = _of_single_runs(pairs, kinds, board, tasks, _OF_A_SCORE)
    return [own if _has_single_run(pair) else usual for own, pair in zip(of_singles, pairs, strict=True)]


def of_timeouts(pairs: Sequence[Pair], kinds: Kinds, board: Sequence[Sample], tasks: Tasks) -> list[Drift]:
    """Timeouts drift far more in some entries than in others, so the board only speaks for single runs."""
    of_singles = _of_single_runs(pairs, kinds, board, tasks, _OF_A_SCORE * len(tasks.weights))
    return [own if _has_single_run(pair) else NO_DRIFT for own, pair in zip(of_singles, pairs, strict=True)]


def of_costs(pairs: Sequence[Pair], kinds: Kinds, tasks: Tasks) -> list[Drift]:
    """Bills differ too much in size for a board to speak for them, so drift is a share of each pair's."""
    bills = [float(a.means.mean() + b.means.mean()) / 2 or 1 for a, b in pairs]
    shares = [
        (a._replace(means=a.means / bill), b._replace(means=b.means / bill))
        for (a, b), bill in zip(pairs, bills, strict=True)
    ]
    return [
        Drift(own.variance * bill**2, own.df) if _has_single_run(pair) else Drift((_OF_A_BILL * bill) ** 2)
        for own, pair, bill in zip(_possible(shares, kinds, tasks, _OF_A_BILL**2), pairs, bills, strict=True)
    ]


def has_enough_repeats(runs: Sequence[int]) -> bool:
    """`runs` has each entry's number of runs."""
    return sum(runs) - len(runs) >= _ENOUGH_REPEATS


def _has_single_run(pair: Pair) -> bool:
    return any(own.runs == 1 for own in pair)


def _usual(board: Sequence[Sample]) -> Drift:
    """Returns the variance between runs over all entries, raised by two of its standard errors."""
    if not (repeats := sum(own.runs - 1 for own in board)):
        return NO_DRIFT
    return Drift(float(max(0, sum(own.drift for own in board)) / repeats * (1 + 2 * sqrt(2 / repeats))))


def _of_single_runs(
    pairs: Sequence[Pair], kinds: Kinds, board: Sequence[Sample], tasks: Tasks, least: float
) -> list[Drift]:
    """`least` is the standard deviation to assume where the board cannot show one."""
    usual = _usual(board)
    if has_enough_repeats([own.runs for own in board]):
        return [usual] * len(pairs)
    return _possible(pairs, kinds, tasks, max(least**2, usual.variance))


def _possible(pairs: Sequence[Pair], kinds: Kinds, tasks: Tasks, guess: float) -> list[Drift]:
    """Whatever parts the gaps of one kind may be drift, so they stand in for repeated runs.

    Where they agree, the guess at the variance holds. It is trusted no more than they are, or three runs.
    """
    by_kind = defaultdict(list)
    for kind, pair in zip(kinds, pairs, strict=True):
        by_kind[kind].append(pair)
    found = {}
    for kind, alike in by_kind.items():
        df = len(alike) - 1
        seen = _squares(alike, tasks) / df if df else 0
        found[kind] = Drift(seen, df) if seen > guess else Drift(guess, max(df, FEWEST_DRIFT_DF))
    return [found[kind] for kind in kinds]


def _squares(alike: Sequence[Pair], tasks: Tasks) -> float:
    """Returns the sum of squares between the gaps that luck does not explain, for one side of a gap."""
    gaps = [np.where(a.counts * b.counts, a.means - b.means, np.nan) for a, b in alike]
    return float(sample(gaps, tasks).drift) / 2
