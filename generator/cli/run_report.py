"""This is what `proofboard run` prints before, during and after a job."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from statistics import fmean

import click

from generator.base.wording import UNKNOWN, dollars, points
from generator.cli.output import print_json, print_table, report
from runner.base.problems import count, printable, some, warning
from runner.jobs import hardware
from runner.jobs.episode import PlannedEpisode
from runner.jobs.job import Job, OnSaved, Tally
from runner.jobs.matrix import Entry
from runner.records.schema import Episode
from runner.records.settings import Value, as_text


def announce(job: Job) -> None:
    plan, total = job.plan, job.total()
    entries = count(len(job.entries), "entry", "entries")
    size = f"{entries} x {count(plan.runs, 'run')} x {count(len(job.tasks), 'task')}"
    part = f" in shard {job.shard[0]} of {job.shard[1]}" if job.shard[1] > 1 else ""
    left = f"{count(total.planned, 'episode')}{part}, {total.planned - total.done:,} to play"
    click.echo(f"{plan.benchmark}: {size}; {left}, {plan.concurrency} at once.", err=True)
    downloading = [task.name for task in job.tasks if task.downloads]
    if downloading and not all(entry.limits.network for entry in job.entries):
        cause = f"gives no network, and the tests of {some(downloading)} seem to download packages"
        report([warning(job.file, cause, "If they do, set `network: true`.", "settings")])


@contextmanager
def progress(job: Job) -> Iterator[OnSaved]:
    """Shows a bar on a terminal, and elsewhere a line for each episode."""
    is_terminal, before, can_pass = sys.stderr.isatty(), job.total(), _can_pass(job)
    bar = click.progressbar(
        length=before.planned - before.done,
        file=sys.stderr,
        hidden=not is_terminal,
        width=24,
        item_show_func=_same,
    )

    def on_saved(planned: PlannedEpisode, episode: Episode, total: Tally) -> None:
        passed = f"{total.passed} passed, " if can_pass else ""
        so_far = f"{total.done}/{total.planned}: {passed}{count(total.errors, 'error')}"
        so_far += f", ${total.spend_usd:.2f}" if total.spend_usd else ""
        bar.update(1, so_far)
        if not is_terminal:
            score = "unscored" if episode.score is None else f"score {episode.score:.3g}"
            line = f"[{so_far}] {planned.run_id} {episode.task}: {episode.outcome}, {score}"
            click.echo(printable(line), err=True)

    with bar:
        yield on_saved


def _can_pass(job: Job) -> bool:
    """An experiment's score is a fraction that is next to never 1."""
    return not any(task.reference for task in job.tasks)


def _mean_score(job: Job, entry: Entry) -> str:
    """Returns the mean of the saved episodes, with equal weight for each family, as on a new board."""
    families = {task.name: task.reference.family for task in job.tasks if task.reference}
    scores = defaultdict(list)
    for episode in (e for own, run in job.records.runs if own.id == entry.id for e in run.episodes):
        if episode.task in families:
            scores[families[episode.task]].append(episode.score or 0)
    return f"{points(fmean(map(fmean, scores.values())))}%" if scores else UNKNOWN


def summarise(job: Job, as_json: bool, dry_run: bool) -> None:
    entries, tallies, can_pass = job.entries, job.tallies(), _can_pass(job)
    if as_json:
        print_json([_as_json(job, entry, tallies[entry.id]) for entry in entries])
        return
    shared = {k: v for k, v in entries[0].settings.items() if all(e.settings.get(k) == v for e in entries)}
    rows = []
    for entry in entries:
        tally = tallies[entry.id]
        score = f"{tally.passed:,}" if can_pass else _mean_score(job, entry)
        spent = dollars(tally.spend_usd) if tally.spend_usd else UNKNOWN
        own = _in_words({k: v for k, v in entry.settings.items() if k not in shared})
        planned, done, errors = (f"{n:,}" for n in (tally.planned, tally.done, tally.errors))
        rows.append((entry.id, planned, done, score, errors, spent, own))
    scored = "Passed" if can_pass else "Recovery"
    headers = ("Entry", "Episodes", "Done", scored, "Errors", "Spent", "Own settings")
    print_table(headers, rows, ("left", *["right"] * 5, "left"))
    if dry_run:
        click.echo(printable(f"Shared settings: {_in_words(shared)}"))
        click.echo(printable(f"Tasks: {', '.join(task.name for task in job.tasks)}"))
        click.echo(f"This machine: {hardware.describe()}")


def _as_json(job: Job, entry: Entry, tally: Tally) -> dict[str, object]:
    row = {"benchmark": job.plan.benchmark, "entry_id": entry.id, "runs": job.plan.runs, **asdict(tally)}
    return row | {"spend_usd": tally.spend_usd or None, "settings": entry.settings}


def _in_words(settings: Mapping[str, Value]) -> str:
    shown = {name: as_text(value) for name, value in settings.items()}
    if commit := shown.get("library_commit"):
        shown["library_commit"] = commit[:12]
    return ", ".join(f"{name}={text}" for name, text in shown.items())


def _same(text: str | None) -> str | None:
    return text
