"""Reads a table of reported results: one a row, or one a cell where benchmarks or models head the columns."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import NormalDist
from typing import Any
from unicodedata import normalize

from runner.base.files import too_large
from runner.base.problems import Problem, count, refuse, some, warning
from runner.base.tables import Table
from runner.importers.base import Converted, Dataset, Options
from runner.importers.common import new_run
from runner.importers.table.cells import UNKNOWN, read_column, rough_score, try_column
from runner.importers.table.choices import Choices, flag
from runner.importers.table.columns import Columns, plainly_named, read_columns
from runner.importers.table.entries import MOST_RUNS, ask_for_what_is_missing, read_settings, unread_warning
from runner.importers.table.files import read_file
from runner.importers.table.headings import (
    ACROSS,
    CORNER,
    FIELDS,
    LESSER_SCORES,
    REPORTED,
    bare_name,
    is_named,
    is_percentage,
    lower_is_better,
)
from runner.importers.table.metrics import (
    declared,
    first_outside,
    is_numeric,
    metric_name,
    ranking_direction,
    read_metric,
    take_metrics,
)
from runner.importers.table.totals import TOTAL
from runner.privacy.redaction import Redactor
from runner.records.ids import benchmark_id, run_id
from runner.records.metrics import Better

MOST_CELLS = 1_000_000
_HEADING, _CELL = "@heading", "@cell"
_SCORES = f"{FIELDS['score']} {LESSER_SCORES} value pass_rate success_rate resolve_rate resolved_rate mean"
_NO_BENCHMARK = re.compile(
    r"(rank|position|no|id|index|unnamed_\d+|year|version|shots?|context_length|speed|votes|)"
    r"|(.*_)?(average|avg|overall|total|size|params|parameters|price|tokens)(_.*)?"
)
_TALLIES = "passed failed unscored resolved solved correct runs"
_WIDTH_OF_95 = 2 * NormalDist().inv_cdf(0.975)


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    choices = Choices.of(options)
    table = read_file(job, choices)
    columns = _columns(table, choices)
    _check_size(table, len(table.rows))
    table, reading = _with_scores(_without_totals(table, columns), columns, choices, options)
    ask_for_what_is_missing(table, columns, options)
    key = columns.fields.pop("score")
    is_percent = "percent" in choices.headings
    table = _in_percent(table, [key]) if is_percent else table
    better = ranking_direction(table, key, options)
    rank_by = metric_name(key) if better else None
    values = _values(table, key, better)
    columns.metrics = {rank_by: key} if rank_by else {}
    facts = _facts(table, columns, key)
    columns.unread = [own for own in columns.unread if not is_named(own, _TALLIES) or is_percentage(own)]
    if key != _CELL:
        take_metrics(table, columns)
    metrics = {name: table.by_line(read_metric(table, own)) for name, own in columns.metrics.items()}
    described = {n: declared(table, k, better if k == key else None) for n, k in columns.metrics.items()}
    described = {name: own for name, own in described.items() if own.better or own.unit}
    titles = _benchmarks(table, columns, options, list(values))
    earlier: dict[object, list[int]] = defaultdict(list)
    converted, redactor = [], Redactor()
    for line, value in values.items():
        settings, (benchmark, title) = read_settings(table, line, columns, options.settings), titles[line]
        own = {name: cells[line] for name, cells in facts.items() if cells.get(line) is not None}
        alike = earlier[benchmark, tuple(settings.items())]
        _keep_apart(table, columns, line, alike)
        if any(table.rows[line] == table.rows[other] for other in alike):
            continue
        # A result's own date and link name it, so that a later table may list its rows in another order.
        marks = [facts[name].get(line) for name in ("started_at", "url")]
        attempt = 1 + sum(marks == [facts[name].get(n) for name in ("started_at", "url")] for n in alike)
        alike.append(line)
        name = redactor.text(job.stem)
        record = {
            "benchmark": benchmark,
            "id": run_id(" ".join(map(str, filter(None, (name, *marks)))), settings, attempt),
            "settings": settings,
            "source": {
                "format": "table",
                "path": source,
                "attempt": attempt,
                "supplied": sorted(options.settings.keys() - columns.settings.keys()) or None,
                "reward": choices.headings.get("score", [None])[0],
            },
            "started_at": own.pop("started_at", None),
            "url": own.pop("url", options.url),
            "reported": own
            | {
                "score": None if rank_by else value,
                "rewards": {name: cells[line] for name, cells in metrics.items() if line in cells} or None,
            },
            "episodes": [],
        }
        run = new_run(record, options, f"{job}: {table.place(line)}")
        converted.append(Converted(run, Dataset(title, metrics=described, rank_by=rank_by), {}, reading))
    if not converted:
        raise refuse(job, f"has no result under {table.titles[key]!r}", "Add a row for each result.")
    if blank := [line for line in table.rows if line not in values]:
        cause = f"has {count(len(blank), 'row')} without a result, left out"
        report.append(warning(job, cause, "Fill in those that have one.", table.place(blank[0])))
    report += unread_warning(table, columns)
    yield from converted


def _check_size(table: Table, results: int) -> None:
    if results > MOST_RUNS:
        raise too_large(table.path, f"has more than {MOST_RUNS:,} reported results", "Split it.")
    if len(table.rows) * len(table.titles) > MOST_CELLS:
        raise too_large(table.path, f"has over {MOST_CELLS:,} cells", "Leave some columns out, or split it.")


def _columns(table: Table, choices: Choices) -> Columns:
    columns, chosen = read_columns(table, choices), choices.keys(table)
    if columns.tasks and ("benchmark" in columns.fields or "task" in chosen):
        cause = f"has a column of tasks ({table.titles[columns.tasks[0]]!r}), so it holds episodes"
        raise refuse(table.path, cause, "Import it without --reported.")
    others = [columns.fields.pop(name) for name in list(columns.fields) if name not in (*REPORTED, "score")]
    columns.unread += [*columns.tasks, *others]
    for role, names in REPORTED.items():
        if found := chosen.get(role) or (role not in columns.fields and plainly_named(columns.unread, names)):
            columns.fields[role] = found[0]
    if chosen.get("percent"):
        columns.fields["score"] = chosen["percent"][0]
    columns.unread = [key for key in columns.unread if key not in columns.fields.values()]
    if CORNER in columns.unread and not columns.settings and "benchmark" not in columns.fields:
        columns.settings["model"] = CORNER
        columns.unread.remove(CORNER)
    return columns


def _without_totals(table: Table, columns: Columns) -> Table:
    names = [*columns.settings.values(), *filter(None, [columns.fields.get("benchmark")])]

    def is_result(row: dict[str, str]) -> bool:
        return sum(map(bool, row.values())) > 1 and not any(TOTAL.fullmatch(row[key]) for key in names)

    return replace(table, rows={line: row for line, row in table.rows.items() if is_result(row)})


def _with_scores(table: Table, columns: Columns, choices: Choices, options: Options) -> tuple[Table, str]:
    """Finds the column of results, or makes one of a wide table's cells."""
    role = next((role for role in choices.across() if role != "percent"), None)
    if role is None and "score" not in columns.fields:
        is_placed = "benchmark" in columns.fields or options.benchmark
        named = [key for key in columns.unread if is_named(key, _SCORES) and _holds_numbers(table, key)]
        percentages = [key for key in columns.unread if is_percentage(key) and not lower_is_better(key)]
        fitting = [key for key in (*named, *percentages) if try_column(table, "score", key)]
        found = [key for key in named if is_named(key, "score")] or list(dict.fromkeys(fitting)) or named
        if not is_placed and not any(is_named(key, FIELDS["score"]) for key in named):
            role = "benchmark"
        elif len(found) == 1:
            columns.fields["score"] = found[0]
            columns.unread.remove(found[0])
        else:
            numbers = found or [key for key in columns.unread if _holds_numbers(table, key)]
            flags = " or ".join(f"--reward {shlex.quote(table.titles[key])}" for key in numbers[:4])
            wide = f" If the columns are models, give {flag('model', ACROSS)}." if len(numbers) > 1 else ""
            remedy = f"Choose with {flags}.{wide}" if flags else "It needs a column of numbers."
            raise refuse(table.path, "does not say which column holds the results", remedy)
    if role:
        return _unfolded(table, columns, role)
    return table, f"Read the column {table.titles[columns.fields['score']]!r} as reported results."


