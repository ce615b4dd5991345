import math
from collections import Counter
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from generator.base.workers import in_parallel, progress
from generator.cli.output import json_option, print_json, print_table, report
from runner.base.problems import InputError, refuse
from runner.experiments.own_workflow import read_workflow
from runner.experiments.suite import SHIPPED, read_references
from runner.experiments.workflows.replay import Replay, Verdict


@click.command()
@click.argument("suite", required=False)
@click.option("--only", multiple=True, metavar="PATTERN", help="Only these tasks or families. Repeatable.")
@click.option(
    "--sources",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where the data is that no package ships.",
)
@click.option(
    "--workflow",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Execute only this Python file's `workflow`, as a task of the folder SUITE.",
)
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1),
    default=0.003,
    show_default=True,
    help="The largest difference in a utility that passes.",
)
@click.option("--write", is_flag=True, help="Store the executed tables and their task files in the suite.")
@json_option
def replay(
    suite: str | None,
    only: tuple[str, ...],
    sources: Path | None,
    workflow: Path | None,
    tolerance: float,
    write: bool,
    as_json: bool,
) -> None:
    """Check a suite's reference tables by executing them again.

    SUITE is workflows-4, workflows-6 or a folder. It defaults to both shipped suites.

    \b
    Examples:
      proofboard experiment replay workflows-4 --only forecasting
      proofboard experiment replay my-suite --workflow my.py --write
    """
    from runner.experiments.workflows.replay import replays

    if math.isnan(tolerance):
        raise click.UsageError("--tolerance takes a number from 0 to 1.")
    if workflow is None:
        chosen = replays([suite] if suite else list(SHIPPED), only)
        verdicts = _replay_shipped(chosen, sources, tolerance, write)
    elif not suite or suite in SHIPPED:
        raise click.UsageError("With --workflow, name a folder of your own as SUITE.")
    elif only or sources:
        raise click.UsageError("--only and --sources do not go with --workflow.")
    else:
        verdicts = [_replay_own(suite, workflow, tolerance, write)]
    if as_json:
        print_json(map(asdict, verdicts))
    else:
        _print(verdicts)
    if any(verdict.status in ("differs", "failed") for verdict in verdicts):
        raise SystemExit(1)


def _replay_shipped(
    chosen: list["Replay"], sources: Path | None, tolerance: float, write: bool
) -> list["Verdict"]:
    from runner.experiments.workflows.replay import Verdict, execute, judge

    names = list(dict.fromkeys(one.task for one in chosen if not one.lacks(sources)))
    outcomes = in_parallel(partial(execute, sources=sources), names, "Executing", fewest=2)
    executed = dict(zip(names, outcomes, strict=True))
    verdicts = []
    for one in chosen:
        if remedy := one.lacks(sources):
            verdicts.append(Verdict(one.suite, one.task, one.family, "skipped", note=remedy))
        elif isinstance(outcome := executed[one.task], InputError):
            note = " ".join(str(problem).partition(": ")[2] for problem in outcome.problems)
            verdicts.append(Verdict(one.suite, one.task, one.family, "failed", note=note))
        else:
            verdicts.append(judge(one, outcome, tolerance, write))
    report(problem for outcome in outcomes if isinstance(outcome, InputError) for problem in outcome.problems)
    return verdicts


def _replay_own(suite: str, path: Path, tolerance: float, write: bool) -> "Verdict":
    """In this process, one configuration at a time: the user's code may not bear two copies of itself."""
    from runner.experiments.workflows.replay import Replay, judge
    from runner.experiments.workflows.tasks import execute_own, tasks

    if Path(suite).is_file():
        raise refuse(suite, "is a file", "Name a folder as SUITE.")
    workflow = read_workflow(path)
    if workflow.name in tasks():
        raise refuse(path, f"has the name of the shipped task {workflow.name}", "Rename the file.")
    one = Replay(suite, workflow.name, workflow.family, read_references(Path(suite)).get(workflow.name))
    if one.stored is None and not write:
        raise refuse(suite, f"has no table for {workflow.name}", "Add it with --write.")
    with progress("Executing", 2 ** len(workflow.options)) as advance:
        executed = execute_own(workflow, advance)
    return judge(one, executed, tolerance, write)


def _print(verdicts: list["Verdict"]) -> None:
    def row(v: "Verdict") -> tuple[object, ...]:
        difference = None if v.difference is None else f"{v.difference:.2g}"
        return v.task, v.family, v.configurations, difference, v.status, v.note

    headers = ("Task", "Family", "Configurations", "Largest difference", "Status", "")
    print_table(headers, map(row, verdicts), ("left", "left", "right", "right", "left", "left"))
    counts = Counter(verdict.status for verdict in verdicts)
    click.echo(f"\n{', '.join(f'{number} {status}' for status, number in counts.items())}.", err=True)
