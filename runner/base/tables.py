"""Reads a table of text as a spreadsheet saves it: any separator, title rows, decimal commas."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from runner.base.files import MAX_CONTENT_BYTES, MAX_JSON_BYTES, decode, read_bytes, too_large
from runner.base.model import plain_key
from runner.base.problems import InputError, count, refuse

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 20
MOST_CELLS = 20_000_000
_END = "\0"
_GROUPED = r"[-+]?[1-9]\d{0,2}(%s\d{3})+"
_FLAGS = {
    **dict.fromkeys(("1", "on", "true", "yes", "y"), True),
    **dict.fromkeys(("0", "off", "false", "no", "n"), False),
}

IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    keys: list[str]
    """These name all columns in order. A column without a heading has an empty key."""
    titles: dict[str, str]
    """This maps each key to its heading as it is written."""
    rows: dict[int, dict[str, str]]
    """This maps line numbers to rows. Empty rows are left out."""
    places: dict[int, str] = field(default_factory=dict)
    """This says where each row stands in the file, if its number is not a line's."""

    def place(self, line: int) -> str:
        return self.places.get(line, f"line {line}")

    def mistake(self, line: int, column: str, remedy: str) -> InputError:
        cell = self.rows[line][column]
        cause = f"is {cell[:60]!r}" if cell else "is empty"
        return refuse(self.path, cause, remedy, f"{self.place(line)}, {self.titles[column]}")

    def numbers(self, column: str, *, whole: bool = False) -> dict[int, float | None]:
        """Returns the column's numbers by line, with None for an empty cell. `50%` is 0.5.

        `1,234` is read as the column's other cells are, and refused where they do not settle it.
        """
        cells = {line: _bare(row[column]) for line, row in self.rows.items()}
        marks = {mark for text, _ in cells.values() if (mark := _decimal_mark(text))}
        numbers: dict[int, float | None] = {}
        for line, (text, divisor) in cells.items():
            mark = _decimal_mark(text) or (next(iter(marks)) if len(marks) == 1 else None)
            if whole and not _decimal_mark(text):
                mark = "," if "." in text else "."
            elif mark is None and re.fullmatch(_GROUPED % "[.,]", text):
                if "," in text or self.separator == ";":
                    raise self.mistake(line, column, "Write it so that its mark cannot separate thousands.")
                mark = "."
            text = text.replace("." if mark == "," else ",", "").replace(",", ".")
            if not self.rows[line][column]:
                numbers[line] = None
            elif re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) and math.isfinite(float(text)):
                numbers[line] = _hundredth(text) if divisor else float(text)
            else:
                raise self.mistake(line, column, "Write a number.")
        return numbers

    def as_cell(self, column: str, number: float) -> str:
        """Writes a number with the column's decimal mark, so that it cannot be taken for thousands."""
        text = repr(number) + ("0" if re.fullmatch(_GROUPED % r"\.", repr(number)) else "")
        if {_decimal_mark(_bare(row[column])[0]) for row in self.rows.values()} - {None} == {","}:
            text = text.replace(".", ",")
        return f'"{text}"' if self.separator in text else text


def as_switch(text: str) -> bool | None:
    return _FLAGS.get(re.sub(r"[.,]0+$", "", text.lower()))


def _hundredth(number: str) -> float:
    """Moves the point where it can, since 57.1 / 100 is not 0.571."""
    return float(number) / 100 if "e" in number.lower() else float(f"{number}e-2")


def _bare(cell: str) -> tuple[str, bool]:
    """Returns a number without its spaces and signs of units, and whether it was a percentage."""
    text = re.sub(r"[\s'’$]", "", cell).replace("−", "-")
    return text.removesuffix("%"), text.endswith("%")


