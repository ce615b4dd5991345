import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from generator.cli.output import json_option, print_json, print_table, report
from runner.records.problems import count, errors_in, printable, refuse

if TYPE_CHECKING:
    from runner.agents.log import Rates
    from runner.episode import Order
    from runner.job import Job, Tally
    from runner.matrix import Entry
    from runner.plans import Plan
    from runner.records.schema import Episode


def _shard(ctx: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("write I/N, with I from 1 to N.")
    return int(match[1]), int(match[2])


@click.command()
@click.argument("file", metavar="PLAN", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Print the plan and its size, and run nothing.")
@click.option(
    "--concurrency", type=click.IntRange(1), metavar="N", help="Episodes at once, in place of the plan's."
)
@click.option("--retry-errors", is_flag=True, help="Play again what ended in an infrastructure error.")
@click.option("--shard", default="1/1", callback=_shard, metavar="I/N", help="Play only the I-th of N parts.")
@click.option("--cluster", metavar="ADDRESS", help="Play episodes on the workers of this Dask scheduler.")
@json_option
@click.pass_obj
def run(
    site: Path,
    file: Path,
    dry_run: bool,
    concurrency: int | None,
    retry_errors: bool,
    shard: tuple[int, int],
    cluster: str | None,
    as_json: bool,
) -> None:
    """Run a plan, and write its records and traces.

    Each episode is saved as it ends. If the command is stopped, the same command carries on.

    \b
    Examples:
      proofboard run plan.yaml --dry-run
      proofboard run plan.yaml --shard 2/8
    """
    from generator.folders import require_site
    from runner.job import Job
    from runner.ledger import Ledger, exclusive
    from runner.matrix import expand
    from runner.plans import read_plan
    from runner.tasks import read_suite

    require_site(site)
    plan = read_plan(file)
    plan.concurrency = concurrency or plan.concurrency
    entries, tasks = expand(plan, file), read_suite(Path(plan.tasks), plan.only)
    rates = _rates(site, file, plan, entries)
    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(exclusive(site, plan))
        job = Job(file, plan, tasks, Ledger(site, plan, entries, tasks), rates, shard, retry_errors)
        _announce(job, entries)
        if not dry_run and (total := job.total()).done < total.planned:
            _work(job, entries, site, cluster)
    job.retry_errors &= dry_run
    _summarise(job, entries, as_json, dry_run)
    report(job.problems)
    if errors_in(job.problems):
        raise SystemExit(1)


def _rates(site: Path, file: Path, plan: "Plan", entries: list["Entry"]) -> dict[str, "Rates | None"]:
    """Prices for counting what is spent. A cap that could never be reached is refused."""
    from generator.content import read_content
    from generator.prices import Purchase
    from runner.agents.log import Rates

    purchases = {
        entry.id: Purchase(str(entry.settings.get("provider", "")) or None, str(model), date.today())
        for entry in entries
        if (model := entry.settings.get("model"))
    }
    found = read_content(site, []).prices.look_up(set(purchases.values())) if purchases else {}
    rates: dict[str, Rates | None] = {}
    for entry in entries:
        price = found[purchases[entry.id]] if entry.id in purchases else None
        rates[entry.id] = price and Rates(price.input, price.cached_input, price.cache_write, price.output)
        is_capped, reports_cost = plan.max_spend_usd or entry.limits.max_cost_usd, "openrouter"
        if (
            is_capped
            and entry.id in purchases
            and not price
            and entry.settings.get("provider") != reports_cost
        ):
            cause = f"caps spending, but no price is known for {entry.settings['model']}"
            raise refuse(file, cause, "Add one to content/prices.yaml; 0 will do for a model of your own.")
    return rates


def _announce(job: "Job", entries: list["Entry"]) -> None:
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


def _work(job: "Job", entries: list["Entry"], site: Path, address: str | None) -> None:
    from runner import places
    from runner.failures import Misconfigured
    from runner.keys import read_secrets
    from runner.plans import IDENTICAL

    secrets = {} if address else read_secrets(entries, job.file, site)
    kinds, wanted = {entry.limits.sandbox for entry in entries}, job.plan.hardware
    if wanted and wanted.lower() == IDENTICAL:
        wanted = job.ledger.hardware() or IDENTICAL
    where = places.cluster(address, kinds, wanted) if address else places.this_machine(kinds, wanted)
    try:
        with where as place, _progress(job.total()) as tell:
            job.ledger.add_benchmark()
            job.work(place, secrets, tell)
    except Misconfigured as error:
        raise refuse(job.file, str(error)) from None
    except KeyboardInterrupt:
        report(job.problems)
        click.echo("\nStopped. Finished episodes are saved, and the same command carries on.", err=True)
        raise SystemExit(130) from None


@contextmanager
def _progress(before: "Tally") -> Iterator[Callable[["Order", "Episode", "Tally"], None]]:
    """A bar on a terminal; elsewhere a line for each episode."""
    is_terminal = sys.stderr.isatty()
    bar = click.progressbar(
        length=before.planned - before.done,
        file=sys.stderr,
        hidden=not is_terminal,
        width=24,
        item_show_func=_same,
    )

    def tell(order: "Order", episode: "Episode", total: "Tally") -> None:
        so_far = f"{total.done}/{total.planned}: {total.passed} passed, {count(total.errors, 'error')}"
        so_far += f", ${total.spend_usd:.2f}" if total.spend_usd else ""
        bar.update(1, so_far)
        if not is_terminal:
            score = "unscored" if episode.score is None else f"score {episode.score:g}"
            click.echo(
                printable(f"[{so_far}] {order.run_id} {episode.task}: {episode.outcome}, {score}"), err=True
            )

    with bar:
        yield tell


def _same(text: str | None) -> str | None:
    return text


def _summarise(job: "Job", entries: list["Entry"], as_json: bool, dry_run: bool) -> None:
    from generator.wording import UNKNOWN, dollars
    from runner import hardware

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
    table = (
        (
            entry.id,
            *(f"{n:,}" for n in (tally.planned, tally.done, tally.passed, tally.errors)),
            dollars(tally.spend_usd) if tally.spend_usd else UNKNOWN,
            _in_words({k: v for k, v in entry.settings.items() if k not in shared}),
        )
        for entry, tally in ((entry, tallies[entry.id]) for entry in entries)
    )
    headers = ("Entry", "Episodes", "Done", "Passed", "Errors", "Spent", "Own settings")
    print_table(headers, table, ("left", *["right"] * 5, "left"))
    if dry_run:
        click.echo(printable(f"Shared settings: {_in_words(shared)}"))
        click.echo(printable(f"Tasks: {', '.join(task.name for task in job.tasks)}"))
        click.echo(f"This machine: {hardware.describe()}")


def _in_words(settings: dict[str, object]) -> str:
    return ", ".join(
        f"{name}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in settings.items()
    )
