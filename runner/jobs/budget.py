"""A budget counts what a job spends, and keeps it under the plan's cap.

An episode starts only if it is likely to fit beside those that are under way, so that little is wasted. After
each reply it goes on only if another as dear would fit. So the cap is passed only by what one reply of each
episode costs beyond its dearest so far. Harbor reports an episode's cost at its end, so there it is passed by
what episodes cost beyond the forecast.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from runner.jobs.ledger import Ledger

_MARGIN = 8
"""After n episodes, the next may cost 1 + `_MARGIN` / n times as much as the dearest of them."""
_ROUNDING = 1e-6


@dataclass
class _UnderWay:
    entry_id: str
    reserved: float
    spent: float = 0
    dearest_reply: float = 0

    @property
    def to_come(self) -> float:
        return max(self.reserved - self.spent, self.dearest_reply)


class Budget:
    """Episodes call `charge` from their own threads. A ticket names one try at a task, as in the ledger."""

    def __init__(self, cap: float | None, ledger: Ledger, entry_ids: Iterable[str]) -> None:
        self.cap, self._ledger, self._entry_ids = cap, ledger, set(entry_ids)
        self._saved = 0.0
        self._costs: dict[str, list[float]] = defaultdict(list)
        self._under_way: dict[str, _UnderWay] = {}
        self._lock = threading.RLock()

    @property
    def spent(self) -> float:
        with self._lock:
            unsaved = self._ledger.unsaved()
            return self._saved + sum(unsaved[entry_id] for entry_id in self._entry_ids & unsaved.keys())

    def count(self, entry_id: str, dollars: float, *, is_whole: bool, ticket: str | None = None) -> None:
        """Counts a saved episode. Only one that was played whole says what the next may cost."""
        with self._lock:
            self._saved += dollars
            if is_whole:
                self._costs[entry_id].append(dollars)
            if ticket:
                self._ledger.settle(entry_id, ticket)

    def open(self, entry_id: str) -> str | None:
        """Returns the ticket for a new episode, or None if it might not fit."""
        with self._lock:
            reserved = self._reservation(entry_id) if self.cap else 0
            if reserved is None:
                return None
            self._under_way[ticket := self._ledger.open_ticket()] = _UnderWay(entry_id, reserved)
            return ticket

    def close(self, ticket: str) -> None:
        with self._lock:
            del self._under_way[ticket]

    def charge(self, entry_id: str, ticket: str, dollars: float) -> bool:
        """Counts one reply, and says whether the episode may ask for another."""
        with self._lock:
            self._ledger.charge(entry_id, ticket, dollars)
            if not (own := self._under_way.get(ticket)):  # A worker that was given up for lost still plays.
                return False
            own.spent, own.dearest_reply = own.spent + dollars, max(own.dearest_reply, dollars)
            if self._fits(sum(each.dearest_reply for each in self._under_way.values())):
                return True
            own.dearest_reply = 0  # It asks no more, which leaves room for the others.
            return False

    def _fits(self, dollars: float) -> bool:
        return not self.cap or self.spent + dollars <= self.cap + _ROUNDING

    def _reservation(self, entry_id: str) -> float | None:
        """An entry's first episode is taken to cost what other entries' did. The job's first plays alone."""
        own = self._costs[entry_id]
        like = own or [cost for costs in self._costs.values() for cost in costs if cost]
        reserved = max(like) * (1 + _MARGIN / max(1, len(own))) if like else float("inf")
        if not self._under_way:
            # With no whole episode to go by, one that was cut off shows the least that the next will cost.
            expected = fmean(like) if like else max(self._ledger.dearest_unsaved(entry_id), 2 * _ROUNDING)
            return reserved if self._fits(expected) else None
        others = self._under_way.values()
        if not own and any(each.entry_id == entry_id for each in others):
            return None
        return reserved if self._fits(reserved + sum(each.to_come for each in others)) else None
