"""Groups a table's rows into runs. One mistake refuses the whole table, since later rows would shift."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from sys import intern
from typing import NamedTuple
from unicodedata import normalize

from runner.base.files import too_large
from runner.base.problems import Problem, count, refuse, warning
from runner.base.tables import Table
from runner.importers.base import Converted, Dataset, Options
from runner.importers.common import NUMBERED_RUN, new_run
from runner.importers.packing import packed
from runner.importers.table.choices import Choices, flag
from runner.importers.table.columns import Columns
from runner.importers.table.descriptions import take_descriptions
from runner.importers.table.entries import MOST_RUNS, ask_for_what_is_missing, read_settings, unread_warning
from runner.importers.table.episodes import read_episodes
from runner.importers.table.files import read_file
from runner.importers.table.headings import FIELDS, TRIALS, bare_name, is_named
from runner.importers.table.metrics import declared, take_metrics
from runner.importers.table.repeats import keep_apart, run_columns
from runner.importers.table.shapes import as_episodes
from runner.importers.table.totals import episodes_only
from runner.privacy.redaction import Redactor
from runner.records.ids import benchmark_id, run_id
from runner.records.settings import Value

MOST_TASKS = 200_000
MOST_OF_A_RUN = 80_000
"""A benchmark's file can list this many tasks."""
MOST_RUNS_OF_AN_ENTRY = 2_000
MOST_OF_AN_ENTRY, MOST_VALUES_OF_AN_ENTRY = 125_000, 800_000
"""They are in memory together, with the stored ones."""


class _Entry(NamedTuple):
    benchmark: str
    settings: tuple[tuple[str, Value], ...]


class _Run(NamedTuple):
    entry: int
    label: str
    attempt: int
    rows: list[int]
    """These are positions in the table."""


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    choices = Choices.of(options)
    table, columns, reading = as_episodes(read_file(job, choices), choices, options)
    ask_for_what_is_missing(table, columns, options)
    table = episodes_only(table, columns, choices, report)
    _check_size(job, len(set(columns.task_names(table))), MOST_TASKS, "tasks")
    known, entries = _entries(table, columns, options)
    _check_size(job, largest := max(Counter(entries).values()), MOST_OF_AN_ENTRY, "episodes of one entry")
    overruled = [columns.fields["benchmark"]] if options.benchmark and "benchmark" in columns.fields else []
    keep_apart(table, columns, entries, columns.unread + overruled)
    take_metrics(table, columns, entries)
    values = largest * (len(columns.fields) + len(columns.metrics))
    _check_size(job, values, MOST_VALUES_OF_AN_ENTRY, "values of one entry")
    described = take_descriptions(table, columns, choices, [known[entry].benchmark for entry in entries])
    episodes = read_episodes(table, columns)
    metrics = {name: declared(table, key) for name, key in columns.metrics.items()}
    metrics = {name: own for name, own in metrics.items() if own.unit}
    if columns.rank_by:
        metrics[columns.rank_by] = declared(table, columns.fields["score"], columns.better)
    columns.runs = run_columns(table, columns, entries, "run" in choices.headings)
    runs = _runs(table, columns, entries, report)
    _check_size(job, max(len(run.rows) for run in runs), MOST_OF_A_RUN, "episodes in one run")
    most_runs = max(Counter(run.entry for run in runs).values())
    _check_size(job, most_runs, MOST_RUNS_OF_AN_ENTRY, "runs of one entry")
    report += [*unread_warning(table, columns), *_lookalikes(table, columns)]
    # Trials are the attempts of one job, where a run's label names a job of its own.
    are_trials = len(columns.runs) == 1 and is_named(columns.runs[0], TRIALS)
    trials: Counter[int] = Counter()
    tasks, starts = episodes.fields["task"], episodes.fields.get("started_at")
    stem = job.stem if columns.runs else _with_folder(job)
    converted = []
    for number, label, attempt, rows in runs:
        trials[number] += 1
        entry, attempt = known[number], trials[number] if are_trials else attempt
        title = options.benchmark or table.column(columns.fields["benchmark"])[rows[0]]
        name = Redactor().text(f"{job.stem}/{label}" if label and not are_trials else stem)
        rows.sort(key=tasks.__getitem__)
        names = list(map(tasks.__getitem__, rows))
        record = {
            "benchmark": entry.benchmark,
            "id": run_id(name, dict(entry.settings), attempt),
            "settings": dict(entry.settings),
            "source": {
                "format": "table",
                "path": source,
                "job": name,
                "attempt": attempt,
                "supplied": sorted(options.settings.keys() - columns.settings.keys()) or None,
                "run": Redactor().text(label) or None,
                "reward": choices.headings.get("score", [None])[0],
            },
            "started_at": starts and min(filter(None, map(starts.__getitem__, rows)), default=None),
            "tasks": names,
            # Redaction can make two names one, which the record then refuses.
            "episodes": episodes.records(rows) if len(set(names)) < len(names) else [],
        }
        dataset = Dataset(
            Redactor().text(title)[:200],
            metrics=metrics,
            rank_by=columns.rank_by,
            descriptions=described[entry.benchmark],
        )
        run = new_run(record, options, job)
        run.tasks = list(map(intern, run.tasks))  # Validating made a copy of each name for each run.
        converted.append((run, dataset, rows))
    for run, dataset, rows in converted:
        yield Converted(run, dataset, packed(episodes.records(rows)), reading)


