from functools import partial
from pathlib import Path

import click

from generator.build import build_site
from generator.cli.output import report
from generator.validate.public_log import for_public_log, is_in_ci
from runner.base.files import MB
from runner.base.problems import InputError, Problem, count


@click.command()
@click.pass_obj
def build(site: Path) -> None:
    """Write the site into public/.

    The same content and results always give the same bytes. If the build fails, the previous
    public/ stays as it was. With `traces_url` in content/site.yaml, the traces go into
    public-traces/, for you to upload.
    """
    printable = partial(for_public_log, site) if is_in_ci() else list[Problem]
    try:
        built = build_site(site)
    except InputError as error:
        raise InputError(*printable(error.problems)) from None
    report(printable(built.warnings))
    home = site / "public" / "index.html"
    click.echo(f"Built {count(built.pages, 'page')} from {count(built.runs, 'run')}: {home}")
    if upload := built.upload:
        amount = f"{count(upload.files, 'file')}, {upload.new_files:,} new, {upload.size / MB:,.1f} MB"
        click.echo(f"The traces are in {upload.folder} ({amount}).")
        click.echo(f"Upload what it holds to {upload.url} before you publish the site.")
        click.echo("Files there that it no longer holds stay readable until you delete them.")
