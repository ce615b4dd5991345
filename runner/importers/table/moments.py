"""Dates and times as people and spreadsheets spell them. One without a zone is in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from runner.base.tables import Table

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_TIME = re.compile(
    r"[\s,t]+(?:at )?(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?\s*([-+]\d\d(?::?\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_DAY, _MONTH, _YEAR = r"(?P<d>\d\d?)(st|nd|rd|th)?", r"(?P<m>[a-z]{3,9})", r"(?P<y>\d{4}|\d\d)"
_NAMED = [re.compile(r"[-/ .,]+".join(parts)) for parts in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR))]


def read_moments(table: Table, column: str) -> dict[int, datetime]:
    """`3/4/2026` is read as the column's other dates are, and refused where they do not settle it."""
    cells = {line: " ".join(row[column].lower().split()) for line, row in table.rows.items()}
    orders = set()
    for text in cells.values():
        if date := _YEAR_LAST.match(text):
            orders |= {"day"} if int(date[1]) > 12 or date[2] == "." else set()
            orders |= {"month"} if int(date[3]) > 12 else set()
    moments = {}
    for line, text in cells.items():
        if (date := _YEAR_LAST.match(text)) and len(orders) != 1 and int(date[1]) != int(date[3]):
            raise table.mistake(line, column, "Day and month cannot be told apart: write it as 2026-03-01.")
        try:
            moment = _moment(text, day_first=orders == {"day"})
            moments[line] = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            raise table.mistake(line, column, "Write a time as 2026-03-01T14:30:00Z.") from None
    return moments


def _moment(text: str, day_first: bool) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
        return datetime.fromtimestamp(float(text) / (1_000 if float(text) >= 1e12 else 1), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    time = _TIME.search(text)
    day = _date(_WEEKDAY.sub("", text[: time.start()] if time else text), day_first)
    if not time:
        return day
    hour = int(time[1]) % 12 + (12 if time[4] == "p" else 0) if time[4] else int(time[1])
    return datetime.fromisoformat(f"{day.date()}T{hour:02}:{time[2]}:{time[3] or '00'}{time[5] or ''}")


def _date(text: str, day_first: bool) -> datetime:
    if date := _YEAR_FIRST.fullmatch(text):
        year, month, day = map(int, date.groups())
    elif date := _YEAR_LAST.fullmatch(text):
        year, month, day = map(int, date.group(4, 3, 1) if day_first else date.group(4, 1, 3))
    elif date := _NAMED[0].fullmatch(text) or _NAMED[1].fullmatch(text):
        year, month, day = int(date["y"]), _MONTHS.index(date["m"][:3]) + 1, int(date["d"])
    else:
        raise ValueError(text)
    return datetime(year + 2000 if year < 100 else year, month, day)
