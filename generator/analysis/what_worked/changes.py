"""Measures what a change of one setting did: in each pair of entries, and pooled over its clean pairs."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf

from generator.analysis.boards import Entry
from generator.analysis.what_worked import drift
from generator.analysis.what_worked.effects import Effect, effects_of
from generator.analysis.what_worked.factors import Factors
from generator.analysis.what_worked.measures import Measures, unweighted
from generator.base.samples import Tasks
from runner.records.settings import Value, as_text

_EFFORTS = ("false", "off", "none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(eq=False)
class Change:
    setting: str
    confound: str | None
    before: Entry
    after: Entry
    score: Effect
    timeouts: Effect
    """Timeouts and cost are those of one run."""
    cost: Effect | None
    """It is None unless both entries know nearly all of their costs."""

    @property
    def size(self) -> float:
        return self.score.gap.difference

    @property
    def values(self) -> tuple[str, str]:
        return _text(self.before, self.setting), _text(self.after, self.setting)

    @property
    def kind(self) -> tuple[str, ...]:
        """Changes of one kind can be pooled: they have the same two values, or are all steps up."""
        return (
            (self.setting,) if _rises(self.setting, self.before, self.after) else (self.setting, *self.values)
        )

    @property
    def broad_kind(self) -> tuple[str, ...]:
        """To look for a change of sign, giving an ordered setting any value is one kind too."""
        ordered = level_of(self.setting, self.after.settings.get(self.setting)) is not None
        return (self.setting, "set") if ordered and self.setting not in self.before.settings else self.kind


@dataclass(eq=False)
class Pool:
    """A pool is the average of two or more clean pairs of one kind."""

    setting: str
    changes: list[Change]
    score: Effect

    @property
    def size(self) -> float:
        return self.score.gap.difference


def find_changes(
    entries: list[Entry], factors: Factors, measures: Mapping[str, Measures], tasks: Tasks
) -> list[Change]:
    """`factors` holds the settings of `entries`. No effect is clear until it has been corrected."""
    pairs = _directed([(entries[a], entries[b], names) for a, b, names in factors.pairs()], measures, tasks)
    measured = [(measures[after.id], measures[before.id]) for before, after, _ in pairs]
    kinds, evenly = [_kind(pair) for pair in pairs], unweighted(tasks)
    scored = [(new.score, old.score) for new, old in measured]
    drifts = drift.of_scores(scored, kinds, [own.score for own in measures.values()], tasks)
    scores = effects_of([[pair] for pair in scored], tasks, drifts)
    timed = [(new.timeouts, old.timeouts) for new, old in measured]
    drifts = drift.of_timeouts(timed, kinds, [own.timeouts for own in measures.values()], evenly)
    timeouts = effects_of([[pair] for pair in timed], evenly, drifts, inf)
    priced = {n: (new.cost, old.cost) for n, (new, old) in enumerate(measured) if new.cost and old.cost}
    drifts = drift.of_costs(list(priced.values()), [kinds[n] for n in priced], evenly)
    costs = dict(
        zip(priced, effects_of([[pair] for pair in priced.values()], evenly, drifts, inf), strict=True)
    )
    return [
        Change(setting, others[0] if others else None, before, after, scores[n], timeouts[n], costs.get(n))
        for n, (before, after, (setting, *others)) in enumerate(pairs)
        if scores[n].gap.tasks
    ]


def find_pools(changes: list[Change], measures: Mapping[str, Measures], tasks: Tasks) -> list[Pool]:
    by_kind: dict[tuple[str, ...], list[Change]] = defaultdict(list)
    for change in changes:
        if not change.confound:
            by_kind[change.kind].append(change)
    pooled = [alike for alike in by_kind.values() if len(alike) > 1]
    groups = [[(measures[c.after.id].score, measures[c.before.id].score) for c in alike] for alike in pooled]
    drifts = [max(change.score.drift for change in alike) for alike in pooled]
    scores = effects_of(groups, tasks, drifts)
    return [
        Pool(alike[0].setting, sorted(alike, key=lambda c: -c.size), score)
        for alike, score in zip(pooled, scores, strict=True)
    ]


_Pair = tuple[Entry, Entry, tuple[str, ...]]


def _kind(pair: _Pair) -> tuple[str, ...]:
    before, after, names = pair
    return tuple(text for name in names for text in (name, _text(before, name), _text(after, name)))


def _directed(pairs: list[_Pair], measures: Mapping[str, Measures], tasks: Tasks) -> list[_Pair]:
    """Turns each pair to lead from unset to set, from less to more, or else to the value that does better.

    All pairs with the same two values turn together, and tests are two-sided, so turning changes no p-value.
    Turning each pair by its own result would pool luck into an effect.
    """
    alike: dict[tuple[str, str, str], list[_Pair]] = defaultdict(list)
    for a, b, names in pairs:
        x, y = _text(a, names[0]), _text(b, names[0])
        alike[names[0], min(x, y), max(x, y)].append((a, b, names) if x < y else (b, a, names))

    def gain(a: Entry, b: Entry) -> float:
        old, new = measures[a.id].score, measures[b.id].score
        return float(tasks.weights @ ((new.means - old.means) * (old.counts * new.counts > 0)))

    directed = []
    for (name, _, _), group in alike.items():
        first, second, _ = group[0]
        if name not in first.settings or _rises(name, first, second):
            forward = True
        elif _rises(name, second, first):
            forward = False
        else:
            clean = [pair for pair in group if len(pair[2]) == 1]
            forward = sum(gain(a, b) for a, b, _ in clean or group) >= 0
        directed += group if forward else [(b, a, names) for a, b, names in group]
    return directed


def _text(entry: Entry, name: str) -> str:
    return as_text(entry.settings.get(name, ""))


def _rises(name: str, before: Entry, after: Entry) -> bool:
    low, high = (level_of(name, entry.settings.get(name)) for entry in (before, after))
    return low is not None and high is not None and low < high


def level_of(name: str, value: Value | None) -> tuple[float, ...] | None:
    """Returns where the value stands, if its setting has an order."""
    if value is None:
        return None
    if name == "reasoning_effort" and as_text(value) in _EFFORTS:
        return (_EFFORTS.index(as_text(value)),)
    if not isinstance(value, str):
        return (value,)
    if name.endswith("version") and (number := re.match(r"v?(\d+(\.\d+)*)", value)):
        return tuple(map(int, number[1].split(".")))
    return None
