"""Brings any table to one episode a row. A wide one has models, tasks or runs for headings."""

import re
from dataclasses import replace

from runner.base.problems import InputError, refuse, some
from runner.base.tables import Table
from runner.importers.base import Options
from runner.importers.table.cells import rough_score, try_column
from runner.importers.table.choices import Choices, flag
from runner.importers.table.columns import Columns, read_columns
from runner.importers.table.headings import (
    ACROSS,
    CORNER,
    KEY,
    MEASURES,
    bare_name,
    has_word,
    is_percentage,
    lower_is_better,
)
from runner.importers.table.scores import check_score, find_score, possible_scores
from runner.importers.table.totals import TOTAL

_HEADING, _CELL = "@heading", "@cell"
_RUN = re.compile(r"(run|trial|seed|attempt|repeat|rep|epoch)_?\d+")
_MODEL = re.compile(
    r"(gpt|claude|opus|sonnet|haiku|gemini|gemma|llama|qwen|mistral|mixtral|deepseek|grok|kimi|glm|phi)\d*o?|o[134]"
)
_NAMING = re.compile(r"id|idx|index|name|number|question|test|case|item|example")
_METRIC = re.compile(r"scores?|precision|recall|f1|em|acc|accuracy|bleu|rouge|judge|tokens|rate|pass|correct")


def as_episodes(table: Table, choices: Choices, options: Options) -> tuple[Table, Columns, str]:
    """Returns the rows, their columns, and a sentence on how they were read."""
    columns = read_columns(table, choices)
    if len(across := choices.across()) > 1 or (across and "score" in columns.fields):
        raise refuse(table.path, f"can be read with {ACROSS} for one role only, and no score", "Drop a flag.")
    if across:
        return _unfold(table, columns, across[0])
    if not (score := find_score(table, columns)):
        if role := _evident_role(table, columns, options):
            return _unfold(table, columns, role)
        raise _ask(table, columns)
    check_score(table, score)
    columns.fields = {role: key for role, key in columns.fields.items() if key != score} | {"score": score}
    if not columns.tasks:
        keys = [key for key in columns.unread if key.startswith(KEY)]
        if len(keys) != 1:
            raise _ask(table, columns)
        columns.tasks = keys
    columns.unread = [key for key in columns.unread if key not in (score, *columns.tasks)]
    return table, columns, f"Scored the column {table.titles[score]!r}."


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
    rows, places = dict[int, dict[str, str]](), dict[int, str]()
    for line, row in table.rows.items():
        shared = {key: cell for key, cell in row.items() if key not in spread}
        for key in filter(row.get, keys):
            is_bare = is_percentage(key) and row[key][-1].isdigit()
            places[len(rows)] = f"{table.place(line)}, {table.titles[key]}"
            rows[len(rows)] = shared | {_HEADING: table.titles[key], _CELL: row[key] + "%" * is_bare}
    name = role.removeprefix("set.")
    titles = {key: title for key, title in table.titles.items() if key not in spread}
    titles |= {_HEADING: name, _CELL: "score"}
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
    return replace(table, keys=list(titles), titles=titles, rows=rows, places=places), columns, reading


def _is_mostly_scores(table: Table, key: str) -> bool:
    """One bad cell must refuse the table, and not drop its column."""
    numbers = [rough_score(row[key], key) is not None for row in table.rows.values() if row[key]]
    return bool(try_column(table, "score", key)) or 2 * sum(numbers) >= max(len(numbers), 1)


def _holds_names(table: Table, key: str) -> bool:
    if key.startswith("@") or has_word(key, _NAMING):
        return True
    return any(row[key] for row in table.rows.values()) and not _is_mostly_scores(table, key)


def _ask(table: Table, columns: Columns) -> InputError:
    """Returns a refusal with the flags for each way to read the table."""
    score = columns.fields.get("score")
    names = [key for key in columns.unread if key != score and _holds_names(table, key)]
    names.sort(key=lambda key: not key.startswith((KEY, CORNER)))
    scores = [key for key in possible_scores(table, columns.unread) if key not in names]
    scored = " or ".join(flag("score", table.titles[key]) for key in scores[:3])
    listed = f"Its columns are {some(table.titles.values(), 12)}."
    if score:
        flags = [flag("task", table.titles[key]) for key in names[:3]]
        if names[:2] == [KEY, f"{KEY}2"] and "model" not in columns.settings:
            flags = [f"{flags[0]} {flag('model', names[1])}", f"{flags[1]} {flag('model', names[0])}"]
        remedy = "It needs a row for each task, not only overall scores."
        return refuse(
            table.path, "has no column of tasks", f"Give {' or '.join(flags)}." if flags else remedy
        )
    if not scores:
        remedy = f"{listed} Give {flag('score', 'HEADING')} for one from 0 to 1 where higher is better."
        return refuse(table.path, "has no column of scores", remedy)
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
    cause = f"does not say what it holds under {some(table.titles[key] for key in scores)}"
    return refuse(table.path, cause, " ".join(readings))
