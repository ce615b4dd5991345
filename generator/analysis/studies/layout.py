"""Lines a study's entries up by revision."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from generator.analysis.boards import Board, Entry
from generator.analysis.naming import Rivals
from runner.records.settings import as_text
from runner.records.study import TIERS, Study

_REVISION_SETTINGS = ("library_revision", "library_commit")

Pair = tuple[Entry, Entry]
"""A pair is an entry before a revision, and its like after."""


@dataclass(eq=False)
class Series:
    """A series holds the entries that differ only in the revision."""

    title: str
    model: str
    tier: str
    """Like `model`, this is the setting's own value, and is empty where it is not set."""
    entries: dict[str, Entry]
    """The keys are revisions."""

    def counted(self, revision: str) -> Entry | None:
        entry = self.entries.get(revision)
        return entry if entry and entry.counted else None


@dataclass(frozen=True)
class Layout:
    revisions: dict[str, str | None]
    """Each revision maps to its commit, and the oldest comes first."""
    series: list[Series]

    @property
    def counted(self) -> list[str]:
        """Returns the revisions that have a counted run."""
        return [name for name in self.revisions if any(one.counted(name) for one in self.series)]


def lay_out(board: Board, study: Study) -> Layout:
    """A name run at several commits is several revisions: all but the pinned one get `@commit`."""
    entries = sorted(
        (e for e in board.entries.values() if e.runs and "library_revision" in e.settings), key=_started
    )
    pinned = {revision.name: _digits(revision.commit or "") for revision in study.revisions}
    commits: dict[str, dict[str, None]] = {name: {} for name in pinned}
    for entry in entries:
        commits.setdefault(_text(entry, "library_revision"), {})[_commit(entry)] = None

    revisions: dict[str, str | None] = {}
    labels: dict[tuple[str, str], str] = {}
    for name, seen in commits.items():
        pin = pinned.get(name, "")
        # Runs of another commit must never pass for the pinned one's, even before that has any.
        matching = [commit for commit in seen if commit.startswith(pin)]
        present = matching[-1] if matching else pin if any(seen) else ""
        for commit in (commit for commit in seen if commit != present):
            labels[name, commit] = f"{name}@{commit[:12] or 'unpinned'}"
            revisions[labels[name, commit]] = commit or None
        labels[name, present] = name
        revisions[name] = present or pin or None

    found: dict[Any, Series] = {}
    for entry in entries:
        rest = frozenset((n, as_text(v)) for n, v in entry.settings.items() if n not in _REVISION_SETTINGS)
        series = found.setdefault(rest, Series("", _text(entry, "model"), _text(entry, "tier"), {}))
        series.entries[labels[_text(entry, "library_revision"), _commit(entry)]] = entry
    _name(board, list(found.values()))
    return Layout(revisions, sorted(found.values(), key=lambda s: (s.model, tier_order(s.tier), s.title)))


def pairs(series: list[Series], before: str, after: str) -> list[Pair]:
    return [(a, b) for one in series if (a := one.counted(before)) and (b := one.counted(after))]


def tier_order(tier: str) -> tuple[int, str]:
    return TIERS.index(tier) if tier in TIERS else len(TIERS), tier


def _name(board: Board, series: list[Series]) -> None:
    firsts = [next(iter(one.entries.values())) for one in series]
    rests = [{n: v for n, v in first.settings.items() if n not in _REVISION_SETTINGS} for first in firsts]
    namesakes: dict[tuple[str, str], Rivals] = defaultdict(Rivals)
    for first, rest in zip(firsts, rests, strict=True):
        namesakes[first.title, first.agent].append(rest)
    for one, first, rest in zip(series, firsts, rests, strict=True):
        details = board.names.details(rest, namesakes[first.title, first.agent]).values()
        one.title = " · ".join(filter(None, (first.title, "" if first.only_agent else first.agent, *details)))


def _text(entry: Entry, setting: str) -> str:
    return as_text(entry.settings.get(setting, ""))


def _commit(entry: Entry) -> str:
    return _digits(_text(entry, "library_commit"))


def _digits(commit: str) -> str:
    """Returns the hexadecimal digits of a commit, or of the digest that pins a package."""
    return commit.removeprefix("sha256:").lower()


def _started(entry: Entry) -> tuple[datetime, str]:
    return entry.runs[0].metrics["started_at"] or datetime.max, _text(entry, "library_revision")
