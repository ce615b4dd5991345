import click

from generator.cli.mcp import mcp
from generator.cli.replay import replay
from generator.cli.suggest import suggest


@click.group(commands=[replay, suggest, mcp])
def experiment() -> None:
    """Plan ablations, and check or serve experiment suites."""
