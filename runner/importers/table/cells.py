"""Reads a table's columns as scores, outcomes and amounts."""

import re
from typing import Any

from runner.base.model import plain_key
from runner.base.problems import InputError
from runner.base.tables import Table
from runner.importers.table.headings import is_percentage
from runner.importers.table.moments import moments_in
from runner.records.schema import OUTCOMES

UNKNOWN = {"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none", "<na>", "nat", "\\n"}
_PASSES = "pass passed true yes y success succeeded resolved solved correct ok ✓ ✔ ✅ wahr vrai verdadero"
_FAILS = "fail failed false no n failure unresolved unsolved incorrect wrong ✗ ✘ ❌ falsch faux falso"
_GRADES = dict.fromkeys(_PASSES.split(), "1") | dict.fromkeys(_FAILS.split(), "0")
_OUTCOMES: dict[str, str] = {
    **dict.fromkeys((*_GRADES, "done", "complete", "completed"), "finished"),
    **{outcome: outcome for outcome in OUTCOMES},
    **dict.fromkeys(("timed_out", "timedout", "time_out", "agent_timeout"), "timeout"),
    **dict.fromkeys(("error", "errored", "exception", "crash", "crashed"), "agent_error"),
    **dict.fromkeys(("canceled", "skip", "skipped"), "cancelled"),
    "refused": "refusal",
    "infra_error": "infrastructure_error",
}
# In place of a score, an ending that is the agent's doing is a fail, and any other is no grade.
_FAILED_ENDINGS = ("timeout", "limit", "refusal", "agent_error")
_ROUGH_NUMBER = re.compile(r"(-?(?:\d*\.)?\d+(?:[eE][-+]?\d+)?)\s*(%?)")


def ending(cell: str) -> str | None:
    """Returns the outcome that a word such as TIMEOUT stands for, unless that is `finished`."""
    outcome = _OUTCOMES.get(plain_key(cell)) if cell[:1].isalpha() else None
    return None if outcome == "finished" else outcome


def try_column(table: Table, field: str, column: str) -> dict[str, Any]:
    """Returns what each known cell stands for as `field`, or nothing if the column cannot be read so."""
    try:
        values = dict(zip(table.column(column), read_column(table, field, column), strict=True))
    except InputError:
        return {}
    return {cell: value for cell, value in values.items() if cell.lower() not in UNKNOWN}


def rough_score(cell: str, column: str) -> float | None:
    """Reads one cell as a score of any size, if it is one, to judge what its row or column is."""
    if ending(cell):
        return 0
    text = _GRADES.get(cell.lower(), cell).replace(",", ".")
    if not (number := _ROUGH_NUMBER.fullmatch(text)):
        return None
    in_percent = number[2] or (is_percentage(column) and cell.lower() not in _GRADES)
    return float(number[1]) / (100 if in_percent else 1)


def known_cells(table: Table, column: str) -> list[str]:
    """Returns each cell once, but for those that stand for an unknown value."""
    return [cell for cell in table.distinct(column) if cell.lower() not in UNKNOWN]


def read_column(table: Table, field: str, column: str) -> list[Any]:
    """Returns the value of an episode's `field` in each row, or None where it is unknown."""
    cells = table.column(column)
    if field == "score":
        return _scores(table, column)
    if field == "outcome":
        outcomes = {cell: _OUTCOMES.get(plain_key(cell)) for cell in known_cells(table, column)}
        for cell in (cell for cell, outcome in outcomes.items() if not outcome):
            raise table.wrong_cell(column, cell, f"Write one of {', '.join(OUTCOMES)}.")
        return list(map(outcomes.get, cells))
    if field == "started_at":
        return list(map(moments_in(table, column, known_cells(table, column)).get, cells))
    texts = {cell: "" for cell in cells if cell.lower() in UNKNOWN}
    for cell in cells if field == "seconds" else ():
        if ":" in cell and (clock := re.fullmatch(r"(\d{1,5}):([0-5]\d):([0-5]\d)", cell)):
            texts[cell] = str(int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3]))
    # Where commas part the cells, a point is a decimal point.
    has_points = table.separator == "," and "." in "".join(cells)
    return table.read_numbers(column, texts, whole=field.endswith("tokens") and not has_points)


def _scores(table: Table, column: str) -> list[float | None]:
    in_percent = is_percentage(column)

    def as_number(cell: str) -> str:
        if cell.lower() in UNKNOWN:
            return ""
        if outcome := ending(cell):
            return "0" if outcome in _FAILED_ENDINGS else ""
        if in_percent and cell.lower() not in _GRADES:
            return cell.removesuffix("%") + "%"
        # No score has thousands, so `1,000` is 1.
        return _GRADES.get(cell.lower(), "1" if cell[0] == "1" and re.fullmatch(r"1[.,]0+", cell) else cell)

    texts = {}
    for cell in table.distinct(column):
        texts[cell] = text = as_number(cell)
        if text and not any(map(str.isdecimal, text)):
            remedy = "Write a number from 0 to 1, a percentage, pass or fail; leave it empty if unscored."
            raise table.wrong_cell(column, cell, remedy)
    scores = table.read_numbers(column, texts)
    for cell, score in zip(table.column(column), scores, strict=True):
        if score is not None and not 0 <= score <= 1:
            remedy = "A score lies between 0 and 1."
            if 1 < score <= 100 and "%" not in texts[cell]:
                remedy += " If these are percentages, put % in the heading or after each."
            remedy += " For a scale of its own, add --better higher or --better lower."
            raise table.wrong_cell(column, cell, remedy)
    return scores
