"""Reads a table of text as a spreadsheet saves it: any separator, title rows, decimal commas."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, compress, filterfalse, islice, repeat
from pathlib import Path
from typing import Self, TypeVar

from runner.base.cells import MOST_ROWS, Cells, Row, check_size, gather
from runner.base.files import MAX_CONTENT_BYTES, MB, decode, read_bytes, too_large
from runner.base.model import plain_key
from runner.base.problems import InputError, count, refuse

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 20
MOST_EMPTY_ROWS = 2 * MOST_ROWS
LONGEST_TEXT = 10 * MB
"""Neither a line nor a cell has more characters."""
_LINE_END = re.compile(r"\r\n?|\n")
# Such a number reads alike whatever the other cells show, which 1.234 does not.
_PLAIN_NUMBER = re.compile(r"(?![1-9]\d{0,2}\.\d{3}$)\d{1,15}(?:\.\d+)?")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_END = "\0"
_GROUPED = r"[-+]?[1-9]\d{0,2}(%s\d{3})+"
_FLAGS = {
    **dict.fromkeys(("1", "on", "true", "yes", "y"), True),
    **dict.fromkeys(("0", "off", "false", "no", "n"), False),
}

IsHeader = Callable[[list[str]], bool]
T = TypeVar("T")


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    keys: list[str]
    """These name all columns in order. A column without a heading has an empty key."""
    titles: dict[str, str]
    """This maps each key to its heading as it is written."""
    rows: Mapping[int, Row]
    """This maps line numbers to rows. Empty rows are left out. A large table is read by `column`."""
    place: Callable[[int], str] = "line {}".format
    """This says where the row with a given number stands in the file."""

    @property
    def lines(self) -> Sequence[int]:
        return self.rows.lines if isinstance(self.rows, Cells) else list(self.rows)

    def column(self, key: str) -> list[str]:
        if isinstance(self.rows, Cells):
            return self.rows.columns[key]
        return [row[key] for row in self.rows.values()]

    def distinct(self, key: str) -> list[str]:
        """Returns each of the column's cells once, in the order of the rows."""
        return list(dict.fromkeys(self.column(key)))

    def tuples(self, keys: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """Yields each row's cells in these columns."""
        return zip(*map(self.column, keys), strict=True) if keys else repeat((), len(self.rows))

    def each(self, keys: Sequence[str], read: Callable[[tuple[str, ...]], T]) -> list[T]:
        """Returns what `read` makes of each row's cells in these columns. It is asked once for equal ones."""
        return list(map(lru_cache(100_000)(read), self.tuples(keys)))

    def by_line(self, values: Iterable[T | None]) -> dict[int, T]:
        """Takes a value or None for each row, and returns the values by line."""
        return {line: value for line, value in zip(self.lines, values, strict=True) if value is not None}

    def without(self, lines: set[int]) -> Self:
        if not lines:
            return self
        kept = [line not in lines for line in self.lines]
        columns = {key: list(compress(self.column(key), kept)) for key in self.titles}
        return replace(self, rows=Cells(list(compress(self.lines, kept)), columns))

    def line_of(self, column: str, cell: str) -> int:
        """Returns the first line with this cell."""
        return self.lines[self.column(column).index(cell)]

    def mistake(self, line: int, column: str, remedy: str, shown: str | None = None) -> InputError:
        cell = shown or self.rows[line][column]
        cause = f"is {cell[:60]!r}" if cell else "is empty"
        return refuse(self.path, cause, remedy, f"{self.place(line)}, {self.titles[column]}")

    def wrong_cell(self, column: str, cell: str, remedy: str) -> InputError:
        return self.mistake(self.line_of(column, cell), column, remedy)

    def numbers(self, column: str) -> dict[int, float | None]:
        """Returns the column's numbers by line, with None for an empty cell."""
        return dict(zip(self.lines, self.read_numbers(column, {}), strict=True))

    def read_numbers(
        self, column: str, reworded: Mapping[str, str], *, whole: bool = False
    ) -> list[float | None]:
        """Returns each row's number. `reworded` has the text to read in place of a cell. `50%` is 0.5.

        `1,234` is read as the other cells are, and refused where they do not settle it.
        """
        cells = self.column(column)
        texts = list(map(reworded.get, cells, cells)) if reworded else cells
        others = {text: _bare(text) for text in dict.fromkeys(filterfalse(_PLAIN_NUMBER.fullmatch, texts))}
        marks = {mark for text, _ in others.values() if (mark := _decimal_mark(text))}
        marks.update(["."] if others and any("." in text and text not in others for text in texts) else [])
        numbers: dict[str, float | None] = {}
        for written, (text, divisor) in others.items():
            own = _decimal_mark(text)
            mark = own or (next(iter(marks)) if len(marks) == 1 else None)
            if whole and not own:
                mark = "," if "." in text else "."
            elif mark is None and re.fullmatch(_GROUPED % "[.,]", text):
                if "," in text or self.separator == ";":
                    remedy = "Write it so that its mark cannot separate thousands."
                    raise self.mistake(self.lines[texts.index(written)], column, remedy, written)
                mark = "."
            text = text.replace("." if mark == "," else ",", "").replace(",", ".")
            if not written:
                numbers[written] = None
            elif _NUMBER.fullmatch(text) and math.isfinite(float(text)):
                numbers[written] = _hundredth(text) if divisor else float(text)
            else:
                raise self.mistake(self.lines[texts.index(written)], column, "Write a number.", written)
        return [numbers[text] if text in numbers else float(text) for text in texts]

    def as_cell(self, column: str, number: float) -> str:
        """Writes a number with the column's decimal mark, so that it cannot be taken for thousands."""
        text = repr(number) + ("0" if re.fullmatch(_GROUPED % r"\.", repr(number)) else "")
        if {_decimal_mark(_bare(cell)[0]) for cell in self.distinct(column)} - {None} == {","}:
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


def _too_long(path: Path, what: str, place: str = "") -> InputError:
    remedy = "Shorten it, or close a quotation mark that was left open."
    return too_large(path, f"has a {what} of more than {LONGEST_TEXT:,} characters", remedy, place)


def _pieces(path: Path, text: str) -> Iterator[Iterable[str]]:
    """Yields the lines a few at a time, since a stream holds four bytes for each character."""
    start = 0
    while end := _LINE_END.search(text, start + 10_000, start + LONGEST_TEXT):
        stop = end.end() + text.startswith("\r\n", end.end() - 1)
        yield io.StringIO(text[start:stop], newline=None)
        start = stop
    if len(text) - start > LONGEST_TEXT:
        raise _too_long(path, "line")
    yield io.StringIO(f"{text[start:]}\n{_END}", newline=None)


def _split(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """A quotation mark that is never closed swallows the added last line, and is found by that."""
    csv.field_size_limit(LONGEST_TEXT)
    reader = csv.reader(chain.from_iterable(_pieces(path, text)), delimiter=separator, skipinitialspace=True)
    line, is_split, last, swallowed = 1, False, [_END], f"\n{_END}"
    try:
        for cells in reader:
            if cells and cells[-1].endswith(swallowed):
                if not is_split:
                    return  # The file has another separator.
                cause = "opens a quotation mark that is never closed"
                raise refuse(path, cause, "Close it.", f"line {line}", code="syntax")
            if cells != last:
                yield line, cells
            line, is_split = reader.line_num + 1, is_split or len(cells) > 1
    except csv.Error:
        if is_split:
            raise _too_long(path, "cell", f"line {line}") from None


def table_in_rows(
    path: Path,
    rows: Iterator[tuple[int, list[str]]],
    is_header: IsHeader,
    corner: str = "",
    separator: str = ",",
) -> Table | None:
    """`corner` is the heading for a first column that has none."""
    for _, titles in islice(rows, MOST_TITLE_ROWS + 1):
        check_size(path, 0, len(titles))
        header = [plain_key(title) for title in titles]
        if sum(map(bool, header)) > 1 and is_header(header):
            titles = [titles[0].strip() or corner, *titles[1:]]
            keys, too_wide = [plain_key(title) for title in titles], list[InputError]()
            cells = gather(path, keys, _under(header, rows, path, separator, too_wide))
            if repeated := next((key for key, times in Counter(keys).items() if key and times > 1), None):
                raise refuse(path, f"has two columns named {repeated}", "Rename one.")
            if too_wide:
                raise too_wide[0]
            named = {key: title.strip() for key, title in zip(keys, titles, strict=True) if key}
            return Table(path, separator, keys, named, cells)
    return None


def _under(
    header: list[str],
    rows: Iterator[tuple[int, list[str]]],
    path: Path,
    separator: str,
    too_wide: list[InputError],
) -> Iterator[tuple[int, list[str]]]:
    """Yields the rows that are not empty, each as wide as the header. The first that is wider is noted."""
    width, key_of, empty = len(header), lru_cache(10_000)(plain_key), 0
    for line, cells in rows:
        if not any(map(str.strip, cells)):
            if (empty := empty + 1) > MOST_EMPTY_ROWS:
                raise too_large(path, f"has more than {MOST_EMPTY_ROWS:,} empty rows", "Remove them.")
        elif len(cells) != width:
            if not too_wide and any(map(str.strip, cells[width:])):
                cause = f"has {count(len(cells), 'cell')} under {count(width, 'heading')}"
                remedy = f"Put quotation marks around a cell with {separator!r}."
                too_wide.append(refuse(path, cause, remedy, f"line {line}"))
            yield line, cells[:width] + [""] * (width - len(cells))
        # Files that were joined repeat their header.
        elif (
            key_of(cells[0]) != header[0] or key_of(cells[1]) != header[1] or [*map(key_of, cells)] != header
        ):
            yield line, cells
