"""The table rows of run pages. There is one for every episode, so they are not left to a template.

Whatever a submitter wrote is escaped; the rest is ids, numbers and fixed words.
"""

from functools import lru_cache, partial
from hashlib import sha256
from html import escape
from typing import Any
from urllib.parse import quote

import msgspec
from markupsafe import Markup

from generator.analysis.boards import Board, Run
from generator.analysis.marks import HAS_TRACE, mark
from generator.db.database import Row
from generator.site import Site
from runner.base.problems import count
from runner.records.ids import safe_name
from runner.records.settings import as_text

_USAGE = """'<td>', stored.tokens(input_tokens), '<td>', stored.tokens(cached_tokens),
    '<td>', stored.tokens(output_tokens), if(cost_estimated, '<td>~', '<td>'), stored.dollars(cost_usd),"""
# One JSON text a run reaches Python twice as fast as its rows would. The last part is null for most episodes.
_EPISODES = f"""
SELECT run, to_json(list((
    task, score, outcome, concat({{usage}} '<td>', stored.duration(seconds)), {HAS_TRACE},
    CASE WHEN concat(error, trace_url, settings, conditions, shown_rewards) != '' OR retries > 0
        THEN (trace_url, error, retries, settings, conditions, shown_rewards) END
)))
FROM (SELECT *, if(score IS NULL OR contains(rewards, ','), rewards, NULL) AS shown_rewards FROM episodes)
WHERE run BETWEEN {{first}} AND {{last}}
GROUP BY run
"""
_NO_TRACE = "<small>No trace</small>"


class EpisodeRows:
    """For some of a board's runs, whose numbers are in a row and which are asked for in that order."""

    def __init__(self, site: Site, board: Board, runs: list[Run]) -> None:
        self._site, self._board, self._last = site, board, runs[-1].metrics["run"]
        self._starts = {task.name: _start(task.slug, escape(task.name)) for task in board.tasks}
        self._episodes: dict[int, str] | None = None
        shared = (self._starts, board.metered, site.content.prices, site.content.references.get(board.id))
        self._shared = sha256(ascii(shared).encode()).digest()

    def of(self, run: Run, flags: list[Row], rulings: list[Row]) -> Markup:
        badges = _badges(flags, rulings)
        own = ascii((badges, run.curated.rulings, run.curated.settings)).encode()
        inputs = (digest := self._site.digests[run.metrics["run"]]) and digest + self._shared + own
        name = f"{self._board.id}/{run.id}"
        return Markup(self._site.cache.get("rows", name, inputs, partial(self._write, run, badges)))

    def _read(self, number: int) -> Any:
        """One query serves this run and all after it, and none is needed if all are in the cache."""
        if self._episodes is None:
            usage = _USAGE if self._board.metered else ""
            sql = _EPISODES.format(usage=usage, first=number, last=self._last)
            self._episodes = dict(self._site.database.stream(sql))
        return msgspec.json.decode(self._episodes.pop(number, "[]"))

    def _write(self, run: Run, badges: dict[str, str]) -> str:
        starts, is_fraction = self._starts, self._board.experiments
        blanks = "<td>" * (7 if self._board.metered else 3)
        missing = f'<td><i class="cell missing"></i>missing{blanks}{_NO_TRACE}</tr>\n'
        rows = {name: start + missing for name, start in starts.items()} if run.metrics["missing"] else {}
        for task, score, outcome, numbers, traced, rare in self._read(run.metrics["run"]):
            start = starts.get(task) or _start(safe_name(task), f"{escape(task)} (not ranked)")
            result = _result(score, outcome, is_fraction) + (_remark(*rare[1:]) if rare else "")
            links = self._links(run, task, traced, rare and rare[0]) if traced or rare or is_fraction else ""
            rows[task] = f"{start}{result}{badges.get(task, '')}{numbers}<td>{links or _NO_TRACE}</tr>\n"
        return "".join([rows[task] for task in sorted(rows)])

    def _links(self, run: Run, task: str, traced: bool, trace_url: str | None) -> str:
        address = f"?run={run.id}&amp;task={_query(task)}"
        links = f'<a href="../experiment.html{address}">Experiment</a> ' if self._board.experiments else ""
        if traced:
            links += f'<a href="../trace.html{address}">{"Steps" if links else "Open"}</a> '
        if trace_url:
            links += f'<a href="{escape(trace_url)}" rel="noopener">Outside viewer</a>'
        return links


_query = lru_cache(4096)(quote)


def _start(slug: str, name: str) -> str:
    return f'<tr id="task-{slug}"><td>{name}'


@lru_cache(4096)
def _result(score: float | None, outcome: str, is_fraction: bool) -> str:
    _, look, words, _, _ = mark(score, is_fraction=is_fraction)
    return f'<td><i class="cell {look}"></i>{words}<td>{outcome.replace("_", " ")}'


def _remark(error: str | None, retries: int, *maps: dict[str, Any] | None) -> str:
    remarks = [error] if error else []
    if retries:
        remarks.append(f"after {count(retries, 'retry', 'retries')}")
    for values in filter(None, maps):
        remarks += (f"{name} {as_text(value)}" for name, value in values.items())
    return f" <small>{escape(', '.join(remarks))}</small>" if remarks else ""


def _badges(flags: list[Row], rulings: list[Row]) -> dict[str, str]:
    """By task."""
    badges = {row["task"]: f' <span class="badge">ruled, was {row["before"].words}</span>' for row in rulings}
    for flag in flags:
        if not flag["dismissed"]:
            link = f' <a class="badge warn" href="../{escape(flag["address"])}">{flag["title"]}</a>'
            badges[flag["task"]] = badges.get(flag["task"], "") + link
    return badges
