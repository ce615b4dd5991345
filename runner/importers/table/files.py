"""Reads a table's file, of whatever kind, into rows of text under headings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from runner.base.files import MAX_JSON_BYTES
from runner.base.problems import refuse
from runner.base.tables import IsHeader, Table, read_table_text, table_in_text
from runner.importers.table.choices import Choices
from runner.importers.table.headings import CORNER
from runner.importers.table.nested import JSON_LINES, read_nested
from runner.importers.table.workbooks import WORKBOOKS, read_grids, table_in_grids

JSON = (".json", *JSON_LINES)
SUFFIXES = (".csv", ".tsv", ".txt", *JSON, *WORKBOOKS)


def read_file(path: Path, choices: Choices) -> Table:
    if path.suffix.lower() in JSON:
        return read_nested(path, choices)
    table_under: Callable[[IsHeader], Table | None]
    if path.suffix.lower() in WORKBOOKS:
        table_under = partial(table_in_grids, path, read_grids(path, choices.headings.get("sheet", [])))
    else:
        table_under = partial(table_in_text, path, read_table_text(path, MAX_JSON_BYTES), corner=CORNER)
    # The header is the row that says most. The last try takes any, so that a refusal can name its columns.
    for roles in (("task", "score"), ("task",), ("set.model",), ("score",), ()):
        if table := table_under(partial(_names_all, choices, roles)):
            if not table.rows:
                raise refuse(path, "holds no episodes", "Add a row for each, below the headings.")
            return table
    raise refuse(
        path, "holds no table of results", "It needs the headings `task` and `score`, and rows below."
    )


def _names_all(choices: Choices, roles: tuple[str, ...], keys: list[str]) -> bool:
    return all(choices.names(role, keys) for role in roles)