def _with_folder(path: Path) -> str:
    """Returns `run2-results` for run2/results.csv, which is no new version of run1/results.csv."""
    folder = path.absolute().parent.name
    return f"{folder}-{path.stem}" if NUMBERED_RUN.fullmatch(folder.lower()) else path.stem


def _check_size(path: Path, size: int, most: int, what: str) -> None:
    if size > most:
        raise too_large(path, f"has more than {most:,} {what}", "Check what its columns hold, or split it.")


def _entries(table: Table, columns: Columns, options: Options) -> tuple[list[_Entry], list[int]]:
    """Returns the entries, and the number of each row's."""
    keys = [*columns.settings.values(), *([] if options.benchmark else [columns.fields["benchmark"]])]
    first_lines: dict[tuple[str, ...], int] = {}
    lines = list(map(first_lines.setdefault, table.tuples(keys), table.lines))
    _check_size(table.path, len(first_lines), MOST_RUNS, "entries")
    settings: dict[tuple[str, ...], tuple[tuple[str, Value], ...]] = {}
    known: dict[_Entry, int] = {}
    numbers = {}
    for cells, line in first_lines.items():
        if (own := cells[: len(columns.settings)]) not in settings:
            settings[own] = tuple(read_settings(table, line, columns, options.settings).items())
        if not (benchmark := options.benchmark or (cells[-1] and benchmark_id(cells[-1]))):
            raise table.mistake(line, keys[-1], "Name it, or give --benchmark ID.")
        numbers[line] = known.setdefault(_Entry(benchmark, settings[own]), len(known))
    return list(known), list(map(numbers.__getitem__, lines))


def _runs(table: Table, columns: Columns, entries: list[int], report: list[Problem]) -> list[_Run]:
    """Without a label, a task's repeats are counted in the table's order."""
    groups: dict[tuple[int, str], list[int]] = defaultdict(list)
    for row, group in enumerate(zip(entries, table.each(columns.runs, _label), strict=True)):
        groups[group].append(row)
        if len(groups) > MOST_RUNS:
            break
    _check_size(table.path, len(groups), MOST_RUNS, "runs")
    tasks, runs, repeats = columns.task_names(table), list[_Run](), list[tuple[int, int, str]]()
    for (entry, label), rows in groups.items():
        plays: dict[str, list[int]] = defaultdict(list)
        attempts: dict[int, list[int]] = defaultdict(list)
        for row in rows:
            if (earlier := plays[tasks[row]]) and label:
                repeats.append((row, earlier[0], label))
            else:
                earlier.append(row)
                attempts[len(earlier)].append(row)
        _check_size(table.path, len(runs) + len(attempts), MOST_RUNS, "runs")
        runs += (_Run(entry, label, attempt, own) for attempt, own in attempts.items())
    _check_labels(table, columns, sorted(repeats))
    if repeats:
        cause = f"has {count(len(repeats), 'row')} written twice, counted once"
        place = table.place(table.lines[min(repeats)[0]])
        report.append(warning(table.path, cause, "Give a new attempt its own run.", place))
    return sorted(runs, key=lambda run: run.rows[0])


def _label(cells: tuple[str, ...]) -> str:
    return "/".join(re.sub(r"^(\d+)[.,]0+$", r"\1", cell) for cell in cells if cell)


def _check_labels(table: Table, columns: Columns, repeats: list[tuple[int, int, str]]) -> None:
    """Refuses the first row that names no run, or that repeats an earlier one with another result."""
    needed = [key for key in columns.runs if bare_name(key) in FIELDS["run"].split()]
    gaps = {key: table.column(key).index("") for key in needed if "" in table.column(key)}
    first_gap = min(gaps.values(), default=len(table.rows))
    results = [table.column(key) for key in (*columns.fields.values(), *columns.metrics.values())]
    for row, earlier, label in repeats:
        if row < first_gap and any(cells[row] != cells[earlier] for cells in results):
            ignore = " ".join(flag("ignore", table.titles[key]) for key in columns.runs)
            remedy = f"Remove the row that is wrong, or count each as a run with {ignore}."
            cause = f"repeats the task {columns.task_names(table)[row]} in run {label} with another result"
            raise refuse(table.path, cause, remedy, table.place(table.lines[row]))
    if gaps:
        key = min(gaps, key=gaps.__getitem__)
        raise table.wrong_cell(key, "", "Name the run in every row, or remove the column.")


def _lookalikes(table: Table, columns: Columns) -> Iterator[Problem]:
    for column in (*columns.tasks, *columns.runs, *columns.settings.values()):
        spellings: dict[str, str] = {}
        for cell in table.distinct(column):
            plain = normalize("NFKC", cell).casefold().rstrip(".")
            if spellings.setdefault(plain, cell) != cell and plain not in ("true", "false"):
                cause = "differs from an earlier row's only in spelling, and counts as another"
                remedy = "If they are one, spell them alike, delete the runs and import again."
                place = f"{table.place(table.line_of(column, cell))}, {table.titles[column]}"
                yield warning(table.path, cause, remedy, place)
                break
