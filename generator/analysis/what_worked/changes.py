"""What each change of one setting did to score, cost and timeouts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from generator.analysis import paired
from generator.analysis.boards import Board, Entry
from generator.analysis.what_worked.factors import Factors
from generator.base.wording import NEARLY_ALL
from generator.db.database import Database, literal
from runner.records.settings import Value, as_text

_EFFORTS = ("false", "off", "none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(slots=True)
class Effect:
    """After less before."""

    before: float
    after: float
    gap: paired.Gap
    p: float = 1
    p_holm: float = 1
    """Corrected over all pairs of the same setting."""

    @property
    def clear(self) -> bool:
        return self.p_holm <= paired.LEVEL


@dataclass(slots=True, eq=False)
class Change:
    setting: str
    confound: str | None
    before: Entry
    after: Entry
    score: Effect
    timeouts: Effect
    """In one run."""
    cost: Effect | None
    """Of one run; None unless both entries know nearly all of theirs."""

    @property
    def size(self) -> float:
        return self.score.gap.difference

    @property
    def kind(self) -> tuple[str, ...]:
        """Changes of one kind can be held against each other: the same two values, or any step up."""
        old, new = (entry.settings.get(self.setting) for entry in (self.before, self.after))
        if _level(self.setting, new) is not None and (old is None or _level(self.setting, old) is not None):
            return self.setting, "set" if old is None else "raised"
        return self.setting, *(as_text("" if value is None else value) for value in (old, new))


class _Measures(NamedTuple):
    score: paired.Sample
    timeouts: paired.Sample
    costs: list[float | None] | None
    cost: paired.Sample | None
    """Where the cost of every task is known."""


def in_pairing_order(board: Board) -> list[Entry]:
    """Never by score, so that no result decides which pairs are tested."""
    return sorted(board.ranked, key=lambda entry: (-len(entry.counted), entry.id))


def find_changes(database: Database, board: Board, entries: list[Entry], factors: Factors) -> list[Change]:
    """`factors` holds the settings of `entries`."""
    pairs = [(entries[a], entries[b], names) for a, b, names in factors.pairs()]
    if not pairs:
        return []
    measures, changes = _read_measures(database, board), []
    for before, after, (setting, *confound) in _directed(pairs):
        old, new = measures[before.id], measures[after.id]
        score, timeouts = _effect(old.score, new.score), _effect(old.timeouts, new.timeouts)
        changes.append(
            Change(
                setting, confound[0] if confound else None, before, after, score, timeouts, _cost(old, new)
            )
        )
    families: dict[tuple[str, int], list[Effect]] = defaultdict(list)
    for change in changes:
        for measure, effect in enumerate((change.score, change.timeouts, change.cost)):
            if effect:
                families[change.setting, measure].append(effect)
    effects = [effect for family in families.values() for effect in family]
    for effect, p in zip(effects, paired.p_values(database, [e.gap for e in effects]), strict=True):
        effect.p = p
    for family in families.values():
        for effect, p in zip(family, paired.holm([e.p for e in family]), strict=True):
            effect.p_holm = p
    return sorted(changes, key=lambda c: (not c.score.clear, -abs(c.size), c.before.id, c.after.id))


_Pair = tuple[Entry, Entry, tuple[str, ...]]


def _directed(pairs: list[_Pair]) -> list[_Pair]:
    """From unset to set and from less to more. Two values with no order lead to the one that does better."""
    alike: dict[tuple[str, str, str], list[_Pair]] = defaultdict(list)
    for a, b, names in pairs:
        x, y = as_text(a.settings.get(names[0], "")), as_text(b.settings.get(names[0], ""))
        alike[names[0], min(x, y), max(x, y)].append((a, b, names) if x < y else (b, a, names))
    directed = []
    for (name, _, _), group in alike.items():
        old, new = (entry.settings.get(name) for entry in group[0][:2])
        low, high = _level(name, old), _level(name, new)
        if old is None or low is None or high is None:
            gain = sum(b.metrics["average"] - a.metrics["average"] for a, b, _ in group)
            forward = old is None or gain >= 0
        else:
            forward = low <= high
        directed += group if forward else [(b, a, names) for a, b, names in group]
    return directed


def _level(name: str, value: Value | None) -> tuple[float, ...] | None:
    """Where the value stands, if its setting has an order."""
    if value is None:
        return None
    if name == "reasoning_effort" and as_text(value) in _EFFORTS:
        return (_EFFORTS.index(as_text(value)),)
    if not isinstance(value, str):
        return (value,)
    if name.endswith("version") and (number := re.match(r"v?(\d+(\.\d+)*)", value)):
        return tuple(map(int, number[1].split(".")))
    return None


def _read_measures(database: Database, board: Board) -> dict[str, _Measures]:
    sql = f"""SELECT entry_id, list(task), list(mean), list(coalesce(timeouts, 0) / runs), list(cost)
        FROM task_scores LEFT JOIN (
            SELECT entry_id, task, count_if(outcome = 'timeout') AS timeouts, avg(cost_usd) AS cost
            FROM episodes
            WHERE run IN (SELECT run FROM runs WHERE counted AND benchmark = {literal(board.id)})
            GROUP BY entry_id, task
        ) USING (entry_id, task)
        WHERE benchmark = {literal(board.id)} GROUP BY entry_id"""
    weights, measures = [task.weight for task in board.tasks], {}
    for entry_id, *columns in database.stream(sql):
        by_task = sorted(zip(*columns, strict=True))  # By name, as the board's tasks are.
        _, scores, timeouts, costs = zip(*by_task, strict=True)
        priced = board.entries[entry_id].metrics["cost_coverage"] >= NEARLY_ALL
        measures[entry_id] = _Measures(
            paired.sample(scores, weights),
            _total(timeouts),
            list(costs) if priced else None,
            _total(costs) if priced and None not in costs else None,
        )
    return measures


def _total(values: Sequence[float]) -> paired.Sample:
    """A run's sum. Task weights are for scores: a bill is not weighted."""
    tasks = len(values)
    return paired.sample([value * tasks for value in values], [1 / tasks] * tasks)


def _effect(before: paired.Sample, after: paired.Sample) -> Effect:
    return Effect(before.mean, after.mean, paired.gap(after, before))


def _cost(old: _Measures, new: _Measures) -> Effect | None:
    if old.cost and new.cost:
        return _effect(old.cost, new.cost)
    if old.costs is None or new.costs is None:
        return None
    known = [(x, y) for x, y in zip(old.costs, new.costs, strict=True) if x is not None and y is not None]
    return _effect(_total([x for x, _ in known]), _total([y for _, y in known])) if known else None
