"""The roles that `--column` gives to a table's columns."""

import click

from runner.importers.table.headings import role_named

_REPEATABLE = ("task", "run", "ignore", "sheet", "totals")


def parse_columns(pairs: tuple[str, ...]) -> dict[str, str]:
    """By role. A role that is given several times has one heading a line."""
    if not pairs:
        return {}
    # The importer is slow to load, and most imports need none of it.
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
