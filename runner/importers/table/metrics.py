"""Finds the columns that hold metrics, and decides whether one of them ranks the benchmark."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress

from runner.base.problems import InputError, refuse
from runner.base.tables import Table
from runner.importers.base import Options
from runner.importers.table.cells import UNKNOWN, ending, rough_score
from runner.importers.table.columns import Columns
from runner.importers.table.files import WORKBOOKS
from runner.importers.table.headings import (
    FIELDS,
    bare_name,
    has_word,
    is_named,
    is_percentage,
    lower_is_better,
)
from runner.records.benchmark import MOST_METRICS
from runner.records.metrics import AMOUNTS, POINTS, SCORE, Better, DeclaredMetric, direction_of

LARGEST = 1e15
_NO_MEASURE = re.compile(
    r"id|uuid|idx|index|unnamed|row|seed|rank|version|year|date|timestamp|pid|port|code|shard|fold"
    r"|max|limit|budget|shots?|fewshot|params|parameters|batch|temp|temperature|lr"
)
_A_NUMBERING = re.compile(r"(.*_)?(no|nr|num|number|at)|n|k|step|position|order|")


def metric_name(key: str) -> str:
    field = next((field for field in AMOUNTS if bare_name(key) in FIELDS[field].split()), None)
    name = field or (key if "@" in key[1:] else bare_name(key))[:100]
    return POINTS if name in (SCORE, "") or key.startswith("@") else name


def read_metric(table: Table, key: str) -> list[float | None]:
    """Returns each row's value, with percentages as fractions. A blank cell or an ending has none."""
    cells = table.column(key)
    texts = {cell: "" for cell in cells if cell.lower() in UNKNOWN or ending(cell)}
    # A workbook stores a cell that shows 57% as 0.57.
    if is_percentage(key) and (table.path.suffix.lower() not in WORKBOOKS or first_outside(table, key, "")):
        texts = {cell: cell.removesuffix("%") + "%" for cell in cells} | texts
    values = table.read_numbers(key, texts)
    for cell, value in zip(cells, values, strict=True):
        if value and abs(value) > LARGEST:
            raise table.wrong_cell(key, cell, f"A metric may be at most {LARGEST:g}.")
    return values


def first_outside(table: Table, key: str, heading: str | None = None) -> str | None:
    """Returns the column's first number that cannot be a score."""
    for cell in table.distinct(key):
        text = re.sub(r"[\s'’$]|,(?=.*[.,])", "", cell).replace("−", "-")
        if not 0 <= (rough_score(text, key if heading is None else heading) or 0) <= 1:
            return cell
    return None


def ranking_direction(table: Table, key: str, options: Options) -> Better | None:
    """Returns which way is better if the chosen column ranks as a metric, and None if it is a score."""
    name = metric_name(key)
    better = options.better or direction_of(name)
    if better is None and lower_is_better(key):
        cause = f"does not say whether a higher {table.titles[key]!r} is better"
        raise refuse(table.path, cause, "Add --better lower, or --better higher.")
    if better == "lower" or (better and (options.better or options.reward) and first_outside(table, key)):
        return better
    return None


def declared(table: Table, key: str, better: Better | None = None) -> DeclaredMetric:
    in_percent = is_percentage(key) or any(cell.endswith("%") for cell in table.column(key))
    return DeclaredMetric(better=better, unit="%" if in_percent else None)


def is_numeric(table: Table, key: str) -> bool:
    with suppress(InputError):
        return any(value is not None for value in read_metric(table, key))
    return False


def is_measure(key: str) -> bool:
    """Tells a heading from those of ids, indexes, seeds and settings."""
    is_other = key.startswith("@") or has_word(key, _NO_MEASURE) or is_named(key, FIELDS["task"])
    return not (is_other or _A_NUMBERING.fullmatch(bare_name(key)))


def take_metrics(table: Table, columns: Columns, entries: list[int] | None = None) -> None:
    """Makes metrics of the unread columns of numbers. A table of episodes gives each row's entry."""
    for key in filter(is_measure, list(columns.unread)):
        name = metric_name(key)
        if name in columns.metrics or name in columns.fields or len(columns.metrics) >= MOST_METRICS:
            continue
        if not is_numeric(table, key):
            continue
        # What never varies within an entry describes the entry, and likewise for a task.
        if entries and not direction_of(name):
            groupings = (entries, columns.task_names(table))
            if any(_is_fixed(table.column(key), groups) for groups in groupings):
                continue
        columns.metrics[name] = key
        columns.unread.remove(key)


def _is_fixed(cells: list[str], groups: Sequence[Hashable]) -> bool:
    first: dict[Hashable, str] = {}
    pairs = zip(groups, cells, strict=True)
    return all(first.setdefault(group, cell) == cell for group, cell in pairs) and len(first) < len(cells)
