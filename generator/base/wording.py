"""How numbers and names are written, in pages and in the terminal.

`static/js/lib/format.js` writes numbers the same way, and a test holds it to that.
"""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import Any

from runner.records.settings import TITLES

UNKNOWN = "–"
NEARLY_ALL = 0.95
"""Below this coverage, a total is too much of an estimate to be tested."""

Metrics = Mapping[str, Any]


def fixed(value: float, digits: int) -> str:
    """Halves round up, as a reader expects."""
    text = f"{abs(value) + 1e-9 / 10**digits:,.{digits}f}"
    return f"−{text}" if value < 0 and text.strip("0.") else text


def thousands(number: int) -> str:
    return f"{number:,}"


def points(fraction: float | None) -> str:
    return UNKNOWN if fraction is None else fixed(fraction * 100, 1)


def signed(fraction: float) -> str:
    """Writes a difference in points, with its sign."""
    text = points(fraction)
    return f"+{text}" if fraction > 0 and text != "0.0" else text


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {fixed(p, 3 if p < 0.1 else 2)}"


def percent(fraction: float) -> str:
    """Writes a whole percentage, which is 0% or 100% only when it is exactly so."""
    return f"{fixed(min(max(fraction, 0.01), 0.99) * 100 if 0 < fraction < 1 else fraction * 100, 0)}%"


def dollars(amount: float | None) -> str:
    if amount is None:
        return UNKNOWN
    return "$" + fixed(amount, 0 if amount >= 10 else 2 if amount >= 0.1 or amount == 0 else 4)


def tokens(number: float | None) -> str:
    if number is None:
        return UNKNOWN
    for size, unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size * 99.95:
            return fixed(int(number / size + 0.5), 0) + unit
        if number >= size * 0.9995:
            return fixed(number / size, 1) + unit
    return fixed(number, 0)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if 0 < seconds < 0.9995:
        return f"{fixed(seconds * 1000, 0)} ms"
    if seconds < 60:
        return f"{fixed(seconds, 1 if seconds < 10 else 0)} s"
    return f"{fixed(seconds / 60, 1)} min" if seconds < 3600 else f"{fixed(seconds / 3600, 1)} h"


def number(value: float | None) -> str:
    return UNKNOWN if value is None else fixed(value, 4)


def rank(metrics: Metrics) -> str:
    low, high = metrics["rank_low"], metrics["rank_high"]
    return UNKNOWN if low is None else str(low) if low == high else f"{low}–{high}"


def interval(metrics: Metrics) -> str:
    return (
        UNKNOWN if metrics["ci_low"] is None else f"{points(metrics['ci_low'])}–{points(metrics['ci_high'])}"
    )


def moment(when: datetime | None) -> str:
    return UNKNOWN if when is None else f"{when:%Y-%m-%d %H:%M}"


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def setting_title(name: str) -> str:
    return TITLES.get(name, name)


def outcome(name: str) -> str:
    return name.replace("_", " ")


FORMATS: dict[str, Callable[[float | None], str]] = {
    "share": points,
    "number": number,
    "dollars": dollars,
    "tokens": tokens,
    "seconds": duration,
}
"""These write a value of each unit that a metric can have."""

_FILTERS = (
    thousands,
    points,
    signed,
    percent,
    dollars,
    tokens,
    duration,
    rank,
    interval,
    moment,
    day,
    setting_title,
    outcome,
)
FILTERS: dict[str, Callable[..., str]] = {function.__name__: function for function in _FILTERS}
"""Templates use these as filters."""
