"""Reads a table's file, of whatever kind, into rows of text under headings."""

import io
from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from runner.base.cells import MOST_CELLS, Cells, check_size
from runner.base.files import MAX_JSON_BYTES, MB, read_bytes, too_large
from runner.base.problems import refuse, some
from runner.base.tables import IsHeader, Table, read_table_text, table_in_rows, table_in_text
from runner.importers.table.choices import Choices, flag
from runner.importers.table.headings import CORNER, SHEET
from runner.importers.table.nested import JSON_LINES, read_nested
from runner.importers.table.unpacking import SAVE_AGAIN, check_workbook, within_memory

JSON = (".json", *JSON_LINES)
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", *JSON, *WORKBOOKS)
MAX_WORKBOOK_BYTES = 20 * MB

Grid = list[list[str]]


def read_file(path: Path, choices: Choices) -> Table:
    if path.suffix.lower() in JSON:
        return read_nested(path, choices)
    table_under: Callable[[IsHeader], Table | None]
    if path.suffix.lower() in WORKBOOKS:
        grids = within_memory(path, partial(_read_grids, path, choices.headings.get("sheet", [])))
        table_under = partial(_table_in_grids, path, grids)
    else:
        table_under = partial(table_in_text, path, read_table_text(path, MAX_JSON_BYTES), corner=CORNER)
    # The header is the row that says most. The last try takes any, so that a refusal can name its columns.
    for roles in (("task", "score"), ("task",), ("set.model",), ("score",), ()):
        if table := table_under(partial(_names_all, choices, roles)):
            if not table.rows:
                raise refuse(path, "holds no episodes", "Add a row for each, below the headings.")
            return table
    remedy = "It needs the headings `task` and `score`, and rows below."
    raise refuse(path, "holds no table of results", remedy)


def _names_all(choices: Choices, roles: tuple[str, ...], keys: list[str]) -> bool:
    return all(choices.names(role, keys) for role in roles)


def _read_grids(path: Path, chosen: list[str]) -> dict[str, Grid]:
    """Returns the cells of the chosen sheets, or of all that are not hidden, by the sheet's name."""
    check_workbook(path, data := read_bytes(path, MAX_WORKBOOK_BYTES))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if unknown := [name for name in chosen if name not in book.sheet_names]:
            raise refuse(path, f"has no sheet named {unknown[0]!r}", f"It has {some(book.sheet_names, 20)}.")
        names = chosen or [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        grids, cells = {}, 0
        for name in names:
            sheet = book.get_sheet_by_name(name)
            check_size(path, sheet.total_height, sheet.total_width)
            if (cells := cells + sheet.total_height * sheet.total_width) > MOST_CELLS:
                remedy = f"Choose one with {flag('sheet', 'NAME')}."
                raise too_large(path, f"has over {MOST_CELLS:,} cells in its sheets", remedy)
            grids[name] = _grid(sheet)
        return grids
    except CalamineError as error:
        raise refuse(path, f"cannot be read as a workbook ({error})", SAVE_AGAIN) from None


def _grid(sheet: CalamineSheet) -> Grid:
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    as_text = lru_cache(100_000, typed=True)(_cell)
    for row in grid:
        row[:] = map(as_text, row)
    # A cell that is merged down several rows is true of each.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


def _cell(value: object) -> str:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _table_in_grids(path: Path, grids: dict[str, Grid], is_header: IsHeader) -> Table | None:
    """Sheets with the same headings are one table, with the sheet's name as one more column."""
    found = {
        name: table
        for name, grid in grids.items()
        if (table := table_in_rows(path, enumerate(grid, 1), is_header, CORNER)) and table.rows
    }
    if not found:
        return None
    first, *others = found.values()
    if any(other.titles.keys() != first.titles.keys() for other in others):
        flags = " or ".join(flag("sheet", name) for name in list(found)[:5])
        raise refuse(path, "has several sheets of results with different columns", f"Choose with {flags}.")
    sheets = [name for name, table in found.items() for _ in table.lines]
    check_size(path, len(sheets), len(first.titles))
    lines = [line for table in found.values() for line in table.lines]
    columns = {key: [cell for table in found.values() for cell in table.column(key)] for key in first.titles}
    titles = first.titles | {SHEET: SHEET} if others else first.titles
    cells = Cells(range(len(lines)), columns | {SHEET: sheets} if others else columns)
    return Table(path, ",", list(titles), titles, cells, lambda row: f"{sheets[row]}, row {lines[row]}")
