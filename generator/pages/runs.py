"""A page for each run with its episodes, and one for the runs that do not count."""

import json
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import Any
from urllib.parse import quote

from generator.boards import Board, Run
from generator.database import literal
from generator.marks import HAS_TRACE, mark
from generator.output import Output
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
WHERE benchmark = {{}}
ORDER BY run, task
"""

Row = tuple[str, ...]
"""The fields of `_episode_rows.html`, as HTML. They are escaped here, where each task needs it only once."""


def write(site: Site, board: Board, output: Output) -> None:
    tasks: dict[str, Row] = {task.name: (escape(task.name), task.slug, task.query) for task in board.tasks}
    without_episodes = {run.metrics["run"]: run for run in board.runs}
    for number, episodes in groupby(site.database.stream(_EPISODES.format(literal(board.id))), itemgetter(0)):
        rows = {episode[1]: _row(episode, tasks) for episode in episodes}
        _write_run(board, without_episodes.pop(number), rows, tasks, output)
    for run in without_episodes.values():
        _write_run(board, run, {}, tasks, output)
    output.page(f"boards/{board.id}/not-counted.html", "not_counted.html", board=board)


def _write_run(board: Board, run: Run, rows: dict[str, Row], tasks: dict[str, Row], output: Output) -> None:
    if run.metrics["missing"]:
        missing = {name: (*task[:2], "missing", "missing", *[""] * 9) for name, task in tasks.items()}
        rows = dict(sorted((missing | rows).items()))
    path, entry = f"boards/{board.id}/runs/{run.id}.html", board.entries[run.entry_id]
    output.page(path, "run.html", board=board, entry=entry, run=run, rows=rows.values())


def _row(episode: tuple[Any, ...], tasks: dict[str, Row]) -> Row:
    _, task, score, outcome, read, cached, written, cost, estimated, seconds, traced, rare = episode
    name, slug, query = tasks.get(task) or (f"{escape(task)} (not ranked)", safe_name(task), quote(task))
    _, look, words, _, _ = mark(score)
    return (
        name,
        slug,
        look,
        words,
        outcome.replace("_", " "),
        _remark(*rare) if rare else "",
        tokens(read),
        tokens(cached),
        tokens(written),
        "~" + dollars(cost) if estimated else dollars(cost),
        duration(seconds),
        query if traced else "",
        escape(rare[2] or "") if rare else "",
    )


def _remark(error: str | None, retries: int, _: str | None, *maps: str | None) -> str:
    remarks = [error] if error else []
    if retries:
        remarks.append(f"after {count(retries, 'retry', 'retries')}")
    for values in filter(None, maps):
        remarks += (f"{name} {as_text(value)}" for name, value in json.loads(values).items())
    return escape(", ".join(remarks))
