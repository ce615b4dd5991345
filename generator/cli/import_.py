import tempfile
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from generator.cli.output import json_option, print_json, report, say_next
from runner.records.problems import InputError, Problem, errors_in, refuse, warning

if TYPE_CHECKING:
    from runner.importers.base import Options
    from runner.importers.ingest import Imported, Report
    from runner.importers.search import Job
    from runner.records.settings import Value

JOBS_WORTH_A_POOL = 8


@click.command("import")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--set", "pairs", multiple=True, metavar="KEY=VALUE", help="A setting that the source did not record."
)
@click.option(
    "--benchmark", metavar="ID", help="File the runs under this benchmark, not their dataset's name."
)
@click.option(
    "--reward", "--scorer", metavar="KEY", help="The reward or scorer that counts, where there are several."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=HEADING",
    help="For a table: what a column holds, as in task=Question.",
)
@click.option(
    "--tasks",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="For SWE-bench and WolfBench: all task ids.",
)
@click.option(
    "--answers",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="For agent-eval: the tasks' expected answers.",
)
@json_option
@click.pass_obj
def import_(
    site: Path,
    sources: tuple[str, ...],
    pairs: tuple[str, ...],
    benchmark: str | None,
    reward: str | None,
    columns: tuple[str, ...],
    tasks: Path | None,
    answers: Path | None,
    as_json: bool,
) -> None:
    """Convert outside results into records.

    It reads Harbor jobs, Inspect logs, CSV and JSON Lines tables, SWE-bench entries, ATIF traces, the
    results of WolfBench, agent-eval and WhatWorkedBench, and another site's records or snapshot.

    A SOURCE is one of those, a folder with any below it, or an archive. HOST:PATH fetches one through ssh
    and rsync. Importing twice changes nothing.

    \b
    Examples:
      proofboard import ~/harbor/jobs
      proofboard import runs.tar.zst --set variant=int4
      proofboard import gpu-box:harbor/jobs
      proofboard import scores.csv --benchmark demo --set model=small
    """
    from generator import snapshots
    from generator.cli.columns import parse_columns
    from generator.cli.import_sources import Sources, search
    from generator.folders import require_site
    from runner.importers.base import Options
    from runner.records.site_patterns import site_patterns

    options = Options(_settings(pairs), _benchmark(benchmark), reward, answers, tasks, parse_columns(columns))
    require_site(site)
    click.get_current_context().with_resource(site_patterns(site))
    problems: list[Problem] = []
    places = []
    restored = []
    redacted: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        opened = Sources(Path(scratch), problems)
        for source in sources:
            try:
                root, origin = opened.open(source)
                if not snapshots.is_snapshot(root):
                    places.append((root, origin))
                elif options == Options():
                    restored.append(snapshots.restore(root, site))
                else:
                    raise refuse(root, "is a snapshot, so no option applies", "Import it without options.")
            except InputError as error:
                problems += error.problems
        jobs = search(places, problems)
        runs = _import(jobs, site, options, problems, redacted)
        opened.discard(jobs)
    from generator.cli import import_report
    from runner.importers import ingest

    try:
        added = ingest.add_benchmarks(site, runs, problems)
    except InputError as error:
        added = []
        problems += error.problems
    problems = [*map(opened.as_named, problems), *ingest.check_labels(site, runs)]
    report(problems)
    if as_json:
        rows = [row for snapshot in restored for row in import_report.restored_rows(site, snapshot)]
        print_json(rows + [{key: getattr(run, key) for key in import_report.JSON_KEYS} for run in runs])
    else:
        import_report.say_stored(runs, added, restored)
    if runs:
        import_report.say_handled(jobs, problems, redacted)
    if (runs or restored) and not as_json:
        say_next(site)
    if errors_in(problems):
        raise SystemExit(1)


def _settings(pairs: tuple[str, ...]) -> dict[str, "Value"]:
    if not pairs:
        return {}
    from generator.cli.settings import parse_settings

    return parse_settings(pairs)


def _benchmark(name: str | None) -> str | None:
    if name is not None:
        from runner.records.ids import is_id

        if not is_id(name):
            raise click.BadParameter("use small letters, digits, dots and dashes.", param_hint="--benchmark")
    return name


def _import_counting(job: "Job", site: Path, options: "Options") -> tuple["Report", Counter[str]]:
    from runner.importers.ingest import import_job
    from runner.records.privacy import counting_redactions

    with counting_redactions() as redacted:
        return import_job(job, site, options), redacted


def _import(
    jobs: list["Job"], site: Path, options: "Options", problems: list[Problem], redacted: Counter[str]
) -> list["Imported"]:
    from generator.workers import Workers
    from runner.importers.ingest import import_job

    with Workers(len(jobs) >= JOBS_WORTH_A_POOL) as workers:
        counted = workers.map(partial(_import_counting, site=site, options=options), jobs, "Importing jobs")
    reports = [done for done, _ in counted]
    for _, counts in counted:
        redacted.update(counts)
    runs: dict[tuple[str, str], Imported] = {}
    times = Counter((run.benchmark, run.run_id) for done in reports for run in done.runs)
    for job, done in zip(jobs, reports, strict=True):
        problems += done.problems
        latest = done
        if any(times[run.benchmark, run.run_id] > 1 for run in done.runs):
            # Jobs that hold one run may have raced. In turn, parts add up and the fullest copy stays.
            latest = import_job(job, site, options)
            problems += errors_in(latest.problems)
        statuses = {run.run_id: run.status for run in done.runs}
        for run in latest.runs:
            first = runs.get(key := (run.benchmark, run.run_id))
            if first and not run.is_part:
                problems.append(
                    job.as_named(warning(job.path, f"is a copy of {first.source}", "It counts once."))
                )
            status = statuses.get(run.run_id, run.status)
            if first and (first.status == "new" or status == "unchanged"):
                status = first.status
            runs[key] = replace(run, status=status)
    return list(runs.values())
