"""This module keeps a user's own measurements in a CSV file, and chooses their next ablations."""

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
from runner.experiments.estimators import ESTIMATORS
from runner.experiments.grid import Floats, Grid, Measured
from runner.records.reference import MAX_OPTIONS

SCORES = ("utility", "score")
REPEATS = ("seed", "run", "repeat", "trial", "fold")
"""These columns tell repeats apart, even where they hold only 0 and 1."""


@dataclass
class Ablations:
    options: list[str]
    measured: dict[int, float]
    """A configuration that was measured several times has the mean of its results."""


def read_ablations(path: Path, score: str | None) -> Ablations:
    """`score` names the column of results, where that is none of SCORES. Rows without one are plans."""
    wanted = [plain_key(score)] if score else SCORES
    remedy = f"Name a column for each option and one `{wanted[-1]}`, or name that one with --score."
    table = read_table(path, lambda keys: any(key in keys for key in wanted), remedy)
    column = next(key for key in wanted if key in table.titles)
    options, masks = _masks(table) if "mask" in table.titles else _switches(table, column)
    if not 2 <= len(options) <= MAX_OPTIONS:
        remedy = f"Give 2 to {MAX_OPTIONS} columns of 0 and 1, or of off and on."
        raise refuse(path, f"has {count(len(options), 'option')}", remedy)
    repeats = defaultdict(list)
    for line, utility in table.numbers(column).items():
        if utility is not None:
            repeats[int(masks[line], 2)].append(utility)
    return Ablations(options, {index: fmean(utilities) for index, utilities in repeats.items()})


def _masks(table: Table) -> tuple[list[str], dict[int, str]]:
    masks = {line: row["mask"].lstrip("'") for line, row in table.rows.items()}
    size = max(map(len, masks.values()), default=0)
    for line, mask in masks.items():
        if not re.fullmatch(f"[01]{{{size}}}", mask):
            zeros = "A spreadsheet keeps leading zeros only in text cells."
            raise table.mistake(line, "mask", f"Write {size} digits, each 0 or 1. {zeros}")
    return list(ascii_uppercase[:size]), masks


def _switches(table: Table, score: str) -> tuple[list[str], dict[int, str]]:
    """A column that is mostly on and off is an option. Any other, such as one of notes, is left alone."""
    options, masks = [], dict.fromkeys(table.rows, "")
    for key, title in table.titles.items():
        flags = {line: as_switch(row[key]) for line, row in table.rows.items()}
        is_switch = 2 * sum(is_on is None for is_on in flags.values()) < max(1, len(flags))
        if is_switch and key not in (score, *REPEATS):
            options.append(title)
            for line, is_on in flags.items():
                if is_on is None:
                    raise table.mistake(line, key, "Write 0 or 1, or off or on.")
                masks[line] += "01"[is_on]
    return options, masks


def add_measurement(path: Path, options: list[str], mask: str, utility: float, score: str | None) -> None:
    """Adds a row in the file's own columns and separator, or starts the file."""
    column = plain_key(score or SCORES[0])
    text = read_text(path) if path.exists() else ",".join((*options, column)) + "\n"
    if not path.exists():
        write_atomically(path, text.encode())
    table = read_table(path, lambda keys: bool({column, *SCORES} & {*keys}), "")
    column = column if column in table.titles else SCORES[1]
    cells = {"mask": mask, column: table.as_cell(column, utility)}
    cells |= dict(zip(map(plain_key, options), mask, strict=True))
    row = table.separator.join(cells.get(key, "") for key in table.keys)
    write_atomically(path, f"{text.rstrip()}\n{row}\n".encode())


@dataclass(frozen=True)
class Advice:
    next: list[int]
    table: Floats | None
    """There is no table until two configurations are measured."""


def advise(grid: Grid, measured: Measured, estimator: str, how_many: int) -> Advice:
    """Each suggestion after the first supposes that those before it came out as predicted."""
    if len(measured) < 2:
        return Advice([index for index in (0, grid.size - 1) if index not in measured], None)
    # Estimators work within 0 to 1, so any other scale is fitted into the middle of that.
    low, high = min(measured.values()), max(measured.values())
    scale = 1 if low >= 0 and high <= 1 else 10 * (high - low) or 1
    shift = 0 if low >= 0 and high <= 1 else (low + high - scale) / 2
    known = {index: (utility - shift) / scale for index, utility in measured.items()}
    model = ESTIMATORS[estimator](grid, 0)
    table = grid.finish(model.predict(known), known)
    chosen = []
    for left in range(how_many, 0, -1):
        if candidates := grid.candidates(known):
            chosen.append(index := model.choose(known, candidates, left))
            known[index] = float(table[index])
    table = table * scale + shift
    table[list(measured)] = list(measured.values())
    return Advice(chosen, table)
