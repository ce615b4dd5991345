"""A benchmark's board, and the data from which the browser draws its other views."""

from collections import defaultdict
from typing import Any

from generator import wording
from generator.boards import METRICS, Board, Entry, Run
from generator.output import Output
from generator.pages.episodes import HAS_TRACE, grouped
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
    results = {
        run_id: _results(board, rows)
        for run_id, rows in grouped(site, board, "run_id", f"task, score, {HAS_TRACE}")
    }
    return {
        "id": board.id,
        "title": board.title,
        "site": site.content.config.title,
        "url": site.content.config.url,
        "k": board.ranked[0].metrics["k"] if board.ranked else 1,
        "tasks": [vars(task) for task in board.tasks],
        "settings": _settings(board),
        "named": list(TITLES),
        "aliases": site.content.curation.aliases,
        "entries": [_entry(board, entry, results) for entry in board.ranked],
        "unranked": [
            id
            for entry in board.entries.values()
            if not entry.metrics
            for id in (entry.id, *entry.former_ids)
        ],
    }


def _results(board: Board, rows: list[tuple[Any, ...]]) -> dict[str, Any]:
    """A run's scores in the order of the board's tasks; as one digit a task where all are 0 or 1."""
    by_task = {task: (score or 0, has_trace) for _, task, score, has_trace in rows}
    found = [by_task.get(task.name, (0, False)) for task in board.tasks]
    scores = [score for score, _ in found]
    traced = "".join(["1" if has_trace else "0" for _, has_trace in found])
    packed = "".join(["1" if score else "0" for score in scores]) if set(scores) <= {0, 1} else scores
    return {"scores": packed, "traced": traced if "1" in traced else ""}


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


def _entry(board: Board, entry: Entry, results: dict[str, dict[str, Any]]) -> dict[str, Any]:
    return {
        "id": entry.id,
        "former": entry.former_ids,
        "title": entry.title,
        "subtitle": entry.subtitle,
        "colour": entry.colour,
        "settings": {name: as_text(value) for name, value in entry.settings.items()},
        "metrics": {column: entry.metrics[column] for column in _ENTRY_COLUMNS},
        "runs": [_run(run) | results.get(run.id, _results(board, [])) for run in entry.runs],
    }


def _run(run: Run) -> dict[str, Any]:
    started = run.metrics["started_at"]
    rounded = {c: round(v, 6) if isinstance(v := run.metrics[c], float) else v for c in _RUN_COLUMNS}
    return {"id": run.id, "started": started and wording.moment(started), **rounded}
