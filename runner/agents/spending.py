"""A meter counts what an episode's requests use and cost, as they are made."""

import threading
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from runner.failures import EpisodeEnded, OverBudget
from runner.models.base import Usage
from runner.records.price_list import PriceList
from runner.records.schema import Attempt, Requests

Prices = PriceList | None

TIER_STARTS = (32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000, 524_288)
"""Some provider's rates change above each of these sizes, so a record keeps requests apart by them."""
_TOKENS = ("input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens")


def spend(attempt: Attempt, prices: Prices) -> float:
    """Returns the reported cost, or else an estimate, or 0 where neither is known."""
    if attempt.cost_usd is not None or prices is None:
        return attempt.cost_usd or 0
    groups = attempt.requests or [_group(attempt, None, attempt.started_at or datetime.now(UTC), 0)]
    return sum(prices.cost(group) or 0 for group in groups)


def _group(used: Usage | Attempt, helper_model: str | None, at: datetime, longest: int) -> Requests:
    tokens = {name: getattr(used, name) for name in _TOKENS}
    return Requests(helper_model=helper_model, at=at, longest_input=longest, **tokens)


@dataclass
class Meter:
    prices: Prices = None
    max_cost_usd: float | None = None
    on_spend: Callable[[float], bool] | None = None
    """This is told the dollars of each request, and says whether the job can afford another."""
    usage: Usage = field(default_factory=Usage)
    """This includes what helper models used."""
    spent: float = 0
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)

    def __post_init__(self) -> None:
        self._groups: dict[tuple[str | None, datetime, int], tuple[Usage, int]] = {}
        self._lock = threading.Lock()
        self._is_over_budget = False

    def charge(self, usage: Usage, helper_model: str | None = None, *, is_retry: bool = False) -> None:
        """Counts one request. One that was made again costs money, but is no part of the episode's usage."""
        now, size = self.clock(), usage.input_tokens or 0
        dollars = usage.cost_usd
        if dollars is None and self.prices:
            dollars = self.prices.cost(_group(usage, helper_model, now, size))
        with self._lock:
            self.spent += dollars or 0
            if not is_retry:
                self.usage += usage
                # Off-peak rates begin and end on the hour or the half hour.
                half_hour = now.replace(minute=now.minute // 30 * 30, second=0, microsecond=0)
                key = helper_model, half_hour, bisect_left(TIER_STARTS, size)
                used, longest = self._groups.get(key, (Usage(), 0))
                self._groups[key] = used + usage, max(longest, size)
        if self.on_spend and dollars and not self.on_spend(dollars):
            self._is_over_budget = True

    def check(self) -> None:
        """Ends the episode if it has reached its cap on cost, or the job has."""
        if self.max_cost_usd is not None and self.spent >= self.max_cost_usd:
            raise EpisodeEnded("limit", "CostLimit", f"It spent its ${self.max_cost_usd:g}.")
        if self._is_over_budget:
            raise OverBudget

    def facts(self) -> dict[str, Any]:
        """Returns the keys of the episode's record that say what it used."""
        with self._lock:
            groups = [
                _group(used, helper_model, at, longest).model_dump()
                for (helper_model, at, _), (used, longest) in self._groups.items()
                if used.input_tokens or used.output_tokens
            ]
            return asdict(self.usage) | {"requests": groups or None}
