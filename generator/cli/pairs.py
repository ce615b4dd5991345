"""Reads the pairs that `--set` and `--column` give on the command line."""

import click

from runner.base.model import plain_key
from runner.importers.table.headings import role_named
from runner.privacy.redaction import endpoint_digest, why_private
from runner.records.settings import Value, canonical

_REPEATABLE = ("task", "run", "ignore", "sheet", "totals")


def parse_settings(pairs: tuple[str, ...]) -> dict[str, Value]:
    settings: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        name = plain_key(key)
        if not equals or not value.strip():
            raise click.BadParameter(f"write {key!r} as KEY=VALUE.", param_hint="--set")
        if name in settings:
            raise click.BadParameter(f"{name} is given twice.", param_hint="--set")
        if name == "endpoint" and not value.startswith("sha256:") and set(value) & set(":/."):
            value = endpoint_digest(value)
        elif why_private(name, value) or "://" in value:
            raise click.BadParameter(f"{name} looks private, and settings are published.", param_hint="--set")
        settings[name] = value
    try:
        parsed: dict[str, Value] = canonical(settings)
    except ValueError as error:
        raise click.BadParameter("it {}. {}".format(*error.args), param_hint="--set") from None
    return parsed


def parse_columns(pairs: tuple[str, ...]) -> dict[str, str]:
    """Returns each role's heading. A role that is given several times has one heading a line."""
    columns: dict[str, str] = {}
    for pair in pairs:
        written, _, heading = (part.strip() for part in pair.partition("="))
        if not written or not heading:
            raise click.BadParameter(f"write {pair!r} as ROLE=HEADING.", param_hint="--column")
        if not (role := role_named(written)):
            roles = "task, score, run, model, agent, benchmark, outcome, cost, seconds or ignore"
            advice = f"{written!r} is no role. Use one such as {roles}, or set.NAME for any setting."
            raise click.BadParameter(advice, param_hint="--column")
        if role in columns and role not in _REPEATABLE:
            raise click.BadParameter(f"give {written!r} one heading only.", param_hint="--column")
        heading = " ".join(heading.split())
        columns[role] = f"{columns[role]}\n{heading}" if role in columns else heading
    return columns
