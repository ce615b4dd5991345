"""What tokens cost. Rates serve spending caps and estimates, and never enter a record."""

from dataclasses import dataclass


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
