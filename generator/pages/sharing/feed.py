"""Writes feed.xml, an Atom feed (RFC 4287) of the posts and of the entries as they join their boards."""

import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from generator.analysis.boards import Board
from generator.analysis.contents import moment_of
from generator.pages.sharing.badges import score_of
from generator.render.output import Output
from generator.site import Site
from runner.base.problems import count

MOST_ENTRIES = 500
_UNKNOWN = datetime(1970, 1, 1, tzinfo=UTC)
"""Atom demands a time of every item. The time of the build would make an undated one new again and again."""


class Item(NamedTuple):
    address: str
    title: str
    summary: str
    published: datetime | None
    updated: datetime
    authors: tuple[str, ...] = ()


def write(site: Site, boards: list[Board], output: Output) -> None:
    config = site.content.config
    items = _newest_first([item for board in boards if not board.newer for item in _entries(board)])
    del items[MOST_ENTRIES:]
    for post in output.library.posts:
        date, changed = post.matter.date, post.matter.updated
        updated = max(filter(None, (date, changed)), default=_UNKNOWN)
        items.append(Item(post.address, post.title, post.summary, date, updated, post.matter.authors))
    base = f"{config.url.rstrip('/')}/" if config.url else ""
    feed = output.text(
        "feed.xml",
        items=_newest_first(items),
        updated=max((item.updated for item in items), default=_UNKNOWN),
        base=base,
        id_of=lambda address: uuid.uuid5(uuid.NAMESPACE_URL, f"{base or config.title}{address}").urn,
        time=lambda moment: moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z"),
    )
    output.file("feed.xml", feed)


def _newest_first(items: list[Item]) -> list[Item]:
    return sorted(items, key=lambda item: item.published or _UNKNOWN, reverse=True)


def _entries(board: Board) -> Iterator[Item]:
    """An entry is as old as its first result that counts, and was updated by its last."""
    for entry in board.bars:
        results = [run.curated for run in entry.counted] + [
            r.curated for r in entry.reports if r.metrics["counted"]
        ]
        times = [moment for result in results if (moment := moment_of(result))]
        runs = "" if entry.is_reported else f", from {count(entry.metrics['runs'], 'run')}"
        yield Item(
            f"boards/{board.id}/entries/{entry.id}.html",
            f"{entry.name} on {board.title}",
            f"It scores {score_of(board, entry)}{runs}.",
            min(times, default=None),
            max(times, default=_UNKNOWN),
        )
