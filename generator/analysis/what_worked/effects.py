"""Tests one effect, allowing for the drift between runs that the whole board shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from generator.base import paired
from generator.base.samples import Tasks
from generator.base.student import LEVEL


@dataclass(slots=True)
class Effect:
    gap: paired.Gap
    """The gap is the value after the change less the value before it, just as Compare has it."""
    drift: paired.Drift
    """The p-values allow for at least this much."""
    p_alone: float
    p: float = 1
    """This p-value is corrected over the whole page."""

    @property
    def before(self) -> float:
        return self.gap.b

    @property
    def after(self) -> float:
        return self.gap.a

    @property
    def clear(self) -> bool:
        return self.p <= LEVEL


def effects_of(
    groups: Sequence[Sequence[paired.Pair]], tasks: Tasks, drifts: Sequence[paired.Drift], limit: float = 1
) -> list[Effect]:
    """Returns the effect of each group of pairs, allowing for at least the variance that `drifts` gives it.

    A pair is a sample after the change and one before it. Among many pairs, some have runs that happen to
    agree, and those would give most of the false findings.
    """
    gaps = paired.gaps(groups, tasks, [paired.NO_DRIFT] * len(groups), limit)
    effects = [Effect(gap, drift, gap.similar.p) for gap, drift in zip(gaps, drifts, strict=True)]
    doubted = [
        (effect, raised)
        for effect, pairs in zip(effects, groups, strict=True)
        if effect.p_alone <= LEVEL and (raised := _raised(pairs, effect.drift.variance))
    ]
    cautious = paired.gaps([pairs for _, pairs in doubted], tasks, [effect.drift for effect, _ in doubted])
    for (effect, _), gap in zip(doubted, cautious, strict=True):
        effect.p_alone = max(effect.p_alone, gap.similar.p)
    return effects


def _raised(pairs: Sequence[paired.Pair], drift: float) -> list[paired.Pair] | None:
    """Returns the pairs with that much drift, unless they show more."""
    samples = {id(own): own for pair in pairs for own in pair}
    repeats = sum(own.runs - 1 for own in samples.values())
    if sum(own.drift for own in samples.values()) > drift * repeats > 0:
        return None
    raised = {key: own._replace(drift=drift * (own.runs - 1)) for key, own in samples.items()}
    return [(raised[id(a)], raised[id(b)]) for a, b in pairs]
