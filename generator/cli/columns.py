"""The roles that `--column` gives to a table's columns."""

import click


def parse_columns(pairs: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        role, _, heading = pair.partition("=")
        if not role.strip() or not heading.strip():
            raise click.BadParameter(f"write {pair!r} as ROLE=HEADING.", param_hint="--column")
        columns[role.strip()] = heading.strip()
    return columns
