"""Reads and checks the episodes of a table column by column."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, repeat
from math import isnan, nan
from typing import Any

from pydantic import TypeAdapter, ValidationError

from runner.base.problems import InputError, Problem, refuse
from runner.base.tables import Table
from runner.importers.common import reporting
from runner.importers.table.cells import ending, read_column
from runner.importers.table.columns import Columns
from runner.importers.table.metrics import read_metric
from runner.privacy.redaction import Redactor
from runner.records.schema import Attempt, Episode

_PARTS = {"cached_tokens", "cache_write_tokens", "reasoning_tokens"}
_CHECKED_AT_ONCE = 10_000


@dataclass
class Episodes:
    """Each sequence has a value for each row."""

    fields: dict[str, list[Any]]
    metrics: dict[str, Sequence[float]]
    """NaN stands for a value that is missing."""

    def records(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        """Returns the episodes at these positions, as a record has them."""
        values = zip(*(map(own.__getitem__, rows) for own in self.fields.values()), strict=True)
        records = list(map(dict, map(zip, repeat(self.fields), values)))
        for name, own in self.metrics.items():
            for record, row in zip(records, rows, strict=True):
                if not isnan(own[row]):
                    record.setdefault("rewards", {})[name] = own[row]
        return records


def read_episodes(table: Table, columns: Columns) -> Episodes:
    """Refuses the table at the first row that makes no valid episode."""
    episodes, tasks = _read(table, columns), columns.task_names(table)
    redactor, kept, wrong = Redactor(), set[str](), list[int]()
    names = episodes.fields["task"] = list(tasks)
    for row, task in enumerate(tasks):
        if task not in kept:  # A name that changes is redacted in each row, so that each is counted.
            try:
                names[row] = redactor.name(task, table.path)
            except InputError:
                wrong.append(row)
                break
            if names[row] == task:
                kept.add(task)
    if wrong := [*wrong, *_invalid_rows(episodes)]:
        row = min(wrong)
        line = table.lines[row]
        if not (task := redactor.name(tasks[row], table.path)):
            raise table.mistake(line, columns.tasks[0], "Name the task, or remove the row.")
        try:
            Episode.parse(episodes.records([row])[0] | {"task": task}, table.path)
        except InputError as error:
            first = error.problems[0]
            place = ", ".join(filter(None, (table.place(line), first.place)))
            raise refuse(table.path, first.cause, first.remedy, place) from None
    return episodes


def _read(table: Table, columns: Columns) -> Episodes:
    episodes, problems = Episodes({"score": [None] * len(table.rows)}, {}), list[Problem]()
    for field, key in columns.fields.items():
        if field != "benchmark" and not (field == "score" and columns.rank_by):
            with reporting(problems):
                episodes.fields[field] = read_column(table, field, key)
    for name, key in columns.metrics.items():
        with reporting(problems):
            if name == "score":
                episodes.fields[name] = read_column(table, name, key)
            else:
                values = [nan if value is None else value for value in read_metric(table, key)]
                episodes.metrics[name] = array("d", values)
    if problems:
        raise InputError(*problems)
    score = columns.fields["score"]
    endings = {cell: outcome for cell in table.distinct(score) if (outcome := ending(cell))}
    if endings or "outcome" in episodes.fields:
        episodes.fields["outcome"] = [
            endings.get(cell, "finished") if stated in (None, "finished") else stated
            for cell, stated in zip(
                table.column(score), episodes.fields.get("outcome", repeat(None)), strict=False
            )
        ]
    return episodes


@cache
def _values_of(field: str) -> TypeAdapter[list[Any]]:
    kind = Episode.model_fields[field].rebuild_annotation()
    return TypeAdapter(list[kind], config=Episode.model_config)  # type: ignore[valid-type]


def _invalid_rows(episodes: Episodes) -> Iterator[int]:
    """Yields the first position that fails each check: those of the fields, and that of tokens' parts."""
    for field, values in episodes.fields.items():
        for start in range(0, len(values), _CHECKED_AT_ONCE):
            try:
                _values_of(field).validate_python(values[start : start + _CHECKED_AT_ONCE])
            except ValidationError as error:
                yield start + int(error.errors()[0]["loc"][0])
                break
    tokens = {field: values for field, values in episodes.fields.items() if field.endswith("_tokens")}
    has_parts = map(any, zip(*(tokens[field] for field in _PARTS & tokens.keys()), strict=True))
    for row, own in compress(enumerate(zip(*tokens.values(), strict=True)), has_parts):
        try:
            Attempt.model_validate(dict(zip(tokens, own, strict=True)))
        except ValidationError:
            yield row
            break
