"""What tokens cost. Rates serve spending caps and estimates, and never enter a record."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Rates:
    """US dollars for a million tokens."""

    input: float
    cached_input: float
    cache_write: float
    output: float
    origin: str = ""
    override: bool = False
    """They replace a cost that was reported, when a site is built."""


def list_price(rates: Any, read: Any, cached: Any, cache_writes: Any, written: Any) -> Any:
    """Returns the dollars for some tokens. `read` includes the cache.

    It is plain arithmetic, so the database applies it to columns as the runner does to numbers.
    """
    plain = read - cached - cache_writes
    inputs = plain * rates.input + cached * rates.cached_input + cache_writes * rates.cache_write
    return (inputs + written * rates.output) / 1e6
