"""A page for each run with its episodes, and one for the runs that do not count.

There is a table row for every episode, so the rows are written here: a template takes twice as long.
Whatever a submitter wrote is escaped; the rest is ids, numbers and fixed words.
"""

import json
from collections import defaultdict
from functools import lru_cache
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from generator.metrics.boards import Board, Run
from generator.metrics.database import Row
from generator.metrics.marks import HAS_TRACE, mark
from generator.pages.audit import PAGE, read_flags, read_rulings
from generator.rendering.output import Output
from generator.site import Site
from generator.wording import dollars, duration, tokens
from runner.records.ids import safe_name
from runner.records.problems import count
from runner.records.settings import as_text

# The last column is null for most episodes, which keeps reading them quick.
_EPISODES = f"""
SELECT run, task, score, outcome, input_tokens, cached_tokens, output_tokens, cost_usd, cost_estimated,
    seconds, {HAS_TRACE},
    CASE WHEN concat(error, trace_url, settings, conditions, shown_rewards) != '' OR retries > 0
        THEN (error, retries, trace_url, settings, conditions, shown_rewards) END
FROM (SELECT *, if(score IS NULL OR contains(rewards, ','), rewards, NULL) AS shown_rewards FROM episodes)
WHERE run BETWEEN {{}} AND {{}}
ORDER BY run, task
"""
_NO_TRACE = "<small>No trace</small>"

_Task = tuple[str, str, str]
"""A task's name as HTML, its slug, and its name escaped for an address."""


def write(site: Site, board: Board, output: Output, part: slice) -> None:
    runs = sorted(board.runs, key=lambda run: run.metrics["run"])[part]
    tasks = {task.name: (escape(task.name), task.slug, task.query) for task in board.tasks}
    without_episodes = {run.metrics["run"]: run for run in runs}
    flags, rulings = _audit(site, board)
    sql = _EPISODES.format(min(without_episodes), max(without_episodes))  # A board's runs are in a row.
    for number, episodes in groupby(site.database.stream(sql), itemgetter(0)):
        run = without_episodes.pop(number)
        badges = _badges(flags[run.id], rulings[run.id])
        rows = {own[1]: _row(board, run.id, own, tasks, badges.get(own[1], "")) for own in episodes}
        _write_run(board, run, rows, tasks, output, flags[run.id], rulings[run.id])
    for run in without_episodes.values():
        _write_run(board, run, {}, tasks, output, flags[run.id], [])


def write_uncounted(site: Site, board: Board, output: Output) -> None:
    output.page(f"boards/{board.id}/not-counted.html", "not_counted.html", board=board)


@lru_cache(1)
def _audit(site: Site, board: Board) -> tuple[dict[str, list[Row]], dict[str, list[Row]]]:
    """Flags and rulings by run."""
    return _by_run(read_flags(site, board)), _by_run(read_rulings(site, board))


def _by_run(rows: list[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["run_id"]].append(row)
    return grouped


def _badges(flags: list[Row], rulings: list[Row]) -> dict[str, str]:
    """By task."""
    badges = {row["task"]: f' <span class="badge">ruled, was {row["before"].words}</span>' for row in rulings}
    for flag in flags:
        if not flag["dismissed"]:
            link = f' <a class="badge warn" href="../{escape(flag["address"])}">{flag["title"]}</a>'
            badges[flag["task"]] = badges.get(flag["task"], "") + link
    return badges


def _write_run(
    board: Board,
    run: Run,
    rows: dict[str, str],
    tasks: dict[str, _Task],
    output: Output,
    flags: list[Row],
    rulings: list[Row],
) -> None:
    if run.metrics["missing"]:
        missing = {name: _missing_row(board, task) for name, task in tasks.items()}
        rows = dict(sorted((missing | rows).items()))
    path, entry = f"boards/{board.id}/runs/{run.id}.html", board.entries[run.entry_id]
    audit = {"flags": flags[:PAGE], "flagged": len(flags), "rulings": rulings}
    table = Markup("".join(rows.values()))
    output.page(path, "run.html", board=board, entry=entry, run=run, rows=table, **audit)


def _row(board: Board, run_id: str, episode: tuple[Any, ...], tasks: dict[str, _Task], badges: str) -> str:
    _, task, score, outcome, read, cached, written, cost, estimated, seconds, traced, rare = episode
    name, slug, query = tasks.get(task) or (f"{escape(task)} (not ranked)", safe_name(task), quote(task))
    remark = rare and _remark(*rare)
    address = f"?run={run_id}&amp;task={query}"
    links = f'<a href="../experiment.html{address}">Experiment</a> ' if board.experiments else ""
    if traced:
        links += f'<a href="../trace.html{address}">{"Steps" if links else "Open"}</a> '
    if trace_url := rare and rare[2]:
        links += f'<a href="{escape(trace_url)}" rel="noopener">Outside viewer</a>'
    usage = ""
    if board.metered:
        price = f"{'~' if estimated else ''}{dollars(cost)}"
        usage = f"<td>{tokens(read)}<td>{tokens(cached)}<td>{tokens(written)}<td>{price}"
    return (
        f'<tr id="task-{slug}"><td>{name}{_result(score, outcome, board.experiments)}'
        f"{f' <small>{remark}</small>' if remark else ''}{badges}"
        f"{usage}<td>{duration(seconds)}<td>{links or _NO_TRACE}</tr>\n"
    )


def _missing_row(board: Board, task: _Task) -> str:
    name, slug, _ = task
    blanks = "<td>" * (7 if board.metered else 3)
    return f'<tr id="task-{slug}"><td>{name}<td><i class="cell missing"></i>missing{blanks}{_NO_TRACE}</tr>\n'


@lru_cache(4096)
def _result(score: float | None, outcome: str, is_fraction: bool) -> str:
    _, look, words, _, _ = mark(score, is_fraction=is_fraction)
    return f'<td><i class="cell {look}"></i>{words}<td>{outcome.replace("_", " ")}'


def _remark(error: str | None, retries: int, _: str | None, *maps: str | None) -> str:
    remarks = [error] if error else []
    if retries:
        remarks.append(f"after {count(retries, 'retry', 'retries')}")
    for values in filter(None, maps):
        remarks += (f"{name} {as_text(value)}" for name, value in json.loads(values).items())
    return escape(", ".join(remarks))
