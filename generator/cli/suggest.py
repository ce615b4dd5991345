from pathlib import Path

import click

from generator.cli.output import json_option, print_json, print_table
from runner.base.model import plain_key
from runner.base.problems import count, printable, refuse
from runner.experiments.ablations import Ablations, Advice, add_measurement, advise, read_ablations
from runner.experiments.estimators import ESTIMATORS
from runner.experiments.grid import Grid
from runner.experiments.own_workflow import OwnWorkflow, in_letters, read_workflow


@click.command()
@click.argument("file", metavar="MEASUREMENTS", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--next", "how_many", type=click.IntRange(1, 64), default=1, metavar="N", help="Suggest N.")
@click.option("--estimator", default="gp-bayes", metavar="NAME", help="Any numerical agent.")
@click.option("--score", metavar="COLUMN", help="The column of results, if not `utility` or `score`.")
@click.option(
    "--inactive", "rules", multiple=True, metavar="RULE", help="A known equivalence, as in 'whiten: pca=0'."
)
@click.option("--workflow", type=click.Path(path_type=Path), help="A Python file that can measure.")
@click.option(
    "--budget",
    type=click.IntRange(0),
    metavar="B",
    help="Run the workflow until it has B beside the anchors.",
)
@json_option
def suggest(
    file: Path,
    how_many: int,
    estimator: str,
    score: str | None,
    rules: tuple[str, ...],
    workflow: Path | None,
    budget: int | None,
    as_json: bool,
) -> None:
    """Choose your next ablation, and estimate each option's effect.

    MEASUREMENTS is a CSV file with a column of 0 and 1 for each option, and one named `score`.

    \b
    Examples:
      proofboard experiment suggest ablations.csv --next 3
      proofboard experiment suggest ablations.csv --workflow my_pipeline.py --budget 8
    """
    if (estimator := estimator.lower()) not in ESTIMATORS:
        raise click.BadParameter(f"use one of: {', '.join(ESTIMATORS)}.", param_hint="--estimator")
    if budget is not None and workflow is None:
        raise click.UsageError("--budget needs a --workflow to measure with.")
    own = read_workflow(workflow) if workflow else None
    ablations = Ablations(own.options, {}) if own and not file.exists() else read_ablations(file, score)
    inactive = {option: list(cases) for option, cases in own.inactive.items()} if own else {}
    for option, _, case in (rule.partition(":") for rule in rules):
        for letter, cases in in_letters("--inactive", {option.strip(): case}, ablations.options).items():
            inactive.setdefault(letter, []).extend(cases)
    grid = Grid(len(ablations.options), inactive)
    if own:
        _measure(file, score, own, ablations, grid, estimator, budget)
    advice = advise(grid, ablations.measured, estimator, how_many)
    (_print_json if as_json else _print_text)(ablations, grid, advice)


def _measure(
    file: Path,
    score: str | None,
    own: OwnWorkflow,
    ablations: Ablations,
    grid: Grid,
    estimator: str,
    budget: int | None,
) -> None:
    """Each measurement is saved as it ends, so the same command carries on."""
    names = [plain_key(option) for option in ablations.options]
    if names not in ([plain_key(option) for option in own.options], list("abcdefghij"[: len(own.options)])):
        remedy = f"Give it those of {own.path}, in order: {', '.join(own.options)}."
        raise refuse(file, f"has the options {', '.join(ablations.options)}", remedy)
    while budget is not None and len(ablations.measured) < budget + 2:
        if not (chosen := advise(grid, ablations.measured, estimator, 1).next):
            break
        mask = grid.masks[chosen[0]]
        ablations.measured[chosen[0]] = utility = own.measure(mask)
        add_measurement(file, ablations.options, mask, utility, score)
        click.echo(printable(f"Measured {_in_words(ablations, mask)}: {utility:.6g}"), err=True)
    ablations.options = own.options


def _options_on(ablations: Ablations, mask: str) -> list[str]:
    return [option for option, digit in zip(ablations.options, mask, strict=True) if digit == "1"]


def _in_words(ablations: Ablations, mask: str) -> str:
    return f"{mask} ({', '.join(_options_on(ablations, mask)) or 'all off'})"


def _print_json(ablations: Ablations, grid: Grid, advice: Advice) -> None:
    """Prints every configuration, with the suggested ones first."""
    print_json(
        {
            "mask": grid.masks[index],
            "on": _options_on(ablations, grid.masks[index]),
            "next": advice.next.index(index) + 1 if index in advice.next else None,
            "measured": ablations.measured.get(index),
            "predicted": None if advice.table is None else float(advice.table[index]),
        }
        for index in dict.fromkeys((*advice.next, *range(grid.size)))
    )


def _print_text(ablations: Ablations, grid: Grid, advice: Advice) -> None:
    for position, index in enumerate(advice.next):
        words = _in_words(ablations, grid.masks[index])
        click.echo(printable(f"{'Then' if position else 'Measure next'}: {words}"))
    if not advice.next:
        click.echo("Nothing is left to measure.")
    if (table := advice.table) is None:
        return
    click.echo(
        f"\nEffects of turning each option on, from {count(len(ablations.measured), 'configuration')}:"
    )
    effects = grid.effects(table).reshape(grid.options, -1)
    rows = (
        (option, *(f"{value:+.4g}" for value in (own.mean(), own.min(), own.max())))
        for option, own in zip(ablations.options, effects, strict=True)
    )
    print_table(("Option", "Mean", "Lowest", "Highest"), rows, ("left", *["right"] * 3))
    if len(ablations.measured) <= grid.options:
        click.echo("That is too few to tell the options apart, so these are partly the estimator's guess.")
    for word, index in (("\nHighest", int(table.argmax())), ("Lowest", int(table.argmin()))):
        how = "measured" if index in ablations.measured else "predicted"
        words = printable(_in_words(ablations, grid.masks[index]))
        click.echo(f"{word}: {words}, {how} at {table[index]:.6g}")
