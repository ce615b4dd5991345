from dataclasses import asdict
from pathlib import Path

import click

from generator.cli.output import json_option, print_json, report
from runner.records.problems import InputError, count, errors_in


@click.command()
@json_option
@click.pass_obj
def validate(site: Path, as_json: bool) -> None:
    """Report every problem in the site at once.

    Exits with 1 if any of them is an error; warnings alone exit with 0.
    """
    from generator.site import open_site

    try:
        with open_site(site) as opened:
            problems, checked = opened.warnings, f"{count(len(opened.runs), 'run')} checked: "
    except InputError as error:
        problems, checked = list(error.problems), ""
    errors = len(errors_in(problems))
    if as_json:
        print_json(map(asdict, problems))
    else:
        report(problems, to_stdout=True)
        click.echo(f"{checked}{count(errors, 'error')}, {count(len(problems) - errors, 'warning')}.")
    if errors:
        raise SystemExit(1)
