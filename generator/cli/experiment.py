import click


@click.group(commands=[])
def experiment() -> None:
    """Work with workflows that have on/off options."""
