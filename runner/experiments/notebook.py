"""A user's own measurements: a CSV file with a column for each option, or one of masks, and a score."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from string import ascii_uppercase

from runner.base.files import read_text, write_atomically
from runner.base.model import plain_key
from runner.base.problems import count, refuse
from runner.base.tables import Table, as_switch, read_table
from runner.records.reference import MAX_OPTIONS

SCORES = ("utility", "score")
REPEATS = ("seed", "run", "repeat", "trial", "fold")
"""These columns tell repeats apart, even where they hold only 0 and 1."""


@dataclass
class Notebook:
    options: list[str]
    measured: dict[int, float]
    """By index. A configuration that was measured several times has their mean."""


def read_notebook(path: Path, score: str | None) -> Notebook:
    """`score` names the column of results, where that is none of SCORES. Rows without one are plans."""
    wanted = [plain_key(score)] if score else SCORES
    remedy = f"Name a column for each option and one `{wanted[-1]}`, or name that one with --score."
    sheet = read_table(path, lambda keys: any(key in keys for key in wanted), remedy)
    column = next(key for key in wanted if key in sheet.titles)
    options, masks = _masks(sheet) if "mask" in sheet.titles else _switches(sheet, column)
    if not 2 <= len(options) <= MAX_OPTIONS:
        remedy = f"Give 2 to {MAX_OPTIONS} columns of 0 and 1, or of off and on."
        raise refuse(path, f"has {count(len(options), 'option')}", remedy)
    repeats = defaultdict(list)
    for line, utility in sheet.numbers(column).items():
        if utility is not None:
            repeats[int(masks[line], 2)].append(utility)
    return Notebook(options, {index: fmean(utilities) for index, utilities in repeats.items()})


def _masks(sheet: Table) -> tuple[list[str], dict[int, str]]:
    masks = {line: row["mask"].lstrip("'") for line, row in sheet.rows.items()}
    size = max(map(len, masks.values()), default=0)
    for line, mask in masks.items():
        if not re.fullmatch(f"[01]{{{size}}}", mask):
            remedy = (
                f"Write {size} digits, each 0 or 1. A spreadsheet keeps leading zeros only in text cells."
            )
            raise sheet.mistake(line, "mask", remedy)
    return list(ascii_uppercase[:size]), masks


def _switches(sheet: Table, score: str) -> tuple[list[str], dict[int, str]]:
    """A column that is mostly on and off is an option. Any other, such as one of notes, is left alone."""
    options, masks = [], dict.fromkeys(sheet.rows, "")
    for key, title in sheet.titles.items():
        flags = {line: as_switch(row[key]) for line, row in sheet.rows.items()}
        is_switch = 2 * sum(is_on is None for is_on in flags.values()) < max(1, len(flags))
        if is_switch and key not in (score, *REPEATS):
            options.append(title)
            for line, is_on in flags.items():
                if is_on is None:
                    raise sheet.mistake(line, key, "Write 0 or 1, or off or on.")
                masks[line] += "01"[is_on]
    return options, masks


def add_measurement(path: Path, options: list[str], mask: str, utility: float, score: str | None) -> None:
    """Adds a row in the file's own columns and separator, or starts the file."""
    column = plain_key(score or SCORES[0])
    text = read_text(path) if path.exists() else ",".join((*options, column)) + "\n"
    if not path.exists():
        write_atomically(path, text.encode())
    sheet = read_table(path, lambda keys: bool({column, *SCORES} & {*keys}), "")
    column = column if column in sheet.titles else SCORES[1]
    cells = {"mask": mask, column: sheet.as_cell(column, utility)}
    cells |= dict(zip(map(plain_key, options), mask, strict=True))
    row = sheet.separator.join(cells.get(key, "") for key in sheet.keys)
    write_atomically(path, f"{text.rstrip()}\n{row}\n".encode())
