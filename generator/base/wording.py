"""How numbers and names are written, in pages and in the terminal.

`static/js/lib/format.js` and `sql/wording.sql` write numbers the same way, and tests hold them to it.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from runner.records.settings import TITLES

UNKNOWN = "–"
NEARLY_ALL = 0.95
"""Below this coverage, a total is marked as incomplete."""

Metrics = Mapping[str, Any]

_FORMATS = [f",.{digits}f" for digits in range(7)]
_NUDGES = [1e-9 / 10**digits for digits in range(7)]


def fixed(value: float, digits: int) -> str:
    """Halves round up, as a reader expects and as the browser's code does."""
    if value >= 0:
        return format(value + _NUDGES[digits], _FORMATS[digits])
    return f"−{text}" if (text := fixed(-value, digits)).strip("0.") else text


def points(fraction: float | None) -> str:
    return UNKNOWN if fraction is None else fixed(fraction * 100, 1)


def percent(fraction: float) -> str:
    """A whole percentage that is 0% or 100% only when it is exactly so."""
    return f"{fixed(min(max(fraction, 0.01), 0.99) * 100 if 0 < fraction < 1 else fraction * 100, 0)}%"


def dollars(amount: float | None) -> str:
    if amount is None:
        return UNKNOWN
    return "$" + fixed(amount, 0 if amount >= 10 else 2 if amount >= 0.1 or amount == 0 else 4)


def tokens(number: float | None) -> str:
    if number is None:
        return UNKNOWN
    if number < 999.5:
        return str(int(number + 0.5))
    scaled, unit = (number / 1e3, "k") if number < 999_500 else (number / 1e6, "M")
    if scaled >= 999.5:
        scaled, unit = number / 1e9, "B"
    return f"{scaled + 1e-10:.1f}{unit}" if scaled < 99.95 else f"{int(scaled + 0.5):,}{unit}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if 0 < seconds < 0.9995:
        return f"{fixed(seconds * 1000, 0)} ms"
    if seconds < 60:
        return f"{seconds + 1e-10:.1f} s" if seconds < 10 else f"{int(seconds + 0.5)} s"
    return f"{seconds / 60 + 1e-10:.1f} min" if seconds < 3600 else f"{fixed(seconds / 3600, 1)} h"


def incomplete(coverage: float) -> str:
    return "+" if 0 < coverage < NEARLY_ALL else ""


def cost(metrics: Metrics) -> str:
    estimate = "~" if metrics["cost_estimated"] else ""
    return estimate + dollars(metrics["cost_usd"]) + incomplete(metrics["cost_coverage"])


def rank(metrics: Metrics) -> str:
    low, high = metrics["rank_low"], metrics["rank_high"]
    return str(low) if low == high else f"{low}–{high}"


def interval(metrics: Metrics) -> str:
    return (
        UNKNOWN if metrics["ci_low"] is None else f"{points(metrics['ci_low'])}–{points(metrics['ci_high'])}"
    )


def moment(when: datetime | None) -> str:
    return UNKNOWN if when is None else f"{when:%Y-%m-%d %H:%M}"


def setting_title(name: str) -> str:
    return TITLES.get(name, name)


def outcome(name: str) -> str:
    return name.replace("_", " ")


FILTERS = (
    "points",
    "percent",
    "dollars",
    "tokens",
    "duration",
    "incomplete",
    "cost",
    "rank",
    "interval",
    "moment",
    "setting_title",
    "outcome",
)
"""The functions above that templates use as filters."""
