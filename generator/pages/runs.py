"""A page for each run with its episodes, and one for the runs that do not count."""

import json
from typing import Any, NamedTuple

from generator import wording
from generator.boards import Board, Run
from generator.output import Output
from generator.pages.episodes import HAS_TRACE, grouped, trace_href, verdict
from generator.site import Site
from runner.records.ids import safe_name
from runner.records.settings import as_text

_COLUMNS = f"""task, score, outcome, error, input_tokens, cached_tokens, output_tokens, cost_usd,
    cost_estimated, seconds, {HAS_TRACE}, trace_url, retries, settings, conditions,
    CASE WHEN score IS NULL OR len(json_keys(rewards)) > 1 THEN rewards END"""


class EpisodeRow(NamedTuple):
    task: str
    slug: str
    ranked: bool
    """Whether the task is one of the board's."""
    look: str
    words: str
    outcome: str = ""
    remark: str = ""
    input: str = ""
    cached: str = ""
    output: str = ""
    cost: str = ""
    time: str = ""
    trace: str = ""
    trace_url: str | None = None


def write(site: Site, board: Board, output: Output) -> None:
    slugs = {task.name: task.slug for task in board.tasks}
    without_episodes = {run.id: run for run in board.runs}
    for run_id, rows in grouped(site, board, "run_id", _COLUMNS):
        _write_run(board, without_episodes.pop(run_id), [_row(row, slugs) for row in rows], output)
    for run in without_episodes.values():
        _write_run(board, run, [], output)
    output.page(f"boards/{board.id}/not-counted.html", "not_counted.html", board=board)


def _write_run(board: Board, run: Run, rows: list[EpisodeRow], output: Output) -> None:
    if run.metrics["missing"]:
        present = {row.task for row in rows}
        rows += (
            EpisodeRow(t.name, t.slug, True, "missing", "missing")
            for t in board.tasks
            if t.name not in present
        )
        rows.sort()
    entry = board.entries[run.entry_id]
    output.page(
        f"boards/{board.id}/runs/{run.id}.html", "run.html", board=board, entry=entry, run=run, rows=rows
    )


def _row(row: tuple[Any, ...], slugs: dict[str, str]) -> EpisodeRow:
    run_id, task, score, outcome, error, read, cached, written, cost, estimated, seconds, has_trace, url = (
        row[:13]
    )
    retries, *maps = row[13:]
    remarks = [error] if error else []
    if retries:
        remarks.append(f"after {retries} {'retry' if retries == 1 else 'retries'}")
    for values in maps:
        if values:
            remarks += (f"{name} {as_text(value)}" for name, value in json.loads(values).items())
    return EpisodeRow(
        task,
        slugs.get(task) or safe_name(task),
        task in slugs,
        *verdict(score),
        wording.outcome(outcome),
        ", ".join(remarks),
        wording.tokens(read),
        wording.tokens(cached),
        wording.tokens(written),
        ("~" if estimated else "") + wording.dollars(cost),
        wording.duration(seconds),
        trace_href(run_id, task) if has_trace else "",
        url,
    )
