"""Reads a table's file, and leaves out the rows that are no episodes."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from runner.importers.table.columns import Columns, names_a_task
from runner.records.files import MAX_JSON_BYTES, read_json_lines
from runner.records.model import plain_key
from runner.records.problems import InputError, Problem, count, refuse, some, warning
from runner.records.sheets import Sheet, read_sheet

JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", *JSON_LINES)
MOST_COLUMNS = 200
_TOTAL = re.compile(r"((grand |sub-?)?totals?|overall|gesamt|summe)( .*|:)?|.* total", re.IGNORECASE)
_TOTAL_OR_TASK = re.compile(r"(sum|mean|average|avg|median):?", re.IGNORECASE)


def read_table(path: Path) -> Sheet:
    if path.suffix.lower() not in JSON_LINES:
        return read_sheet(path, names_a_task, "It needs the headings `task` and `score`.", MAX_JSON_BYTES)
    problems: list[Problem] = []
    titles: dict[str, str] = {}
    rows: dict[int, dict[str, str]] = {}
    for line, value in read_json_lines(path, problems):
        if not isinstance(value, dict):
            raise refuse(path, "is not an object", 'Write {"task": ..., "score": ...}.', f"line {line}")
        rows[line] = {}
        for title, cell in _cells(value):
            if (key := plain_key(title)) in rows[line]:
                raise refuse(path, f"gives {key!r} twice, spelled in two ways", "Keep one.", f"line {line}")
            rows[line][key] = cell
            titles.setdefault(key, title)
        if len(titles) > MOST_COLUMNS:
            raise refuse(path, f"has more than {MOST_COLUMNS} keys", "Leave some out.", f"line {line}")
    if problems:
        raise InputError(*problems[:10])
    if not rows:
        raise refuse(path, "holds no episodes", "Write one object a line.")
    empty = dict.fromkeys(titles, "")
    return Sheet(path, ",", list(titles), titles, {line: empty | row for line, row in rows.items()})


def _cells(value: dict[str, Any]) -> list[tuple[str, str]]:
    """An object named `settings` is spread over columns."""
    pairs: list[tuple[str, Any]] = []
    for key, item in value.items():
        spread = plain_key(key) == "settings" and isinstance(item, dict)
        pairs += [(f"settings.{name}", inner) for name, inner in item.items()] if spread else [(key, item)]
    return [
        (key, "" if item is None else item.strip() if isinstance(item, str) else json.dumps(item))
        for key, item in pairs
    ]


def episodes_only(sheet: Sheet, columns: Columns, report: list[Problem]) -> Sheet:
    task = columns.fields["task"]
    marks = [columns.fields[name] for name in ("run", "outcome", "started_at") if name in columns.fields]

    def is_total(row: dict[str, str]) -> bool:
        label = row[task] or next(filter(None, row.values()), "")
        if _TOTAL_OR_TASK.fullmatch(label):
            return not (row[task].islower() and any(row[mark] for mark in marks))
        return _TOTAL.fullmatch(label) is not None

    def is_note(row: dict[str, str]) -> bool:
        first, *others = row.values()
        return not any(others) and (first.startswith("#") or (" " in first and not spaced_tasks))

    spaced_tasks = any(" " in row[task] and row[columns.fields["score"]] for row in sheet.rows.values())
    left_out = {line for line, row in sheet.rows.items() if is_total(row) or is_note(row)}
    if left_out:
        cause = f"has {count(len(left_out), 'row')} of totals or notes, left out"
        place = f"line {some(map(str, sorted(left_out)))}"
        report.append(warning(sheet.path, cause, "If one is an episode, rename its task.", place))
    rows = {line: row for line, row in sheet.rows.items() if line not in left_out}
    if not rows:
        raise refuse(sheet.path, "holds no episodes", "Add a row for each, below the headings.")
    return replace(sheet, rows=rows)
