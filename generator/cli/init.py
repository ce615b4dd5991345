from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.pass_obj
def init(site: Path, folder: Path | None) -> None:
    """Start a site in DIR. Files that are already there are kept.

    \b
    Example:
      proofboard init my-board
    """
    import shlex

    from generator.starter import start_site

    root = site / folder if folder else site
    written = start_site(root)
    click.echo(f"Started a site in {root}." if written else f"{root} is already a site; nothing changed.")
    where = "" if root == Path() else f" -C {shlex.quote(str(root))}"
    click.echo(f"Next: proofboard{where} import PATH/TO/JOBS, or run PLAN", err=True)
