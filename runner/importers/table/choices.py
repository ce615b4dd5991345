"""Holds what the user said about a table's columns, and spells the flags that say more."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from runner.base.model import plain_key
from runner.base.problems import refuse, some
from runner.base.tables import Table
from runner.importers.base import Options
from runner.importers.table.headings import (
    ACROSS,
    FIELDS,
    LESSER_SCORES,
    SETTINGS,
    bare_name,
    is_named,
    role_named,
)


@dataclass(frozen=True)
class Choices:
    headings: dict[str, list[str]]
    """This maps each role to its headings, as they were typed."""

    @classmethod
    def of(cls, options: Options) -> "Choices":
        headings = {role_named(role) or role: text.splitlines() for role, text in options.columns.items()}
        return cls(({"score": [options.reward]} if options.reward else {}) | headings)

    def names(self, role: str, keys: Iterable[str]) -> bool:
        """Tells whether one of `keys` heads the column of a task, a score or a model."""
        if chosen := {plain_key(heading) for heading in self.headings.get(role, [])} - {ACROSS}:
            return not chosen.isdisjoint(keys)
        usual = {
            "task": [FIELDS["task"]],
            "score": [FIELDS["score"], FIELDS["outcome"], LESSER_SCORES],
            "set.model": [SETTINGS["model"], SETTINGS["agent"]],
        }
        return any(is_named(key, *usual[role]) for key in keys)

    def across(self) -> list[str]:
        return [role for role, headings in self.headings.items() if ACROSS in headings]

    def keys(self, table: Table) -> dict[str, list[str]]:
        """Returns the chosen columns, by role."""
        return {
            role: [_key(table, heading) for heading in headings if heading != ACROSS]
            for role, headings in self.headings.items()
            if role not in ("sheet", "totals") and headings != [ACROSS]
        }


def _key(table: Table, heading: str) -> str:
    if (key := plain_key(heading)) in table.titles:
        return key
    if len(alike := [other for other in table.titles if is_named(other, bare_name(key))]) == 1:
        return alike[0]
    raise refuse(table.path, f"has no column named {heading!r}", f"It has {some(table.titles.values(), 20)}.")


def flag(role: str, heading: str) -> str:
    """Returns a --column flag that is ready to paste into a shell."""
    return f"--column {shlex.quote(f'{role}={heading}')}"
