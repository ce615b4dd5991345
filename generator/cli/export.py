from pathlib import Path

import click

from generator import snapshots
from generator.base.folders import require_site
from generator.cli.output import json_option, print_json
from runner.base.problems import count


@click.command()
@click.argument("file", default="proofboard-snapshot.tar.gz", type=click.Path(dir_okay=False, path_type=Path))
@json_option
@click.pass_obj
def export(site: Path, file: Path, as_json: bool) -> None:
    """Write a checksummed snapshot of content/ and results/.

    The same data always gives the same bytes, and `import` restores it whole.

    \b
    Examples:
      proofboard export board.tar.gz
      proofboard -C new-site import board.tar.gz
    """
    if not file.name.lower().endswith(snapshots.SUFFIXES):
        raise click.BadParameter("end its name with .tar.gz.", param_hint="FILE")
    require_site(site)
    names = snapshots.write_snapshot(site, file)
    runs, checksum = len(snapshots.runs_among(names)), snapshots.checksum(file)
    if as_json:
        size = file.stat().st_size
        print_json([{"file": file, "files": len(names), "runs": runs, "bytes": size, "sha256": checksum}])
    else:
        click.echo(f"Exported {count(runs, 'run')} in {count(len(names), 'file')}: {file}")
        click.echo(f"SHA-256: {checksum}")
