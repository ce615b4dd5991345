"""Turns JSON into rows: lists of objects, maps of task to result, and either inside an outer object."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.base.files import read_json, read_json_lines
from runner.base.model import plain_key
from runner.base.problems import InputError, Problem, refuse
from runner.base.tables import Table, check_size
from runner.importers.table.choices import Choices
from runner.importers.table.headings import FIELDS, KEY, LESSER_SCORES, MEASURES, is_named

JSON_LINES = (".jsonl", ".ndjson")
_HOLDERS = re.compile("results|episodes|rows|records|samples|tasks|instances|data|runs|scores")
_PARTS = ("metrics", "scores", "result", "results", "metadata", "info", "eval", "evaluation")
_SUMMARIES = " ".join([LESSER_SCORES, *(FIELDS[field] for field in MEASURES)])

Row = dict[str, Any]


def read_nested(path: Path, choices: Choices) -> Table:
    walk = _Walk(path, choices)
    if path.suffix.lower() in JSON_LINES:
        problems: list[Problem] = []
        found = []
        for line, value in read_json_lines(path, problems, allow_nan=True):
            if not isinstance(value, dict):
                raise refuse(path, "is not an object", 'Write {"task": ..., "score": ...}.', f"line {line}")
            found += [(f"line {line}", row) for row in walk.item(value, {})]
        if problems:
            raise InputError(*problems[:10])
    else:
        rows = walk.rows(_by_row(read_json(path, allow_nan=True)), {})
        found = [(f"result {number}", row) for number, row in enumerate(rows, 1)]
    return _table(path, found)


def _by_row(value: Any) -> Any:
    """Data frames are also saved column by column, or with their headings apart."""
    match value:
        case {"columns": [*titles], "data": [*rows]} if all(isinstance(row, list) for row in rows):
            return [dict(zip(map(str, titles), row, strict=False)) for row in rows]
        case dict() if any(is_named(plain_key(title), FIELDS["task"]) for title in value):
            columns = [dict(enumerate(c)) if isinstance(c, list) else c for c in value.values()]
            if all(isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns):
                return [{t: c[row] for t, c in zip(value, columns, strict=True)} for row in columns[0]]
    return value


@dataclass(frozen=True)
class _Walk:
    """`outer` is what the objects around a value say of every row in it."""

    path: Path
    choices: Choices

    def rows(self, value: Any, outer: Row) -> Iterator[Row]:
        if isinstance(value, list):
            for item in value:
                yield from self.item(item, outer)
        elif isinstance(value, dict) and not self._holder(value) and self._is_map(value, KEY in outer):
            level = sum(key.startswith(KEY) for key in outer)
            for name, item in value.items():
                yield from self.rows(item, outer | {f"{KEY}{level + 1 if level else ''}": name})
        else:
            yield from self.item(value, outer)

    def item(self, value: Any, outer: Row) -> Iterator[Row]:
        if not isinstance(value, dict):
            yield outer | {"score": value}
        elif holder := self._holder(value):
            around = self._flat({key: item for key, item in value.items() if key != holder})
            shared = {key: item for key, item in around.items() if not is_named(plain_key(key), _SUMMARIES)}
            yield from self.rows(value[holder], outer | shared)
        else:
            yield outer | self._flat(value)

    def _holder(self, value: Row) -> str | None:
        """Returns the key under which an outer object keeps its results."""
        inner = {key: item for key, item in value.items() if item and isinstance(item, list | dict)}
        if not inner or (self._names("task", value) and self._names("score", value)):
            return None
        lists = [
            key
            for key, item in inner.items()
            if isinstance(item, list) and self._names("task", item[0]) and self._names("score", item[0])
        ]
        named = [
            key
            for key, item in inner.items()
            if _HOLDERS.fullmatch(plain_key(key))
            and (isinstance(item[0], dict) if isinstance(item, list) else not self._is_part(value, item))
        ]
        if len(lists) == len(value):  # The keys may be the names of models.
            return named[0] if len(value) == 1 and named else None
        if len(found := lists or named) > 1:
            raise refuse(self.path, f"has results under both {found[0]!r} and {found[1]!r}", "Keep one.")
        return found[0] if found else None

    def _is_part(self, value: Row, item: Row) -> bool:
        """Tells whether `item` holds one episode's figures, and not those of many."""
        return self._names("task", value) or self._names("score", item, deep=False)

    def _is_map(self, value: Row, is_inner: bool) -> bool:
        if any(self._names(role, value, deep=False) for role in ("task", "score", "set.model")):
            return False
        if not is_inner:
            return True
        return bool(value) and all(
            plain_key(key) not in _PARTS and (isinstance(item, list) or self._names("score", item))
            for key, item in value.items()
        )

    def _names(self, role: str, value: Any, deep: bool = True) -> bool:
        if not isinstance(value, dict):
            return False
        cells = self._flat(value) if deep else value
        keys = [plain_key(key) for key, item in cells.items() if not isinstance(item, list | dict)]
        return self.choices.names(role, keys)

    def _flat(self, value: Row, prefix: str = "") -> Row:
        """A setting stays whole, since it is one value however it is built."""
        flat: Row = {}
        for key, item in value.items():
            is_setting = plain_key(prefix) == "settings." or plain_key(prefix + key) in ("prompt", "tools")
            if isinstance(item, dict) and not is_setting and not key.startswith(("set.", "settings.")):
                flat |= self._flat(item, f"{prefix}{key}.")
            else:
                flat[prefix + key] = item
        return flat


def _table(path: Path, found: list[tuple[str, Row]]) -> Table:
    if not found:
        raise refuse(path, "holds no episodes", 'Write {"task": ..., "score": ...} for each.')
    titles: dict[str, str] = {}
    rows: dict[int, dict[str, str]] = {}
    for number, (place, value) in enumerate(found):
        rows[number] = {}
        for title, item in value.items():
            if (key := plain_key(title)) in rows[number]:
                raise refuse(path, f"gives {key!r} twice, spelled in two ways", "Keep one.", place)
            rows[number][key] = _cell(item)
            titles.setdefault(key, title)
    check_size(path, len(rows), len(titles))
    empty = dict.fromkeys(titles, "")
    places = {number: place for number, (place, _) in enumerate(found)}
    return Table(path, ",", list(titles), titles, {n: empty | row for n, row in rows.items()}, places)


def _cell(item: Any) -> str:
    if item is None or (isinstance(item, float) and math.isnan(item)):
        return ""
    return item.strip() if isinstance(item, str) else json.dumps(item)
