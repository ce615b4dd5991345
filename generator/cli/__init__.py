"""The `proofboard` command. Only the subcommand that runs is imported, so a build never loads the runner."""

import os
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from keyword import iskeyword
from pathlib import Path
from typing import Any, cast

import click

from generator.cli.output import PIPE_CLOSED, STOPPED, report
from runner.base.problems import InputError, Problem

COMMANDS = {
    "init": "Start a site, ready to push to GitHub.",
    "import": "Convert outside results into records.",
    "run": "Run a plan, and write its records and traces.",
    "validate": "Report every problem in the site at once.",
    "build": "Write the site into public/.",
    "serve": "Preview the site, and rebuild it on every change.",
    "show": "Print the board of one benchmark, or of all.",
    "compare": "Compare two entries, or two revisions of a study.",
    "query": "Run read-only SQL over the results.",
    "export": "Write a checksummed snapshot of content/ and results/.",
    "experiment": "Plan ablations, and check or serve experiment suites.",
}
"""Each command is the function of its name, in the module of its name. `--help` lists them from here."""


class _Table(Mapping[str, click.Command]):
    """Imports a command when it is asked for."""

    def __getitem__(self, name: str) -> click.Command:
        if name not in COMMANDS:
            raise KeyError(name)
        module = f"{name}_" if iskeyword(name) else name
        command: click.Command = getattr(import_module(f"generator.cli.{module}"), module)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(COMMANDS)

    def __len__(self) -> int:
        return len(COMMANDS)


def _is_ctrl_c(error: BaseException | None) -> bool:
    """DuckDB puts an error of its own in its place, and others wrap it."""
    if isinstance(error, KeyboardInterrupt) or repr(error) == "RuntimeError('Query interrupted')":
        return True
    return error is not None and _is_ctrl_c(error.__cause__ or error.__context__)


class _Commands(click.Group):
    """Turns a user's mistake into a message and exit code 1, never a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return self._invoke(ctx)
        except BrokenPipeError:  # The work may be unfinished, or have failed, so this is no success.
            for stream in (sys.stdout, sys.stderr):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            raise SystemExit(PIPE_CLOSED) from None
        except (KeyboardInterrupt, Exception) as error:
            if not _is_ctrl_c(error):
                raise
            click.echo("\nStopped.", err=True)
            raise SystemExit(STOPPED) from None

    def _invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            report(error.problems)
        except BrokenPipeError:
            raise
        except OSError as error:
            remedy = "Check the path, its rights and the free disk space."
            report([Problem(str(error.filename or ""), error.strerror or str(error), remedy, code="system")])
        raise SystemExit(1)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=_Commands,
    commands=cast(dict[str, click.Command], _Table()),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "-C",
    "site",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    metavar="SITE",
    help="The site to work on. Defaults to the current folder.",
)
@click.version_option(package_name="proofboard")
@click.pass_context
def main(ctx: click.Context, site: Path) -> None:
    """Turn agent evaluations into a static leaderboard that a sceptic can check.

    \b
    Start with:
      proofboard init my-board
      proofboard -C my-board import path/to/jobs
      proofboard -C my-board serve
    """
    ctx.obj = site