def _holds_numbers(table: Table, key: str) -> bool:
    """One bad cell must refuse the table, and not drop its column."""
    cells = [row[key] for row in table.rows.values() if row[key].lower() not in UNKNOWN]
    numbers = sum(cell[-1] in "0123456789%" and rough_score(cell, key) is not None for cell in cells)
    return is_numeric(table, key) or 2 * numbers >= max(len(cells), 1)


def _unfolded(table: Table, columns: Columns, role: str) -> tuple[Table, str]:
    """A row's cost or interval belongs to no one of its results."""
    name = role.removeprefix("set.")
    keys = [key for key in columns.unread if _holds_numbers(table, key) and not key.startswith("@")]
    keys = [
        key
        for key in keys
        if not (TOTAL.fullmatch(table.titles[key]) or _NO_BENCHMARK.fullmatch(bare_name(key)))
    ]
    keys = [key for key in keys if not lower_is_better(key)]
    if not keys or name in columns.settings or not (role == "benchmark" or role.startswith("set.")):
        remedy = "Give --benchmark ID and --reward HEADING for one column of results."
        raise refuse(table.path, f"has no column of results for each {name}", remedy)
    apart = [role for role in columns.fields if role not in ("benchmark", "started_at", "url")]
    columns.unread = [key for key in columns.unread if key not in keys]
    left_out = {*keys, *(columns.fields.pop(role) for role in apart)}
    _check_size(table, sum(cell.lower() not in UNKNOWN for key in keys for cell in table.column(key)))
    rows, places = dict[int, dict[str, str]](), dict[int, str]()
    for line, row in _in_percent(table, list(filter(is_percentage, keys))).rows.items():
        shared = {key: cell for key, cell in row.items() if key not in left_out}
        for key in (key for key in keys if row[key].lower() not in UNKNOWN):
            heading = re.sub(r"\s*[(\[]?%[)\]]?$", "", table.titles[key])
            places[len(rows)] = f"{table.place(line)}, {table.titles[key]}"
            rows[len(rows)] = shared | {_HEADING: heading, _CELL: row[key]}
    columns.fields["score"] = _CELL
    (columns.fields if role == "benchmark" else columns.settings)[name] = _HEADING
    titles = table.titles | {_HEADING: name, _CELL: "score"}
    reading = f"Read one column for each {name}: {some(table.titles[key] for key in keys)}."
    return replace(table, titles=titles, rows=rows, place=places.__getitem__), reading


