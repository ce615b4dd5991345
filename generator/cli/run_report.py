"""What `proofboard run` prints before, during and after a job."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from statistics import fmean

import click

from generator.base.wording import UNKNOWN, dollars, points
from generator.cli.output import print_json, print_table, report
from runner.base.problems import count, printable, some, warning
from runner.jobs import hardware
from runner.jobs.episode import Order
from runner.jobs.job import Job, Tally
from runner.jobs.matrix import Entry
from runner.records.schema import Episode
from runner.records.settings import Value, as_text


def announce(job: Job, entries: list[Entry]) -> None:
    total = job.total()
    sizes = (
        count(len(entries), "entry", "entries"),
        count(job.plan.runs, "run"),
        count(len(job.tasks), "task"),
    )
    part = f" in shard {job.shard[0]} of {job.shard[1]}" if job.shard[1] > 1 else ""
    left = f"{count(total.planned, 'episode')}{part}, {total.planned - total.done:,} to play"
    click.echo(
        f"{job.plan.benchmark}: {' x '.join(sizes)}; {left}, {job.plan.concurrency} at once.", err=True
    )
    downloading = [task.name for task in job.tasks if task.downloads]
    if downloading and not all(entry.limits.network for entry in entries):
        cause = f"gives no network, and the tests of {some(downloading)} seem to download packages"
        report([warning(job.file, cause, "If they do, set `network: true`.", "settings")])


@contextmanager
def progress(job: Job) -> Iterator[Callable[[Order, Episode, Tally], None]]:
    """A bar on a terminal; elsewhere a line for each episode."""
    is_terminal, before, can_pass = sys.stderr.isatty(), job.total(), _can_pass(job)
    bar = click.progressbar(
        length=before.planned - before.done,
        file=sys.stderr,
        hidden=not is_terminal,
        width=24,
        item_show_func=_same,
    )

    def tell(order: Order, episode: Episode, total: Tally) -> None:
        passed = f"{total.passed} passed, " if can_pass else ""
        so_far = f"{total.done}/{total.planned}: {passed}{count(total.errors, 'error')}"
        so_far += f", ${total.spend_usd:.2f}" if total.spend_usd else ""
        bar.update(1, so_far)
        if not is_terminal:
            score = "unscored" if episode.score is None else f"score {episode.score:.3g}"
            click.echo(
                printable(f"[{so_far}] {order.run_id} {episode.task}: {episode.outcome}, {score}"), err=True
            )

    with bar:
        yield tell


def _can_pass(job: Job) -> bool:
    """An experiment's score is a fraction that is next to never 1."""
    return not any(task.reference for task in job.tasks)


def _mean_score(job: Job, entry: Entry) -> str:
    """Of the episodes that are saved, with equal weight for each family, as on a new board."""
    families = {task.name: task.reference.family for task in job.tasks if task.reference}
    scores = defaultdict(list)
    for episode in (e for own, run in job.ledger.runs if own.id == entry.id for e in run.episodes):
        if episode.task in families:
            scores[families[episode.task]].append(episode.score or 0)
    return f"{points(fmean(map(fmean, scores.values())))}%" if scores else UNKNOWN


def _same(text: str | None) -> str | None:
    return text


def summarise(job: Job, entries: list[Entry], as_json: bool, dry_run: bool) -> None:
    tallies = job.tallies()
    rows = [
        {
            "benchmark": job.plan.benchmark,
            "entry_id": entry.id,
            "runs": job.plan.runs,
            **asdict(tallies[entry.id]),
        }
        | {"spend_usd": tallies[entry.id].spend_usd or None, "settings": entry.settings}
        for entry in entries
    ]
    if as_json:
        print_json(rows)
        return
    shared = {k: v for k, v in entries[0].settings.items() if all(e.settings.get(k) == v for e in entries)}
    can_pass = _can_pass(job)
    table = (
        (
            entry.id,
            f"{tally.planned:,}",
            f"{tally.done:,}",
            f"{tally.passed:,}" if can_pass else _mean_score(job, entry),
            f"{tally.errors:,}",
            dollars(tally.spend_usd) if tally.spend_usd else UNKNOWN,
            _in_words({k: v for k, v in entry.settings.items() if k not in shared}),
        )
        for entry, tally in ((entry, tallies[entry.id]) for entry in entries)
    )
    headers = (
        "Entry",
        "Episodes",
        "Done",
        "Passed" if can_pass else "Recovery",
        "Errors",
        "Spent",
        "Own settings",
    )
    print_table(headers, table, ("left", *["right"] * 5, "left"))
    if dry_run:
        click.echo(printable(f"Shared settings: {_in_words(shared)}"))
        click.echo(printable(f"Tasks: {', '.join(task.name for task in job.tasks)}"))
        click.echo(f"This machine: {hardware.describe()}")


def _in_words(settings: Mapping[str, Value]) -> str:
    shown = {name: as_text(value) for name, value in settings.items()}
    if commit := shown.get("library_commit"):
        shown["library_commit"] = commit[:12]
    return ", ".join(f"{name}={text}" for name, text in shown.items())
