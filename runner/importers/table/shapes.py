"""Finds a table's scores, and brings it to one episode a row. A wide one has models, tasks or runs on top."""

import re
import shlex
from array import array
from collections import Counter
from dataclasses import replace
from itertools import compress

from runner.base.cells import MOST_ROWS, Cells, check_size
from runner.base.files import too_large
from runner.base.problems import InputError, refuse, some
from runner.base.tables import Table
from runner.importers.base import Options
from runner.importers.table.cells import rough_score, try_column
from runner.importers.table.choices import Choices, flag
from runner.importers.table.columns import Columns, named_inside, plainly_named, read_columns
from runner.importers.table.files import WORKBOOKS
from runner.importers.table.headings import (
    ACROSS,
    CORNER,
    FIELDS,
    KEY,
    LESSER_SCORES,
    MEASURES,
    bare_name,
    has_word,
    is_named,
    is_percentage,
    lower_is_better,
)
from runner.importers.table.metrics import is_measure, is_numeric, metric_name, ranking_direction
from runner.importers.table.totals import TOTAL
from runner.records.metrics import AMOUNTS, direction_of

_HEADING, _CELL = "@heading", "@cell"
_RUN = re.compile(r"(run|trial|seed|attempt|repeat|rep|epoch)_?\d+")
_MODEL = re.compile(
    r"(gpt|claude|opus|sonnet|haiku|gemini|gemma|llama|qwen|mistral|mixtral|deepseek|grok|kimi|glm|phi)\d*o?|o[134]"
)
_NAMING = re.compile(r"id|idx|index|name|number|question|test|case|item|example")
_METRIC = re.compile(r"scores?|precision|recall|f1|em|acc|accuracy|bleu|rouge|judge|tokens|rate|pass|correct")
_GRADING = re.compile(r"scores?|grade|rating|points|marks?|verdict|reward|correct|accuracy|acc|match")


def as_episodes(table: Table, choices: Choices, options: Options) -> tuple[Table, Columns, str]:
    """Returns the rows, their columns, and a sentence on how they were read."""
    columns = read_columns(table, choices)
    if len(across := choices.across()) > 1 or (across and "score" in columns.fields):
        raise refuse(table.path, f"can be read with {ACROSS} for one role only, and no score", "Drop a flag.")
    if across:
        return _unfold(table, columns, across[0])
    if not (score := _find_score(table, columns)):
        if role := _evident_role(table, columns, options):
            return _unfold(table, columns, role)
        raise _ask(table, columns)
    if better := ranking_direction(table, score, options):
        columns.rank_by, columns.better = metric_name(score), better
    else:
        _check_score(table, score)
    columns.fields = {role: key for role, key in columns.fields.items() if key != score} | {"score": score}
    if not columns.tasks:
        keys = [key for key in columns.unread if key.startswith(KEY)]
        if len(keys) != 1:
            raise _ask(table, columns)
        columns.tasks = keys
    columns.unread = [key for key in columns.unread if key not in (score, *columns.tasks)]
    if not columns.rank_by:
        return table, columns, f"Scored the column {table.titles[score]!r}."
    (columns.fields if columns.rank_by in AMOUNTS else columns.metrics)[columns.rank_by] = score
    if "score" in columns.unread and try_column(table, "score", "score"):
        columns.metrics["score"] = "score"
        columns.unread.remove("score")
    return table, columns, f"Ranked by the column {table.titles[score]!r}, where {better} is better."


def _evident_role(table: Table, columns: Columns, options: Options) -> str | None:
    """Tells what the headings are, where the table can be read in one way only."""
    keys = [key for key in columns.unread if not TOTAL.fullmatch(table.titles[key])]
    scores = [key for key in keys if _is_mostly_scores(table, key)]
    if len(scores) < 2:
        return None
    if not columns.tasks:
        # Fractions could as well be whole benchmarks' scores, or metrics.
        is_pass_or_fail = all(
            (cells := try_column(table, "score", key)) and set(cells.values()) <= {0, 1, None}
            for key in scores
        )
        names_entries = columns.settings.keys() & {"model", "agent"}
        is_plain = len(scores) == len(keys) and not any(has_word(key, _METRIC) for key in keys)
        return "task" if is_pass_or_fail and names_entries and is_plain else None
    if all(_RUN.fullmatch(bare_name(key)) for key in scores):
        return "run"
    if "model" in {*columns.settings, *options.settings}:
        return None
    if any(has_word(key, _METRIC) or lower_is_better(key) for key in scores):
        return None
    return "set.model" if 2 * sum(has_word(key, _MODEL) for key in scores) >= len(scores) else None


