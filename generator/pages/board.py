"""A benchmark's board, and the data from which the browser draws its other views."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from generator.analysis.boards import METRICS, Board, Entry, Run
from generator.base import wording
from generator.render.output import Output
from generator.site import Site
from runner.records.settings import TITLES, Value, as_text, listing_order

_USAGE = (
    *("input_tokens", "cached_tokens", "output_tokens", "token_coverage"),
    *("cost_usd", "cost_estimated", "cost_coverage", "seconds", "time_coverage"),
    *("episodes", "timeouts", "unscored"),
)
_ENTRY_COLUMNS = (
    *METRICS,
    "ci_low",
    "ci_high",
    "rank_low",
    "rank_high",
    "pass_at_k",
    "pass_hat_k",
    "runs",
    *_USAGE,
)
_RUN_COLUMNS = ("counted", "score", "solved", *_USAGE)


def write(site: Site, board: Board, output: Output) -> None:
    output.data(f"boards/{board.id}/data.js", "board", _board(site, board))
    output.page(f"boards/{board.id}/index.html", "board.html", board=board)


def _board(site: Site, board: Board) -> dict[str, Any]:
    """`static/js/lib/data.js` describes this shape."""
    return {
        "id": board.id,
        "title": board.title,
        "site": site.content.config.title,
        "url": site.content.config.url,
        "k": board.ranked[0].metrics["k"] if board.ranked else 1,
        "experiments": board.experiments,
        "metered": board.metered,
        "tasks": [
            {"name": t.name, "slug": t.slug, "weight": t.weight, "category": t.category} for t in board.tasks
        ],
        "settings": _settings(board),
        "named": list(TITLES),
        "aliases": site.content.curation.aliases,
        "entries": [_entry(entry) for entry in board.ranked],
        "unranked": [
            id
            for entry in board.entries.values()
            if not entry.metrics
            for id in (entry.id, *entry.former_ids)
        ],
    }


def _settings(board: Board) -> list[dict[str, Any]]:
    values: dict[str, set[Value]] = defaultdict(set)
    for entry in board.ranked:
        for name, value in entry.settings.items():
            values[name].add(value)
    return [
        {
            "name": name,
            "title": wording.setting_title(name),
            "values": [
                {"value": as_text(value), "name": board.names.value(name, value)}
                for value in sorted(values[name], key=lambda v: (isinstance(v, str), v))
            ],
        }
        for name in sorted(values, key=listing_order)
    ]


def _entry(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "former": entry.former_ids,
        "title": entry.title,
        "subtitle": entry.subtitle,
        "agent": entry.agent,
        "details": list(entry.details.values()),
        "colour": entry.colour,
        "settings": {name: as_text(value) for name, value in entry.settings.items()},
        "metrics": {column: entry.metrics[column] for column in _ENTRY_COLUMNS},
        "runs": [_run(run) for run in entry.runs],
    }


def _run(run: Run) -> dict[str, Any]:
    started = run.metrics["started_at"]
    rounded = {c: round(v, 6) if isinstance(v := run.metrics[c], float) else v for c in _RUN_COLUMNS}
    scores = [mark.score for mark in run.marks]
    kinds = set(run.marks)
    return rounded | {
        "id": run.id,
        "started": started and wording.moment(started),
        "scores": _digits(scores) if all(mark.score in (0, 1) for mark in kinds) else scores,
        "traced": _digits([mark.traced for mark in run.marks]) if any(mark.traced for mark in kinds) else "",
    }


def _digits(flags: Sequence[float]) -> str:
    return "".join(["1" if flag else "0" for flag in flags])
