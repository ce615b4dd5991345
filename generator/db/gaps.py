"""Tests every two entries that are ranked together. The views `pairs` and `entries` read the results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

from generator.base import paired


def all_gaps(averages: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Yields the rows of `stored.gaps` from those of `averages`. Each ranking is corrected as a whole."""
    rankings: dict[int, dict[int, paired.Sample]] = defaultdict(dict)
    for row in sorted(averages, key=lambda row: (-row["average"], row["number"])):
        rankings[row["field"]][row["number"]] = paired.Sample(row["average"], tuple(row["deviations"]))
    for samples in rankings.values():
        pairs = list(combinations(samples, 2))
        gaps = [paired.gap(samples[a], samples[b]) for a, b in pairs]
        for (a, b), gap, p in zip(pairs, gaps, paired.holm([gap.p for gap in gaps]), strict=True):
            yield {"a": a, "b": b, **gap._asdict(), "p_holm": p, "significant": p <= paired.LEVEL}