def _decimal_mark(text: str) -> str | None:
    """Returns the mark before the fraction, where the number alone shows which that is."""
    for mark, other in (".,", ",."):
        if text.count(other) > 1 and re.fullmatch(_GROUPED % re.escape(other), text):
            return mark
        if text.rfind(mark) > text.rfind(other) and not re.fullmatch(_GROUPED % re.escape(mark), text):
            return mark
    return None


def read_table(path: Path, is_header: IsHeader, remedy: str, limit: int = MAX_CONTENT_BYTES) -> Table:
    """The header is the first row whose plain keys `is_header` accepts. `remedy` is for a file with none."""
    if table := table_in_text(path, read_table_text(path, limit), is_header):
        return table
    raise refuse(path, "lacks the headings that are needed", remedy)


def read_table_text(path: Path, limit: int) -> str:
    data = read_bytes(path, limit)
    try:
        return decode(data, path)
    except InputError as error:
        remedy = 'Save it as UTF-8: in Excel, choose Save As, then "CSV UTF-8".'
        raise refuse(path, error.problems[0].cause, remedy, error.problems[0].place) from None


def table_in_text(path: Path, text: str, is_header: IsHeader, corner: str = "") -> Table | None:
    for separator in SEPARATORS:
        if table := table_in_rows(path, _split(path, text, separator), is_header, corner, separator):
            return table
    return None


def _split(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """A quotation mark that is never closed swallows the added last line, and is found by that."""
    csv.field_size_limit(MAX_JSON_BYTES)
    stream = io.StringIO(f"{text}\n{_END}", newline=None)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    line, is_split = 1, False
    for cells in reader:
        if cells and cells[-1].endswith(f"\n{_END}"):
            if not is_split:
                return  # The file has another separator.
            cause = "opens a quotation mark that is never closed"
            raise refuse(path, cause, "Close it.", f"line {line}", code="syntax")
        if cells != [_END]:
            yield line, cells
        line, is_split = reader.line_num + 1, is_split or len(cells) > 1


def table_in_rows(
    path: Path,
    rows: Iterator[tuple[int, list[str]]],
    is_header: IsHeader,
    corner: str = "",
    separator: str = ",",
) -> Table | None:
    """`corner` is the heading for a first column that has none."""
    for _, titles in islice(rows, MOST_TITLE_ROWS + 1):
        keys = [plain_key(title) for title in titles]
        if sum(map(bool, keys)) > 1 and is_header(keys):
            filled = {line: cells for line, cells in rows if any(map(str.strip, cells))}
            return _table(path, separator, titles, filled, corner)
    return None


def check_size(path: Path, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        cause = f"has {count(rows, 'row')} of {count(columns, 'column')}, over {MOST_CELLS:,} cells"
        raise too_large(path, cause, "Leave some columns out, or split it.")


def _table(path: Path, separator: str, titles: list[str], rows: dict[int, list[str]], corner: str) -> Table:
    check_size(path, len(rows), len(titles))
    header = [plain_key(title) for title in titles]
    titles = [titles[0].strip() or corner, *titles[1:]]
    keys = [plain_key(title) for title in titles]
    if repeated := next((key for key, times in Counter(keys).items() if key and times > 1), None):
        raise refuse(path, f"has two columns named {repeated}", "Rename one.")
    named = {}
    for line, cells in rows.items():
        if any(map(str.strip, cells[len(keys) :])):
            cause = f"has {count(len(cells), 'cell')} under {count(len(keys), 'heading')}"
            remedy = f"Put quotation marks around a cell with {separator!r}."
            raise refuse(path, cause, remedy, f"line {line}")
        # Files that were joined repeat their header.
        if len(cells) != len(header) or any(plain_key(c) != k for c, k in zip(cells, header, strict=True)):
            padded = [*cells, *[""] * len(keys)]
            named[line] = {key: cell.strip() for key, cell in zip(keys, padded, strict=False) if key}
    return Table(path, separator, keys, {k: t.strip() for k, t in zip(keys, titles, strict=True) if k}, named)
