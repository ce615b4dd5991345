import tempfile
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from generator.cli.output import json_option, print_json, report
from runner.records.problems import InputError, Problem, count, errors_in, warning

if TYPE_CHECKING:
    from runner.importers.base import Options
    from runner.importers.ingest import Imported, Job

JOBS_WORTH_A_POOL = 8


@click.command("import")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--set", "pairs", multiple=True, metavar="KEY=VALUE", help="A setting that the source did not record."
)
@click.option(
    "--benchmark", metavar="ID", help="File the runs under this benchmark, not their dataset's name."
)
@click.option("--reward", metavar="KEY", help="The reward that is the score, where there are several.")
@click.option(
    "--answers", type=click.Path(path_type=Path), help="For agent-eval: the tasks' expected answers."
)
@json_option
@click.pass_obj
def import_(
    site: Path,
    sources: tuple[Path, ...],
    pairs: tuple[str, ...],
    benchmark: str | None,
    reward: str | None,
    answers: Path | None,
    as_json: bool,
) -> None:
    """Convert outside results into records.

    A SOURCE is a Harbor job, the results of a plan's shard, a folder with those below it, or an archive.
    Importing twice changes nothing.

    \b
    Examples:
      proofboard import ~/harbor/jobs
      proofboard import runs.tar.zst --set variant=int4
    """
    from generator.cli.settings import parse_settings
    from generator.folders import require_site
    from runner.importers import ingest
    from runner.importers.base import Options
    from runner.records.ids import is_id

    if benchmark is not None and not is_id(benchmark):
        raise click.BadParameter("use small letters, digits, dots and dashes.", param_hint="--benchmark")
    options = Options(parse_settings(pairs), benchmark, reward, answers)
    require_site(site)
    problems: list[Problem] = []
    with tempfile.TemporaryDirectory() as scratch:
        jobs = [
            job for n, source in enumerate(sources) for job in _find(source, Path(scratch, str(n)), problems)
        ]
        runs = _import(jobs, site, options, problems)
    try:
        added = ingest.add_benchmarks(site, runs, problems)
    except InputError as error:
        added = []
        problems += error.problems
    report([*problems, *ingest.check_labels(site, runs)])
    if as_json:
        columns = ("benchmark", "entry_id", "run_id", "source", "status", "episodes", "traces")
        print_json({column: getattr(run, column) for column in columns} for run in runs)
    elif runs:
        _summarise(runs, added)
    if errors_in(problems):
        raise SystemExit(1)


def _find(source: Path, scratch: Path, problems: list[Problem]) -> list["Job"]:
    from generator.workers import progress
    from runner.importers import archives, ingest

    try:
        if not archives.is_archive(source):
            return ingest.find_jobs(source, source)
        scratch.mkdir()
        with progress(f"Unpacking {source.name}", source.stat().st_size) as advance:
            archives.unpack(source, scratch, problems, advance)
        return ingest.find_jobs(scratch, source)
    except InputError as error:
        problems += error.problems
        return []


def _import(jobs: list["Job"], site: Path, options: "Options", problems: list[Problem]) -> list["Imported"]:
    from generator.workers import Workers
    from runner.importers.ingest import import_job

    with Workers(len(jobs) >= JOBS_WORTH_A_POOL) as workers:
        reports = workers.map(partial(import_job, site=site, options=options), jobs, "Importing jobs")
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


def _summarise(runs: list["Imported"], added: list[Path]) -> None:
    for benchmark in sorted({run.benchmark for run in runs}):
        own = [run for run in runs if run.benchmark == benchmark]
        statuses = ", ".join(
            f"{n:,} {status}" for status, n in sorted(Counter(run.status for run in own).items())
        )
        sizes = (
            f"{count(len(own), 'run')} ({statuses})",
            count(len({run.entry_id for run in own}), "entry", "entries"),
            count(sum(run.episodes for run in own), "episode"),
            count(sum(run.traces for run in own), "trace"),
        )
        click.echo(f"{benchmark}: {', '.join(sizes)}")
    for path in added:
        click.echo(f"Added {path}")
    click.echo(
        "Next: `proofboard show` prints the board, and `proofboard serve` builds and serves it.", err=True
    )
