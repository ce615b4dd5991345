"""Settings given on the command line."""

import click

from runner.base.model import plain_key
from runner.privacy.redaction import endpoint_digest, why_private
from runner.records.settings import Value, canonical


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