def _in_percent(table: Table, keys: list[str]) -> Table:
    rows = {
        line: row | {key: f"{row[key]}%" for key in keys if row[key][-1:].isdigit()}
        for line, row in table.rows.items()
    }
    return replace(table, rows=rows)


def _values(table: Table, key: str, better: Better | None) -> dict[int, float]:
    if better:
        return table.by_line(read_metric(table, key))
    if (cell := first_outside(table, key)) and not is_percentage(key):
        percent = flag("percent", ACROSS if key == _CELL else table.titles[key])
        remedy = f"For percentages give {percent}; for a scale of its own, --better higher or --better lower."
        raise table.wrong_cell(key, cell, f"A score lies between 0 and 1. {remedy}")
    return table.by_line(read_column(table, "score", key))


def _facts(table: Table, columns: Columns, key: str) -> dict[str, dict[int, Any]]:
    """Reads each result's date, link, cost and standard error. An interval is taken to be one of 95%."""
    facts: dict[str, dict[int, Any]] = defaultdict(dict)
    fields = columns.fields
    spreads = [fields[role] for role in ("standard_error", "ci_low", "ci_high") if role in fields]
    if is_percentage(key) or any(row[key].endswith("%") for row in table.rows.values()):
        table = _in_percent(table, spreads)
    for role, own in fields.items():
        if role == "url":
            facts[role] = {n: row[own] for n, row in table.rows.items() if row[own].lower() not in UNKNOWN}
            for line in (n for n, link in facts[role].items() if not re.match(r"https?://", link)):
                raise table.mistake(line, own, f"Write a link, or give {flag('ignore', table.titles[own])}.")
        elif role == "started_at":
            facts[role] = table.by_line(read_column(table, role, own))
        elif role != "benchmark":
            facts[role] = table.by_line(read_metric(table, own))
    low, high, each, tasks = (facts.pop(role, {}) for role in ("ci_low", "ci_high", "cost_per_task", "tasks"))
    for line in low.keys() & high.keys():
        facts["standard_error"].setdefault(line, round((high[line] - low[line]) / _WIDTH_OF_95, 10))
    for line in each.keys() & tasks.keys():
        facts["cost_usd"].setdefault(line, round(each[line] * tasks[line], 10))
    if each and not tasks:
        columns.metrics["cost_per_task"] = fields["cost_per_task"]
    return {"started_at": {}, "url": {}} | facts


def _benchmarks(
    table: Table, columns: Columns, options: Options, lines: list[int]
) -> dict[int, tuple[str, str]]:
    """Returns each line's benchmark, as an id and a title."""
    key = columns.fields.get("benchmark")
    written = {line: normalize("NFKC", table.rows[line][key]) if key else "" for line in lines}
    if options.benchmark:
        if len(names := Counter(written.values())) > 1:
            cause = f"holds several benchmarks ({some(names)}), so --benchmark cannot name them"
            raise refuse(table.path, cause, "Import it without.")
        return {line: (options.benchmark, written[line] or options.benchmark) for line in lines}
    found = {}
    for line, title in written.items():
        if not title:
            raise table.mistake(line, key or "", "Name it, or give --benchmark ID.")
        found[line] = benchmark_id(title), title
    return found


def _keep_apart(table: Table, columns: Columns, line: int, alike: list[int]) -> None:
    """Refuses two results of one entry that differ in a column which is not read."""
    for key in columns.unread if alike else ():
        if table.rows[line][key] != table.rows[alike[0]][key]:
            title, name = table.titles[key], re.sub(r"[^a-z0-9_]", "", bare_name(key)) or "variant"
            remedy = f"If they are different entries, give {flag(f'set.{name}', title)}"
            remedy += f"; if repeats, {flag('ignore', title)}."
            cause = f"has results of one entry that differ in {title!r}"
            raise refuse(table.path, cause, remedy, table.place(line))
