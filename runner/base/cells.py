"""Holds a table's cells column by column, so that a row takes no object of its own."""

from array import array
from bisect import bisect_left
from collections.abc import ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from runner.base.files import too_large

MOST_ROWS = 1_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 10_000_000
_AT_ONCE = 100_000

Row = dict[str, str]


@dataclass(frozen=True, eq=False)
class Cells(Mapping[int, Row]):
    """It also reads as a map of line numbers to rows, which suits a small table."""

    lines: Sequence[int]
    """These ascend. A row's position is its index here, and in each column."""
    columns: dict[str, list[str]]

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[int]:
        return iter(self.lines)

    def __getitem__(self, line: int) -> Row:
        position = bisect_left(self.lines, line)
        if line not in self.lines[position : position + 1]:
            raise KeyError(line)
        return {key: cells[position] for key, cells in self.columns.items()}

    def items(self) -> ItemsView[int, Row]:
        return self._rows.items()

    def values(self) -> ValuesView[Row]:
        return self._rows.values()

    @cached_property
    def _rows(self) -> dict[int, Row]:
        return {line: self[line] for line in self.lines}


def check_size(path: Path, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise too_large(path, f"has more than {MOST_COLUMNS:,} columns", "Leave some out, or split it.")
    if rows > MOST_ROWS:
        raise too_large(path, f"has more than {MOST_ROWS:,} rows", "Split it.")
    if rows * columns > MOST_CELLS:
        cause = f"has over {MOST_CELLS:,} cells, in {columns:,} columns"
        raise too_large(path, cause, "Leave some columns out, or split it.")


def gather(path: Path, keys: list[str], rows: Iterable[tuple[int, list[str]]]) -> Cells:
    """Each row has a cell for each key, and one under an empty key is dropped. Equal cells share a text."""
    lines, columns = array("q"), {key: list[str]() for key in keys if key}
    waiting: list[str] = []
    texts: dict[str, str] = {}

    def move_to_columns() -> None:
        check_size(path, len(lines), len(keys))
        if len(texts) > 2 * _AT_ONCE:
            texts.clear()
        stripped = list(map(str.strip, waiting))
        shared = list(map(texts.setdefault, stripped, stripped))
        for start, key in enumerate(keys):
            if key:
                columns[key] += shared[start :: len(keys)]
        waiting.clear()

    for line, cells in rows:
        lines.append(line)
        waiting += cells
        if len(waiting) > _AT_ONCE:
            move_to_columns()
    move_to_columns()
    return Cells(lines, columns)
