"""Writes a benchmark's board, and the data from which the browser draws its other views."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from markupsafe import Markup

from generator.analysis.boards import Board, Entry, Run
from generator.analysis.contents import board_titles, last_update, opens_the_site
from generator.analysis.lead import lead_of
from generator.base import wording
from generator.base.metrics import AMOUNTS, AXES, BAR, CHANCES
from generator.db.connection import Row
from generator.pages import board_costs, board_metrics, study
from generator.render.output import Output
from generator.site import Site
from runner.records.settings import TITLES, Value, as_text, listing_order

_OF_ENTRIES = ("ci_low", "ci_high", "position", "rank_low", "rank_high", "runs")
_RELATIVE_LINK = re.compile(r' (href|src)="(?![#/]|[a-zA-Z]+:)(?=[^<>]*>)')
_OF_RUNS = ("counted", "score", "solved")
_BYTES_A_PART = 4_000_000
_FACTS = {
    "reported": ("Evidence", {"false": "Episodes on record", "true": "Reported only"}),
    "open_weights": ("Weights", {"false": "Closed", "true": "Open"}),
    "organisation": ("Organisation", {}),
}


def write(site: Site, board: Board, output: Output) -> None:
    """The runs are most of the data and the first view needs none, so they have files of their own."""
    folder = f"boards/{board.id}/"
    data = _board(site, board, board_metrics.write(site, board, output))
    data["runs_files"] = [
        output.data(f"{folder}runs{f'.{n}' if n else ''}.js", f"runs{n or ''}", part).removeprefix(folder)
        for n, part in enumerate(_runs_in_parts(board))
    ]
    output.data(f"{folder}data.js", "board", data)
    context = {
        "board": board,
        "lead": lead_of(board),
        "priced": data["priced"],
        "updated": last_update(site, {board.id}),
        "titles": board_titles(site),
        "costs": board_costs.write(site, board, output),
        "study": study.teaser(site, board),
    }
    output.page(f"{folder}index.html", "board.html", introduction=board.introduction, **context)
    if opens_the_site(site, board):
        introduction = Markup(_RELATIVE_LINK.sub(rf"\g<0>{folder}", str(board.introduction)))
        output.page("index.html", "board.html", introduction=introduction, **context)


def write_moved(site: Site, board: Board, output: Output) -> None:
    """Links keep working after an entry has been corrected, or a run or a board has been joined."""
    moves: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for entry in board.entries.values():
        for former in entry.former_ids:
            moves["entry", f"{board.id}/entries/{former}"][f"{entry.id}.html"] = entry.name
    run_ids = {run.id for run in board.runs}
    for run in board.runs:
        for former in set(run.curated.record.other_ids()) - run_ids:
            moves["run", f"{board.id}/runs/{former}"][f"{run.id}.html"] = run.id
    for former in set(board.benchmark.former_ids) - site.content.benchmarks.keys():
        moves["board", f"{former}/index"][f"../{board.id}/index.html"] = board.title
    for (noun, path), heirs in moves.items():
        output.page(f"boards/{path}.html", "moved.html", noun=noun, heirs=heirs)


def _usage(row: Row) -> Row:
    """Picks the columns that runs and entries both have."""
    of_amounts = (name for own in AMOUNTS for name in (*own.columns, own.estimated, own.coverage) if name)
    return {name: row[name] for name in ("episodes", "timeouts", "unscored", "cached_tokens", *of_amounts)}


def _board(site: Site, board: Board, other_metrics: list[dict[str, Any]]) -> dict[str, Any]:
    """`static/js/lib/data.js` describes this shape."""
    return {
        "id": board.id,
        "title": board.title,
        "site": site.content.config.title,
        "url": site.content.config.url,
        "k": board.ranked[0].metrics["k"] if board.ranked else 1,
        "kind": {"has_passes": board.kind.has_passes, "episode_page": board.kind.episode_page},
        "metered": board.metered,
        "priced": any(entry.metrics["cost_usd"] is not None for entry in board.bars),
        "repeats": board.has_repeats,
        "metrics": {
            group: [
                metric.as_data() | {"meaning": board.kind.meaning(metric)}
                for metric in filter(board.applies, own)
            ]
            for group, own in {"bar": BAR, "chances": CHANCES, "amounts": AMOUNTS, "axes": AXES}.items()
        }
        | {"others": other_metrics},
        "scale": board.scale.as_data(),
        **_tasks(board),
        "settings": _settings(board),
        "facts": _fact_choices(site, board),
        "named": list(TITLES),
        "aliases": site.content.curation.aliases,
        "entries": [_entry(site, board, entry) for entry in board.bars],
        "unranked": [
            id
            for entry in board.entries.values()
            if not entry.metrics
            for id in (entry.id, *entry.former_ids)
        ],
    }


def _tasks(board: Board) -> dict[str, Any]:
    """Tasks may be thousands, so they share weights and categories, and a plain slug is left out."""
    kinds: dict[tuple[float, str | None], int] = {}
    rows = []
    for task, cluster in zip(board.tasks, board.weighing.clusters.tolist(), strict=True):
        row = [task.name, kinds.setdefault((task.weight, task.category), len(kinds)), cluster]
        rows.append(row if task.slug == task.name else [*row, task.slug])
    return {"task_rows": rows, "task_kinds": list(kinds)}


def _settings(board: Board) -> list[dict[str, Any]]:
    values: dict[str, set[Value]] = defaultdict(set)
    for entry in board.bars:
        for name, value in entry.settings.items():
            values[name].add(value)
    return [
        {
            "name": name,
            "title": TITLES.get(name) or re.sub(r"[_.]+", " ", name).strip().capitalize(),
            "values": [
                {"value": as_text(value), "name": _plainly(board.names.value(name, value))}
                for value in sorted(values[name], key=lambda v: (isinstance(v, str), v))
            ],
        }
        for name in sorted(values, key=listing_order)
    ]


def _plainly(value: str) -> str:
    return {"true": "on", "false": "off"}.get(value, value)


def _facts(site: Site, entry: Entry) -> dict[str, str]:
    """A reader can filter by these as by settings, though they are no part of the entry."""
    known = site.content.models.facts(as_text(entry.settings.get("model", ""))).known()
    facts = known | {"reported": entry.is_reported}
    return {name: as_text(facts[name]) for name in _FACTS if name in facts}


def _fact_choices(site: Site, board: Board) -> list[dict[str, Any]]:
    facts = [_facts(site, entry) for entry in board.bars]
    return [
        {
            "name": name,
            "title": title,
            "values": [
                {"value": value, "name": words.get(value, value)}
                for value in sorted({own[name] for own in facts if name in own})
            ],
        }
        for name, (title, words) in _FACTS.items()
    ]


def _entry(site: Site, board: Board, entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "former": entry.former_ids,
        "title": entry.title,
        "subtitle": entry.subtitle,
        "agent": entry.agent,
        "details": list(entry.details.values()),
        "colour": entry.colour,
        "settings": {name: as_text(value) for name, value in entry.settings.items()},
        "metrics": {name: entry.metrics[name] for name in (*_OF_ENTRIES, *(m.key for m in (*BAR, *CHANCES)))}
        | _usage(entry.metrics)
        | board_metrics.values_of(board, entry),
        "reported": entry.is_reported,
        "facts": _facts(site, entry),
        "runs": [],
    }


def _runs_in_parts(board: Board) -> Iterator[dict[str, list[dict[str, Any]]]]:
    """Yields the runs of each entry, in parts that any host takes. An entry may go on in the next part."""
    part: dict[str, list[dict[str, Any]]] = defaultdict(list)
    size = 0
    for entry in board.bars:
        for run in map(_run, entry.runs):
            if size > _BYTES_A_PART:
                yield part
                part, size = defaultdict(list), 0
            part[entry.id].append(run)
            size += len(str(run))
    yield part


def _run(run: Run) -> dict[str, Any]:
    started = run.metrics["started_at"]
    figures = {name: run.metrics[name] for name in _OF_RUNS} | _usage(run.metrics)
    rounded = {
        name: round(value, 6) if isinstance(value, float) else value for name, value in figures.items()
    }
    scores = [mark.score for mark in run.marks]
    traced = [mark.traced for mark in run.marks]
    return rounded | {
        "id": run.id,
        "started": started and wording.moment(started),
        "scores": _digits(scores) if set(scores) <= {0, 1} else scores,
        "lost": [position for position, mark in enumerate(run.marks) if mark.lost],
        "traced": _digits(traced) if any(traced) else "",
    }


def _digits(flags: Sequence[float]) -> str:
    return "".join("1" if flag else "0" for flag in flags)
