from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

import click

from generator.cli.output import json_option, print_json, report
from generator.validate.annotations import annotation, with_lines
from generator.validate.public_log import for_public_log, is_in_ci
from generator.validate.submission.git import prefix_of
from generator.validate.summary import summarise
from generator.validate.validation import Validation, validate_site, validate_submission
from runner.base.problems import Code, InputError, Problem, count, errors_in, refuse
from runner.privacy.site_patterns import site_patterns

_CODES = ", ".join(code for code in get_args(Code) if code != "near-limit")  # Only a build reports that.
_DETAILS = f"""
With `--json`, each problem has `severity`, `code`, `file`, `place`, `line`, `cause` and `remedy`. A
script should go by the code, because the wording may change. The codes are: {_CODES}.
"""


@click.command(epilog=_DETAILS)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "github"], case_sensitive=False),
    help="How to print problems: as text (the default), as JSON, or as annotations for GitHub Actions.",
)
@click.option("--base", metavar="REF", help="Check what has changed since this git branch as a submission.")
@click.option(
    "--summary",
    type=click.Path(dir_okay=False, path_type=Path),
    help="With --base, write the reviewer's summary here in place of printing it.",
)
@json_option
@click.pass_obj
def validate(site: Path, form: str | None, base: str | None, summary: Path | None, as_json: bool) -> None:
    """Report every problem in the site at once.

    Exits with 1 if any of them is an error; warnings alone exit with 0. In CI, a site with private
    tasks gets only each problem's file and kind.

    \b
    Before a pull request:
      proofboard validate --base origin/main
    """
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json contradicts --format {form}.")
    if summary and base is None:
        raise click.UsageError("--summary describes a submission, so it needs --base.")
    if summary and summary.is_symlink():
        raise refuse(summary, "is a symbolic link", "Name an ordinary file for the summary.", code="link")
    with suppress(InputError):  # Opening the site reports it, with every other problem.
        click.get_current_context().with_resource(site_patterns(site))
    try:
        found = validate_site(site) if base is None else validate_submission(site, base, summary)
    except InputError as error:
        found = Validation(list(error.problems), None)
    errors = len(errors_in(found.problems))
    form = "json" if as_json else form
    public = for_public_log(site, found.problems, is_unveiled=found.is_unveiled)
    _print(public if form == "github" or is_in_ci() else found.problems, form, site)
    if form != "json":
        checked = "" if found.runs is None else f"{count(found.runs, 'run')} checked: "
        click.echo(f"{checked}{count(errors, 'error')}, {count(len(found.problems) - errors, 'warning')}.")
    if summary:
        summary.write_text(summarise(replace(found, problems=public), lists_problems=True), encoding="utf-8")
    elif base is not None and form != "json":
        click.echo(f"\n{summarise(found, lists_problems=False)}", nl=False)
    if errors:
        raise SystemExit(1)


def _print(problems: list[Problem], form: str | None, site: Path) -> None:
    if form == "json":
        print_json(asdict(problem) | {"line": line} for problem, line in with_lines(site, problems))
    elif form == "github":
        prefix = prefix_of(site)
        for problem, line in with_lines(site, problems):
            click.echo(annotation(problem, line, prefix))
    else:
        report(problems, to_stdout=True)
