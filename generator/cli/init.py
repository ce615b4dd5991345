from pathlib import Path

import click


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
    import shlex

    from generator.cli.output import report
    from generator.starter import REQUIREMENT_FILE, start_site
    from generator.starter.origin import requirement
    from runner.records.problems import warning

    root = site / folder if folder else site
    if install_from and not install_from.startswith(("git+https://", "https://")):
        raise click.BadParameter(
            "write git+https://HOST/PATH@COMMIT, or a wheel's URL.", param_hint="--install-from"
        )
    written = start_site(root, f"proofboard @ {install_from}" if install_from else requirement())
    click.echo(f"Started a site in {root}." if written else f"{root} is already a site; nothing changed.")
    if not (root / REQUIREMENT_FILE).exists():
        cause = "was not written, because this copy of Proofboard came from no public address"
        remedy = "The GitHub workflows need it: run `proofboard init --install-from git+https://...@COMMIT`."
        report([warning(root / REQUIREMENT_FILE, cause, remedy)])
    where = "" if root == Path() else f" -C {shlex.quote(str(root))}"
    click.echo(f"Next: proofboard{where} import PATH/TO/JOBS, or run PLAN", err=True)
