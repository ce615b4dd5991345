"""Writes a board's Audit tab: its flags by kind, and the maintainer's rulings."""

from collections import Counter, defaultdict
from itertools import chain, zip_longest
from urllib.parse import quote

from generator.analysis.boards import Board
from generator.analysis.marks import HAS_TRACE, mark
from generator.db.database import Row
from generator.render.output import Output
from generator.site import Site
from generator.traces.audits import AUDITS
from runner.records.ids import safe_name

PAGE, MOST_FLAGS, MOST_RULINGS = 100, 5_000, 200
_ORDER = {name: position for position, name in enumerate(AUDITS)}


def read_flags(site: Site, board: Board) -> list[Row]:
    """Open flags come first, then those of whole runs. The rest are sorted by kind and by score."""
    flags = site.database.rows("FROM flags WHERE benchmark = ?", board.id)
    for flag in flags:
        flag |= {"title": AUDITS[flag["audit"]].title, "address": f"runs/{flag['run_id']}.html"}
        if flag["task"] is not None:
            _, flag["look"], flag["words"], _, _ = mark(flag["score"], kind=board.kind)
            if flag["step"] is None:  # The episode may have no trace.
                flag["address"] += f"#task-{safe_name(flag['task'])}"
            else:
                query = f"run={flag['run_id']}&task={quote(flag['task'])}&step={quote(flag['step'])}"
                flag["address"] = f"trace.html?{query}"
    return sorted(
        flags, key=lambda f: (bool(f["dismissed"]), bool(f["task"]), _ORDER[f["audit"]], -(f["score"] or 0))
    )


def read_rulings(site: Site, board: Board) -> list[Row]:
    """Returns the episodes whose scores the maintainer has set."""
    rulings = site.database.rows(
        f"""SELECT entry_id, run_id, task, score, original_score, ruling, {HAS_TRACE} AS traced FROM episodes
        WHERE benchmark = ? AND ruling IS NOT NULL ORDER BY run, task""",
        board.id,
    )
    for row in rulings:
        row["now"], row["before"] = (mark(row[key], kind=board.kind) for key in ("score", "original_score"))
        row["address"] = (
            f"trace.html?run={row['run_id']}&task={quote(row['task'])}"
            if row["traced"]
            else f"runs/{row['run_id']}.html#task-{safe_name(row['task'])}"
        )
    return rulings


def write(site: Site, board: Board, output: Output) -> None:
    flags, rulings = read_flags(site, board), read_rulings(site, board)
    [checked] = site.database.rows("SELECT count(*) AS traces FROM process WHERE benchmark = ?", board.id)
    positions = {run.id: run.position for run in board.runs}
    listed = _within_limit(flags)
    address = None
    if listed:
        keys = ("audit", "entry_id", "task", "step", "evidence", "dismissed", "address", "look", "words")
        entries = (board.entries[id] for id in sorted({flag["entry_id"] for flag in listed}))
        data = {
            "page": PAGE,
            "kinds": {name: audit.title for name, audit in AUDITS.items()},
            "entries": {entry.id: [entry.title, entry.subtitle, entry.colour] for entry in entries},
            "flags": [
                {key: flag.get(key) for key in keys} | {"run": positions[flag["run_id"]]} for flag in listed
            ],
        }
        address = output.data(f"boards/{board.id}/flags.js", "flags", data)
    standing = [flag for flag in flags if not flag["dismissed"]]
    output.page(
        f"boards/{board.id}/audit.html",
        "audit.html",
        board=board,
        audits=AUDITS,
        traces=checked["traces"],
        episodes=sum(run.metrics["episodes"] for run in board.runs),
        counts=Counter(flag["audit"] for flag in standing),
        passed=Counter(flag["audit"] for flag in standing if flag.get("look") == "pass"),
        total=len(flags),
        standing=len(standing),
        listed=len(listed),
        flags=listed[:PAGE],
        rulings=rulings[:MOST_RULINGS],
        ruled=len(rulings),
        positions=positions,
        data=address,
    )


def _within_limit(flags: list[Row]) -> list[Row]:
    """The kinds take turns, so that a flood of one hides none of another."""
    by_kind = defaultdict(list)
    for position, flag in enumerate(flags):
        by_kind[flag["audit"]].append(position)
    turns = [position for position in chain(*zip_longest(*by_kind.values())) if position is not None]
    return [flags[position] for position in sorted(turns[:MOST_FLAGS])]
