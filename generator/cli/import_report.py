"""What `import` says when it is done. What was stored goes to stdout, and the rest to stderr."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from generator.snapshots import Restored
from runner.importers import IMPORTERS
from runner.importers.ingest import Imported
from runner.importers.search import Job
from runner.records.ids import entry_id
from runner.records.problems import InputError, Problem, count, errors_in
from runner.records.store import read_run

JSON_KEYS = ("benchmark", "entry_id", "run_id", "source", "status", "episodes", "traces")


def say_stored(runs: list[Imported], added: list[Path], restored: list[Restored]) -> None:
    for snapshot in restored:
        written = len(snapshot.written)
        files = f"{count(written, 'file')} written, {len(snapshot.names) - written:,} unchanged"
        click.echo(f"Restored a snapshot of {count(len(snapshot.runs), 'run')}: {files}")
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


def say_handled(jobs: list[Job], problems: list[Problem], redacted: Counter[str]) -> None:
    formats = Counter(IMPORTERS[job.format].description for job in jobs)
    click.echo(f"Found: {', '.join(f'{name} ({n:,})' for name, n in formats.items())}.", err=True)
    errors = len({problem.file for problem in errors_in(problems)})
    warnings = sum(problem.severity == "warning" for problem in set(problems))
    skipped = f"all or part of {count(errors, 'file')} with errors" if errors else "nothing"
    besides = f", apart from anything in the {count(warnings, 'warning')} above" if warnings else ""
    click.echo(f"Skipped: {skipped}{besides}.", err=True)
    kinds = ", ".join(count(n, kind.removeprefix("a ")) for kind, n in sorted(redacted.items()))
    click.echo(f"Redacted: {kinds or 'nothing'}.", err=True)


def restored_rows(site: Path, snapshot: Restored) -> list[dict[str, Any]]:
    rows = []
    for name in snapshot.runs:
        try:
            run = read_run(site / name)
        except InputError:
            continue  # It is restored as it was exported; `validate` reports it.
        traces = sum(any(part.trace for part in (e, *(e.stages or ()))) for e in run.episodes)
        status = "new" if name in snapshot.written else "unchanged"
        values = (run.benchmark, entry_id(run.settings), run.id, name.rpartition("/")[0], status)
        rows.append(dict(zip(JSON_KEYS, (*values, len(run.episodes), traces), strict=True)))
    return rows