def _unfold(table: Table, columns: Columns, role: str) -> tuple[Table, Columns, str]:
    """An empty cell is a task that was not played. A row's cost or tokens belong to no one episode."""
    keys = [key for key in columns.unread if not key.startswith("@") and _is_mostly_scores(table, key)]
    keys = [key for key in keys if role == "task" or not lower_is_better(key)]
    if not keys or not (columns.tasks or role == "task"):
        raise _ask(table, columns)
    spread = set(keys)
    name = role.removeprefix("set.")
    unfolded = _one_row_a_cell(table, keys, name)
    measures = [columns.fields.pop(field) for field in MEASURES if field in columns.fields]
    columns.unread = [key for key in columns.unread if key not in spread] + measures
    columns.fields["score"] = _CELL
    if role == "task":
        columns.tasks.append(_HEADING)
    elif role == "run":
        columns.runs.insert(0, _HEADING)
    elif role.startswith("set.") and name not in columns.settings:
        columns.settings[name] = _HEADING
    elif role == "benchmark":
        columns.fields[role] = _HEADING
    else:
        remedy = "They can be tasks, runs, benchmarks, or a setting that has no column."
        raise refuse(table.path, f"cannot take its headings as the {name}", remedy)
    reading = f"Scored one column for each {name}: {some(table.titles[key] for key in keys)}."
    return unfolded, columns, reading


def _one_row_a_cell(table: Table, keys: list[str], name: str) -> Table:
    """Makes a row of each filled cell under `keys`. `name` is what those headings stand for."""
    spread = set(keys)
    titles = {key: title for key, title in table.titles.items() if key not in spread}
    filled = sum(len(table.rows) - table.column(key).count("") for key in keys)
    if filled > MOST_ROWS:
        raise too_large(table.path, f"has more than {MOST_ROWS:,} episodes", "Split it.")
    check_size(table.path, filled, len(titles) + 2)
    positions, headings, cells = array("q"), list[str](), list[str]()
    kinds = [(table.titles[key], is_percentage(key)) for key in keys]
    for position, row in enumerate(table.tuples(keys)):
        for cell, (heading, in_percent) in compress(zip(row, kinds, strict=True), row):
            positions.append(position)
            headings.append(heading)
            cells.append(f"{cell}%" if in_percent and cell[-1].isdigit() else cell)
    columns = {key: list(map(table.column(key).__getitem__, positions)) for key in titles}
    titles |= {_HEADING: name, _CELL: "score"}
    lines, place = table.lines, table.place
    return replace(
        table,
        keys=list(titles),
        titles=titles,
        rows=Cells(range(filled), columns | {_HEADING: headings, _CELL: cells}),
        place=lambda number: f"{place(lines[positions[number]])}, {headings[number]}",
    )


def _is_mostly_scores(table: Table, key: str) -> bool:
    """One bad cell must refuse the table, and not drop its column."""
    cells = Counter(filter(None, table.column(key)))
    numbers = sum(times for cell, times in cells.items() if rough_score(cell, key) is not None)
    return 2 * numbers >= max(cells.total(), 1) or bool(try_column(table, "score", key))


def _holds_names(table: Table, key: str) -> bool:
    if key.startswith("@") or has_word(key, _NAMING):
        return True
    return any(table.column(key)) and not _is_mostly_scores(table, key)


