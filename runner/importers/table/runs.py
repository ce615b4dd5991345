"""Groups a table's rows into runs. One mistake refuses the whole table, since later rows would shift."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from runner.importers.base import Converted, Dataset, Options
from runner.importers.table.cells import read_column
from runner.importers.table.columns import Columns, bare_name, read_columns
from runner.importers.table.rows import episodes_only, read_table
from runner.importers.table.settings import read_settings
from runner.records.ids import is_id, run_id, slug
from runner.records.privacy import Redactor
from runner.records.problems import InputError, Problem, count, refuse, some, warning
from runner.records.schema import SCHEMA_VERSION, Episode, Run
from runner.records.settings import Value
from runner.records.sheets import Sheet

_IDENTITY = ("task", "run", "benchmark")


class _Group(NamedTuple):
    benchmark: str
    settings: tuple[tuple[str, Value], ...]
    run: str


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    sheet = read_table(job)
    columns = read_columns(sheet, options.reward)
    _ask_for_what_is_missing(job, columns, options)
    sheet = episodes_only(sheet, columns, report)
    episodes = _episodes(sheet, columns)
    runs: dict[tuple[_Group, int], list[Episode]] = defaultdict(list)
    attempts: Counter[tuple[_Group, str]] = Counter()
    tasks: dict[str, set[str]] = defaultdict(set)
    for line, group in _groups(sheet, columns, options):
        task = episodes[line].task
        attempts[group, task] += 1
        if group.run and attempts[group, task] > 1:
            remedy = "Give each attempt its own run, or add the setting in which the two differ."
            raise refuse(job, f"repeats the task {task} in run {group.run}", remedy, f"line {line}")
        runs[group, attempts[group, task]].append(episodes[line])
        tasks[group.benchmark].add(task)
    report += [*_unread(sheet, columns), *_lookalikes(sheet, columns)]
    if short := sum(len(members) < len(tasks[group.benchmark]) for (group, _), members in runs.items()):
        cause = f"makes {count(len(runs), 'run')}, {short:,} of them without some of its tasks"
        report.append(warning(job, cause, "If none is missing, look for an empty or mistyped setting."))
    own = columns.settings.keys()
    converted = []
    for (group, attempt), members in runs.items():
        name = Redactor().text(f"{job.stem}/{group.run}" if group.run else job.stem)
        record = {
            "schema_version": SCHEMA_VERSION,
            "benchmark": group.benchmark,
            "id": run_id(name, dict(group.settings), attempt),
            "settings": dict(group.settings),
            "source": {
                "format": "table",
                "path": source,
                "job": name,
                "attempt": attempt,
                "supplied": sorted(options.settings.keys() - own) or None,
            },
            "started_at": min((e.started_at for e in members if e.started_at), default=None),
            "tasks": sorted(tasks[group.benchmark]),
            "episodes": sorted(members, key=lambda episode: episode.task),
        }
        run = Run.parse(record, job)
        converted.append(Converted(run, Dataset(group.benchmark), {}, partial(_join, run, job)))
    yield from converted


def _ask_for_what_is_missing(path: Path, columns: Columns, options: Options) -> None:
    problems = []
    if "benchmark" not in columns.fields and not options.benchmark:
        remedy = "Name it with --benchmark ID, or add a `benchmark` column."
        problems.append(Problem(str(path), "does not say which benchmark it is of", remedy))
    if not {"agent", "model"} & {*columns.settings, *options.settings}:
        remedy = "Give --set agent=NAME or --set model=NAME, or add such a column."
        problems.append(Problem(str(path), "names neither an agent nor a model", remedy))
    if problems:
        raise InputError(*problems)


def _episodes(sheet: Sheet, columns: Columns) -> dict[int, Episode]:
    values, problems = {}, list[Problem]()
    for field, column in columns.fields.items():
        try:
            if field not in _IDENTITY:
                values[field] = read_column(sheet, field, column)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    episodes, redactor = {}, Redactor()
    for line, row in sheet.rows.items():
        if not (task := row[columns.fields["task"]]):
            raise sheet.mistake(line, columns.fields["task"], "Name the task, or remove the row.")
        known: dict[str, Any] = {field: cells[line] for field, cells in values.items() if line in cells}
        try:
            episodes[line] = Episode.parse(
                {"task": redactor.name(task, sheet.path), "score": None} | known, sheet.path
            )
        except InputError as error:
            first = error.problems[0]
            place = ", ".join(filter(None, (f"line {line}", first.place)))
            raise refuse(sheet.path, first.cause, first.remedy, place) from None
    return episodes


def _groups(sheet: Sheet, columns: Columns, options: Options) -> Iterator[tuple[int, _Group]]:
    known: dict[tuple[str, ...], tuple[tuple[str, Value], ...]] = {}
    for line, row in sheet.rows.items():
        if (cells := tuple(row[column] for column in columns.settings.values())) not in known:
            known[cells] = tuple(read_settings(sheet, line, columns, options.settings).items())
        benchmark, run = options.benchmark, ""
        if not benchmark:
            written = row[columns.fields["benchmark"]]
            if not (benchmark := written if is_id(written) else slug(written)):
                raise sheet.mistake(line, columns.fields["benchmark"], "Name it, or give --benchmark ID.")
        if column := columns.fields.get("run"):
            if not row[column]:
                raise sheet.mistake(line, column, "Name the run in every row, or remove the column.")
            run = re.sub(r"^(\d+)[.,]0+$", r"\1", row[column])
        yield line, _Group(benchmark, known[cells], run)


def _unread(sheet: Sheet, columns: Columns) -> Iterator[Problem]:
    totals = [key for key in columns.ignored if bare_name(key) in ("tokens", "total_tokens")]
    others = [key for key in columns.ignored if key not in totals]
    for keys, why, remedy in (
        (others, "", "If one tells configurations apart, head it set.NAME to make it a setting."),
        (totals, ", since records keep input and output apart", "Give input_tokens and output_tokens."),
        (columns.of_tasks, ", since each task has its own value", "To make one a setting, head it set.NAME."),
    ):
        if keys:
            names = some((sheet.titles[key] for key in keys), 20)
            yield warning(sheet.path, f"ignored {count(len(keys), 'column')} ({names}){why}", remedy)


def _lookalikes(sheet: Sheet, columns: Columns) -> Iterator[Problem]:
    for column in filter(
        None, (columns.fields["task"], columns.fields.get("run"), *columns.settings.values())
    ):
        spellings: dict[str, str] = {}
        for line, row in sheet.rows.items():
            plain = normalize("NFKC", row[column]).casefold().rstrip(".")
            if spellings.setdefault(plain, row[column]) != row[column] and plain not in ("true", "false"):
                cause = "differs from an earlier row's only in spelling, and counts as another"
                remedy = "If they are one, spell them alike, delete the runs and import again."
                yield warning(sheet.path, cause, remedy, f"line {line}, {sheet.titles[column]}")
                break


def _join(run: Run, path: Path, stored: Run) -> Run:
    """Many tables are named results.csv, so one may complete a stored run but never changes it."""
    have = {episode.task: episode for episode in stored.episodes}
    if changed := [e.task for e in run.episodes if have.get(e.task, e) != e]:
        cause = f"differs in {some(changed)} from the stored run {run.id}, from a table of the same name"
        raise refuse(path, cause, "For another run, rename the file. To replace it, delete its folder first.")
    have |= {episode.task: episode for episode in run.episodes}
    update = {
        "tasks": sorted({*stored.tasks, *run.tasks}),
        "episodes": [have[task] for task in sorted(have)],
        "started_at": min(filter(None, (stored.started_at, run.started_at)), default=None),
    }
    return stored.model_copy(update=update)
