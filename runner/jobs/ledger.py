"""The ledger notes each request's cost as it is made, so that an episode never saved still counts."""

import uuid
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from runner.base.files import read_text


class Ledger:
    """A line holds an entry's id, a ticket for one try at a task, and dollars or the word `saved`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._unsaved: dict[str, tuple[str, float]] = {}
        for line in read_text(path).splitlines() if path.is_file() else ():
            with suppress(ValueError):  # A kill can cut the last line short.
                entry_id, ticket, amount = line.split()
                self._enter(entry_id, ticket, amount)

    def unsaved(self) -> dict[str, float]:
        """Returns what each entry spent on episodes that are under way, or that were never saved."""
        totals: dict[str, float] = defaultdict(float)
        for entry_id, dollars in list(self._unsaved.values()):
            totals[entry_id] += dollars
        return totals

    def dearest_unsaved(self, entry_id: str) -> float:
        return max((dollars for own, dollars in list(self._unsaved.values()) if own == entry_id), default=0)

    def open_ticket(self) -> str:
        return uuid.uuid4().hex[:12]

    def charge(self, entry_id: str, ticket: str, dollars: float) -> None:
        self._write(entry_id, ticket, f"{dollars:.8f}")

    def settle(self, entry_id: str, ticket: str) -> None:
        """From now on, the episode's record says what it cost."""
        if ticket in self._unsaved:
            self._write(entry_id, ticket, "saved")

    def _write(self, entry_id: str, ticket: str, amount: str) -> None:
        self._enter(entry_id, ticket, amount)
        with self._path.open("a", encoding="utf-8") as file:
            file.write(f"\n{entry_id} {ticket} {amount}")

    def _enter(self, entry_id: str, ticket: str, amount: str) -> None:
        if amount == "saved":
            self._unsaved.pop(ticket, None)
        else:
            self._unsaved[ticket] = entry_id, self._unsaved.get(ticket, ("", 0))[1] + float(amount)