def _ask(table: Table, columns: Columns) -> InputError:
    """Returns a refusal with the flags for each way to read the table."""
    score = columns.fields.get("score")
    names = [key for key in columns.unread if key != score and _holds_names(table, key)]
    names.sort(key=lambda key: not key.startswith((KEY, CORNER)))
    scores = [key for key in _possible_scores(table, columns.unread) if key not in names]
    scored = " or ".join(flag("score", table.titles[key]) for key in scores[:3])
    listed = f"Its columns are {some(table.titles.values(), 12)}."
    overall = "" if columns.tasks else " If it holds overall scores, give --reported."
    if score:
        flags = [flag("task", table.titles[key]) for key in names[:3]]
        if names[:2] == [KEY, f"{KEY}2"] and "model" not in columns.settings:
            flags = [f"{flags[0]} {flag('model', names[1])}", f"{flags[1]} {flag('model', names[0])}"]
        remedy = f"Give {' or '.join(flags)}." if flags else "It needs a row for each task."
        return refuse(table.path, "has no column of tasks", remedy + overall)
    numbers = [
        key for key in columns.unread if key not in scores and is_measure(key) and is_numeric(table, key)
    ]
    ranked = " or ".join(
        f"--reward {shlex.quote(table.titles[key])}"
        + " --better higher|lower" * (not direction_of(metric_name(key)))
        for key in numbers[:4]
    )
    if not scores and ranked:
        return refuse(table.path, "has no column of scores", f"Choose what ranks it: {ranked}.{overall}")
    if not scores:
        remedy = f"{listed} Give {flag('score', 'HEADING')} for one from 0 to 1 where higher is better."
        return refuse(table.path, "has no column of scores", remedy + overall)
    first = table.titles[names[0]] if names else None
    task = "" if columns.tasks else flag("task", first or "HEADING") + " "
    model = f"{flag('model', first)} " if first and "model" not in columns.settings else ""
    readings = [f"If one is the score, give {task}{'and ' if task else ''}{scored}."]
    if len(scores) > 1 and (columns.tasks or first):
        role = "agent" if "model" in columns.settings else "model"
        readings.append(
            f"If they are {role}s, {task}{flag(role, ACROSS)}; if runs, {task}{flag('run', ACROSS)}."
        )
    if len(scores) > 1 and not columns.tasks:
        readings.append(f"If they are tasks, {model}{flag('task', ACROSS)}.")
    if ranked and columns.tasks:
        readings.append(f"To rank by another metric, give {ranked}.")
    cause = f"does not say what it holds under {some(table.titles[key] for key in scores)}"
    return refuse(table.path, cause, " ".join(readings) + overall)


def _find_score(table: Table, columns: Columns) -> str | None:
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
        found = [status, *lesser, *graded, *_possible_scores(table, free)]
    elif not found:
        found = lesser
    elif bare_name(found[0]) in ("success", "result"):
        found += [key for key in graded if try_column(table, "score", key)]
    found = list(dict.fromkeys(found))
    if any(_scores_by_line(table, key) != _scores_by_line(table, found[0]) for key in found[1:]):
        flags = " or ".join(flag("score", table.titles[key]) for key in found[:5])
        raise refuse(table.path, "has several columns that could be the score", f"Choose with {flags}.")
    return found[0] if found else None


def _scores_by_line(table: Table, key: str) -> dict[int, float | None]:
    scores, rows = try_column(table, "score", key), zip(table.lines, table.column(key), strict=True)
    return {line: scores[cell] for line, cell in rows if cell in scores}


def _possible_scores(table: Table, keys: list[str]) -> list[str]:
    return [key for key in keys if not lower_is_better(key) and try_column(table, "score", key)]


def _check_score(table: Table, key: str) -> None:
    title = table.titles[key]
    # A workbook stores a cell that shows 57% as 0.57.
    if is_percentage(key) and table.path.suffix.lower() in WORKBOOKS:
        highest = max(rough_score(cell, key) or 0 for cell in table.distinct(key))
        if 0 < highest <= 0.01:
            cause = f"has nothing above 1 under {title!r}, so 1 could be 1% or full marks"
            raise refuse(table.path, cause, "If it is full marks, take the % out of the heading.")
