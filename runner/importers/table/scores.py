"""Decides which column is the score, and refuses to choose between two that differ."""

import re

from runner.base.problems import refuse
from runner.base.tables import Table
from runner.importers.table.cells import rough_score, try_column
from runner.importers.table.choices import flag
from runner.importers.table.columns import Columns, named_inside, plainly_named
from runner.importers.table.files import WORKBOOKS
from runner.importers.table.headings import (
    FIELDS,
    LESSER_SCORES,
    bare_name,
    has_word,
    is_named,
    is_percentage,
    lower_is_better,
)

_GRADING = re.compile(r"scores?|grade|rating|points|marks?|verdict|reward|correct|accuracy|acc|match")


def find_score(table: Table, columns: Columns) -> str | None:
    if "score" in columns.fields:
        return columns.fields["score"]
    free = columns.unread
    found = plainly_named(free, FIELDS["score"]) or named_inside(free, FIELDS["score"])
    found = [key for key in found if is_named(key, "score")] or found
    lesser = [key for key in free if is_named(key, LESSER_SCORES)]
    graded = [key for key in free if has_word(key, _GRADING) and not lower_is_better(key)]
    # A status, a success or a result often says only that the program ran to its end.
    status = columns.fields.get("outcome")
    if not found and status and try_column(table, "score", status):
        found = [status, *lesser, *graded, *possible_scores(table, free)]
    elif not found:
        found = lesser
    elif bare_name(found[0]) in ("success", "result"):
        found += [key for key in graded if try_column(table, "score", key)]
    found = list(dict.fromkeys(found))
    if any(try_column(table, "score", key) != try_column(table, "score", found[0]) for key in found[1:]):
        flags = " or ".join(flag("score", table.titles[key]) for key in found[:5])
        raise refuse(table.path, "has several columns that could be the score", f"Choose with {flags}.")
    return found[0] if found else None


def possible_scores(table: Table, keys: list[str]) -> list[str]:
    return [key for key in keys if not lower_is_better(key) and try_column(table, "score", key)]


def check_score(table: Table, key: str) -> None:
    title = table.titles[key]
    if lower_is_better(key):
        cause = f"would be scored by {title!r}, where lower is better, and a board ranks the highest first"
        raise refuse(table.path, cause, "Add a `score` column from 0 to 1 in which higher is better.")
    # A workbook stores a cell that shows 57% as 0.57.
    if is_percentage(key) and table.path.suffix.lower() in WORKBOOKS:
        highest = max(rough_score(row[key], key) or 0 for row in table.rows.values())
        if 0 < highest <= 0.01:
            cause = f"has nothing above 1 under {title!r}, so 1 could be 1% or full marks"
            raise refuse(table.path, cause, "If it is full marks, take the % out of the heading.")
