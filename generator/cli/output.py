"""Results go to stdout, as a table or JSON; problems go to stderr."""

import json
import math
import shlex
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import click
from tabulate import tabulate

from runner.base.problems import Problem, printable

STOPPED, PIPE_CLOSED = 130, 141
"""A command that is cut short exits as a shell reports SIGINT and SIGPIPE."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print a JSON list of objects instead.")


def report(problems: Iterable[Problem], to_stdout: bool = False) -> None:
    """Errors come last, where they are seen."""
    for problem in sorted(dict.fromkeys(problems), key=lambda problem: problem.severity == "error"):
        severity, _, text = str(problem).partition(":")
        colour = "red" if problem.severity == "error" else "yellow"
        click.echo(f"{click.style(severity, fg=colour, bold=True)}:{text}", err=not to_stdout)


def print_json(rows: Iterable[Mapping[str, Any]]) -> None:
    click.echo(json.dumps(_plain(list(rows)), indent=2))


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    return value if value is None or isinstance(value, int | str) else str(value)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], align: Sequence[str] | None = None
) -> None:
    table = list(rows)
    numeric = (any(type(row[i]) in (int, float, Decimal) for row in table) for i in range(len(headers)))
    sides = align or ["right" if is_number else "left" for is_number in numeric]
    cells = [[_cell(value) for value in row] for row in table]
    click.echo(
        tabulate(
            cells, [printable(h) for h in headers], disable_numparse=True, colalign=sides if cells else None
        )
    )


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1e6 else f"{value:.6g}"
    return "" if value is None else printable(str(value).lower() if isinstance(value, bool) else str(value))


def command_for(site: Path) -> str:
    """Returns how a command for this site begins, when it is typed in the user's folder."""
    return "proofboard" if site == Path() else f"proofboard -C {shlex.quote(str(site))}"


def say_next(site: Path) -> None:
    command = command_for(site)
    click.echo(f"Next: `{command} serve` shows the site, and `{command} validate` checks it.", err=True)
