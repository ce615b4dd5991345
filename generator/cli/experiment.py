import click

from generator.cli.replay import replay
from generator.cli.suggest import suggest


@click.group(commands=[replay, suggest])
def experiment() -> None:
    """Work with workflows that have on/off options."""
