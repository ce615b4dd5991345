"""Reads dates and times as people and spreadsheets spell them. One without a zone is in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

from runner.base.tables import Table
from runner.importers.common import with_zone

_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_HAS_A_DATE = re.compile(rf"^\d{{4}}[-/.]\d|^{_YEAR_LAST.pattern}|[a-z]{{3}}.*\d\d")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")


def read_moments(table: Table, column: str) -> dict[int, datetime]:
    """`3/4/2026` is read as the column's other dates are, and refused where they do not settle it."""
    cells = {n: _WEEKDAY.sub("", " ".join(row[column].lower().split())) for n, row in table.rows.items()}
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
            moment = _moment(text, day_first=date is not None and orders == {"day"})
            moments[line] = with_zone(moment).astimezone(UTC)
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
    # dateutil would read GMT+2 as two hours behind UTC.
    spelled = re.sub(r"(utc|gmt|z) ?(?=[-+]\d)", "", text).upper()
    # It also fills in what a date lacks from a default, which shows when two defaults give two results.
    first, second = (
        parser.parse(spelled, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if first != second or not _HAS_A_DATE.search(text):
        raise ValueError(text)
    return first


def _zone(name: str | None, offset: int | None) -> int | None:
    """Refuses a zone that has only a name, since CST or IST means different things in different places."""
    if name and offset is None:
        raise ValueError(name)
    return offset
