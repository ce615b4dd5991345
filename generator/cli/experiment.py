import click

from generator.cli.mcp import mcp
from generator.cli.replay import replay
from generator.cli.suggest import suggest


@click.group(commands=[replay, suggest, mcp])
def experiment() -> None:
    """Work with workflows that have on/off options."""
