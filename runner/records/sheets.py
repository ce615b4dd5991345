"""Reads a table of text as a spreadsheet saves it: any separator, title rows, decimal commas."""

import csv
import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from runner.records.files import MAX_CONTENT_BYTES, read_text
from runner.records.model import plain_key
from runner.records.problems import InputError, count, refuse

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 20
_GROUPED = r"[-+]?[1-9]\d{0,2}(%s\d{3})+"
_FLAGS = {
    **dict.fromkeys(("1", "on", "true", "yes", "y"), True),
    **dict.fromkeys(("0", "off", "false", "no", "n"), False),
}


@dataclass(frozen=True)
class Sheet:
    path: Path
    separator: str
    keys: list[str]
    """Of all columns in order, with an empty one for a column that has no heading."""
    titles: dict[str, str]
    """Each column's heading as it is written, by its plain key."""
    rows: dict[int, dict[str, str]]
    """By line number. Empty rows are left out."""

    def mistake(self, line: int, column: str, remedy: str) -> InputError:
        cell = self.rows[line][column]
        cause = f"is {cell[:60]!r}" if cell else "is empty"
        return refuse(self.path, cause, remedy, f"line {line}, {self.titles[column]}")

    def numbers(self, column: str, *, whole: bool = False) -> dict[int, float | None]:
        """By line; None for an empty cell. `50%` is 0.5.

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
        """With the column's decimal mark, and so that it cannot be taken for thousands."""
        text = repr(number) + ("0" if re.fullmatch(_GROUPED % r"\.", repr(number)) else "")
        if {_decimal_mark(_bare(row[column])[0]) for row in self.rows.values()} - {None} == {","}:
            text = text.replace(".", ",")
        return f'"{text}"' if self.separator in text else text


def flag(text: str) -> bool | None:
    return _FLAGS.get(re.sub(r"[.,]0+$", "", text.lower()))


def _hundredth(number: str) -> float:
    """Moves the point where it can, since 57.1 / 100 is not 0.571."""
    return float(number) / 100 if "e" in number.lower() else float(f"{number}e-2")


def _bare(cell: str) -> tuple[str, bool]:
    """A number without its spaces and signs of units, and whether it was a percentage."""
    text = re.sub(r"[\s'’$]", "", cell).replace("−", "-")
    return text.removesuffix("%"), text.endswith("%")


def _decimal_mark(text: str) -> str | None:
    """The mark before the fraction, where the number alone shows which that is."""
    for mark, other in (".,", ",."):
        if text.count(other) > 1 and re.fullmatch(_GROUPED % re.escape(other), text):
            return mark
        if text.rfind(mark) > text.rfind(other) and not re.fullmatch(_GROUPED % re.escape(mark), text):
            return mark
    return None


def read_sheet(
    path: Path, is_header: Callable[[list[str]], bool], remedy: str, limit: int = MAX_CONTENT_BYTES
) -> Sheet:
    """The header is the first row whose plain keys `is_header` accepts. `remedy` is for a file with none."""
    text = read_text(path, limit)
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            for titles in islice(reader, MOST_TITLE_ROWS + 1):
                keys = [plain_key(title) for title in titles]
                if sum(map(bool, keys)) > 1 and is_header(keys):
                    numbered = ((reader.line_num, cells) for cells in reader)
                    rows = {line: cells for line, cells in numbered if any(map(str.strip, cells))}
                    return _sheet(path, separator, titles, rows)
        except csv.Error as error:
            place = f"line {reader.line_num}"
            raise refuse(path, f"is not a table ({error})", "Check its quotation marks.", place) from None
    raise refuse(path, "lacks the headings that are needed", remedy)


def _sheet(path: Path, separator: str, titles: list[str], rows: dict[int, list[str]]) -> Sheet:
    keys = [plain_key(title) for title in titles]
    if repeated := next((key for key in keys if key and keys.count(key) > 1), None):
        raise refuse(path, f"has two columns named {repeated}", "Rename one.")
    named = {}
    for line, cells in rows.items():
        if any(map(str.strip, cells[len(keys) :])):
            cause = f"has {count(len(cells), 'cell')} under {count(len(keys), 'heading')}"
            raise refuse(
                path, cause, f"Put quotation marks around a cell with {separator!r}.", f"line {line}"
            )
        if [plain_key(cell) for cell in cells] != keys:  # Files that were joined repeat their header.
            padded = [*cells, *[""] * len(keys)]
            named[line] = {key: cell.strip() for key, cell in zip(keys, padded, strict=False) if key}
    return Sheet(path, separator, keys, {k: t.strip() for k, t in zip(keys, titles, strict=True) if k}, named)
