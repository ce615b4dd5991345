from pathlib import Path

import click

from generator.build import build_site
from generator.cli.output import report
from runner.base.problems import count


@click.command()
@click.pass_obj
def build(site: Path) -> None:
    """Write the site into public/.

    The same content and results always give the same bytes. If the build fails, the previous
    public/ stays as it was.
    """
    built = build_site(site)
    report(built.warnings)
    home = site / "public" / "index.html"
    click.echo(f"Built {count(built.pages, 'page')} from {count(built.runs, 'run')}: {home}")
