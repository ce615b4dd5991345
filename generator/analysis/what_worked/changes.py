"""Measures what each change of one setting did to score, cost and timeouts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from generator.analysis.boards import Board, Entry
from generator.analysis.what_worked.factors import Factors
from generator.base import paired
from generator.base.wording import NEARLY_ALL
from generator.db.database import Database, literal
from runner.records.settings import Value, as_text

_EFFORTS = ("false", "off", "none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass
class Effect:
    before: float
    after: float
    gap: paired.Gap
    """The gap is `after` less `before`."""
    p_holm: float = 1
    """This p-value is corrected over all pairs of the same setting."""

    @property
    def clear(self) -> bool:
        return self.p_holm <= paired.LEVEL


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
    def kind(self) -> tuple[str, ...]:
        """Changes of one kind can be held against each other: the same two values, or any step up."""
        old, new = (entry.settings.get(self.setting) for entry in (self.before, self.after))
        if _level(self.setting, new) is not None and (old is None or _level(self.setting, old) is not None):
            return self.setting, "set" if old is None else "raised"
        return self.setting, *(as_text("" if value is None else value) for value in (old, new))


class _Measures(NamedTuple):
    score: paired.Sample
    timeouts: paired.Sample
    costs: Sequence[float | None]
    """There is one cost a task, or none at all where too few are known."""


def in_pairing_order(board: Board) -> list[Entry]:
    """The order ignores scores, so that no result decides which pairs are tested."""
    return sorted(board.ranked, key=lambda entry: (-len(entry.counted), entry.id))


def find_changes(database: Database, board: Board, entries: list[Entry], factors: Factors) -> list[Change]:
    """`factors` holds the settings of `entries`."""
    pairs = [(entries[a], entries[b], names) for a, b, names in factors.pairs()]
    measures, changes = _read_measures(database, board), []
    families: dict[tuple[str, str], list[Effect]] = defaultdict(list)
    for before, after, (setting, *others) in _directed(pairs):
        old, new = measures[before.id], measures[after.id]
        score, timeouts = _effect(old.score, new.score), _effect(old.timeouts, new.timeouts)
        cost = _cost(old.costs, new.costs)
        changes.append(Change(setting, others[0] if others else None, before, after, score, timeouts, cost))
        for measure, effect in {"score": score, "timeouts": timeouts, "cost": cost}.items():
            if effect:
                families[setting, measure].append(effect)
    for family in families.values():
        for effect, p in zip(family, paired.holm([e.gap.p for e in family]).tolist(), strict=True):
            effect.p_holm = p
    return sorted(changes, key=lambda c: (not c.score.clear, -abs(c.size), c.before.id, c.after.id))


_Pair = tuple[Entry, Entry, tuple[str, ...]]


def _directed(pairs: list[_Pair]) -> list[_Pair]:
    """Turns each pair to lead from unset to set, from less to more, or else to the value that does better."""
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
        by_task = sorted(zip(*columns, strict=True))  # The board's tasks are sorted by name too.
        _, scores, timeouts, costs = zip(*by_task, strict=True)
        if board.entries[entry_id].metrics["cost_coverage"] < NEARLY_ALL:
            costs = ()
        measures[entry_id] = _Measures(paired.sample(scores, weights), _total(timeouts), costs)
    return measures


def _total(values: Sequence[float]) -> paired.Sample:
    """Returns a sample whose mean is one run's sum. Unlike a score, a bill takes no task weights."""
    tasks = len(values)
    return paired.sample([value * tasks for value in values], [1 / tasks] * tasks)


def _effect(before: paired.Sample, after: paired.Sample) -> Effect:
    return Effect(before.mean, after.mean, paired.gap(after, before))


def _cost(old: Sequence[float | None], new: Sequence[float | None]) -> Effect | None:
    known = [(x, y) for x, y in zip(old, new, strict=False) if x is not None and y is not None]
    return _effect(_total([x for x, _ in known]), _total([y for _, y in known])) if known else None
