from pathlib import Path

import click

from generator.cli.output import json_option, print_json, print_table
from runner.base.model import plain_key
from runner.base.problems import count, printable, refuse
from runner.experiments.advice import Advice, advise
from runner.experiments.estimators import ESTIMATORS
from runner.experiments.grid import Grid
from runner.experiments.notebook import Notebook, add_measurement, read_notebook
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
    notebook = Notebook(own.options, {}) if own and not file.exists() else read_notebook(file, score)
    inactive = {option: list(cases) for option, cases in own.inactive.items()} if own else {}
    for option, _, case in (rule.partition(":") for rule in rules):
        for letter, cases in in_letters("--inactive", {option.strip(): case}, notebook.options).items():
            inactive.setdefault(letter, []).extend(cases)
    grid = Grid(len(notebook.options), inactive)
    if own:
        _measure(file, score, own, notebook, grid, estimator, budget)
    advice = advise(grid, notebook.measured, estimator, how_many)
    (_print_json if as_json else _print_text)(notebook, grid, advice)


def _measure(
    file: Path,
    score: str | None,
    own: "OwnWorkflow",
    notebook: "Notebook",
    grid: "Grid",
    estimator: str,
    budget: int | None,
) -> None:
    """Each measurement is saved as it ends, so the same command carries on."""
    names = [plain_key(option) for option in notebook.options]
    if names not in ([plain_key(option) for option in own.options], list("abcdefghij"[: len(own.options)])):
        remedy = f"Give it those of {own.path}, in order: {', '.join(own.options)}."
        raise refuse(file, f"has the options {', '.join(notebook.options)}", remedy)
    while budget is not None and len(notebook.measured) < budget + 2:
        if not (chosen := advise(grid, notebook.measured, estimator, 1).next):
            break
        mask = grid.masks[chosen[0]]
        notebook.measured[chosen[0]] = utility = own.measure(mask)
        add_measurement(file, notebook.options, mask, utility, score)
        click.echo(printable(f"Measured {_in_words(notebook, mask)}: {utility:.6g}"), err=True)
    notebook.options = own.options


def _on(notebook: "Notebook", mask: str) -> list[str]:
    return [option for option, digit in zip(notebook.options, mask, strict=True) if digit == "1"]


def _in_words(notebook: "Notebook", mask: str) -> str:
    return f"{mask} ({', '.join(_on(notebook, mask)) or 'all off'})"


def _print_json(notebook: "Notebook", grid: "Grid", advice: "Advice") -> None:
    """Every configuration, with the suggested ones first."""
    print_json(
        {
            "mask": grid.masks[index],
            "on": _on(notebook, grid.masks[index]),
            "next": advice.next.index(index) + 1 if index in advice.next else None,
            "measured": notebook.measured.get(index),
            "predicted": None if advice.table is None else float(advice.table[index]),
        }
        for index in dict.fromkeys((*advice.next, *range(grid.size)))
    )


def _print_text(notebook: "Notebook", grid: "Grid", advice: "Advice") -> None:
    for position, index in enumerate(advice.next):
        words = _in_words(notebook, grid.masks[index])
        click.echo(printable(f"{'Then' if position else 'Measure next'}: {words}"))
    if not advice.next:
        click.echo("Nothing is left to measure.")
    if (table := advice.table) is None:
        return
    click.echo(f"\nEffects of turning each option on, from {count(len(notebook.measured), 'configuration')}:")
    effects = grid.effects(table).reshape(grid.options, -1)
    rows = (
        (option, *(f"{value:+.4g}" for value in (own.mean(), own.min(), own.max())))
        for option, own in zip(notebook.options, effects, strict=True)
    )
    print_table(("Option", "Mean", "Lowest", "Highest"), rows, ("left", *["right"] * 3))
    if len(notebook.measured) <= grid.options:
        click.echo("That is too few to tell the options apart, so these are partly the estimator's guess.")
    for word, index in (("\nHighest", int(table.argmax())), ("Lowest", int(table.argmin()))):
        how = "measured" if index in notebook.measured else "predicted"
        click.echo(
            f"{word}: {printable(_in_words(notebook, grid.masks[index]))}, {how} at {table[index]:.6g}"
        )
