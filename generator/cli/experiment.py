import click

from generator.cli.replay import replay


@click.group(commands=[replay])
def experiment() -> None:
    """Work with workflows that have on/off options."""
