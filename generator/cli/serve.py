from pathlib import Path

import click


@click.command()
@click.option(
    "--port", default=8000, type=click.IntRange(0, 65535), show_default=True, help="0 takes any free port."
)
@click.pass_obj
def serve(site: Path, port: int) -> None:
    """Build the site, serve it on 127.0.0.1 and rebuild on every change."""
    from generator.preview import preview

    preview(site, port, lambda url: click.echo(f"Serving {url} (Ctrl-C stops)"))
