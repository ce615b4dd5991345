from pathlib import Path

import click

from generator.cli.output import command_for, report
from generator.starter import REQUIREMENT_FILE, own_requirement, start_site
from runner.base.problems import warning


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--install-from", metavar="URL", help="Where workflows get Proofboard. Defaults to where you got it."
)
@click.pass_obj
def init(site: Path, folder: Path | None, install_from: str | None) -> None:
    """Start a site in DIR, ready to push to GitHub. Files that are already there are kept.

    \b
    Example:
      proofboard init my-board
    """
    root = site / folder if folder else site
    if install_from and not install_from.startswith(("git+https://", "https://")):
        raise click.BadParameter(
            "write git+https://HOST/PATH@COMMIT, or a wheel's URL.", param_hint="--install-from"
        )
    written = start_site(root, f"proofboard @ {install_from}" if install_from else own_requirement())
    name, command = root.resolve() if root == Path() else root, command_for(root)
    click.echo(f"Started a site in {name}." if written else f"{name} is already a site; nothing changed.")
    if not (root / REQUIREMENT_FILE).exists():
        cause = "was not written, because this copy of Proofboard came from no public address"
        remedy = (
            f"Only the GitHub workflows need it: run `{command} init --install-from git+https://...@COMMIT`."
        )
        report([warning(root / REQUIREMENT_FILE, cause, remedy, code="missing")])
    click.echo(f"Next: `{command} import PATH/TO/RESULTS`, or `{command} run PLAN`.", err=True)
