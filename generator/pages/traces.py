"""The trace viewer: one page for each board, and the data that it loads on demand."""

from itertools import chain
from typing import Any

from generator.boards import Board
from generator.database import literal
from generator.marks import HAS_TRACE
from generator.output import Output
from generator.site import Site

_EPISODES = f"""
SELECT run, task, cost_usd, cost_estimated, {HAS_TRACE} FROM episodes
WHERE benchmark = {{}} AND ({HAS_TRACE} OR trace_url IS NOT NULL)
ORDER BY run, task
"""


def write(site: Site, board: Board, output: Output) -> None:
    """The catalogue grows with the runs and the tasks, not with the episodes. See `js/trace/store.js`."""
    catalogue: dict[str, Any] = {
        "entries": [
            {
                "id": entry.id,
                "title": entry.title,
                "subtitle": entry.subtitle,
                "colour": entry.colour,
                "runs": [[run.id, run.curated.record.url] for run in entry.runs],
            }
            for entry in dict.fromkeys((*board.ranked, *board.entries.values()))
        ],
        "tasks": [[task.name, task.slug] for task in board.tasks],
        "experiments": board.experiments,
        "indexes": [],
        "chunks": {},
    }
    episodes = site.database.stream(_EPISODES.format(literal(board.id)))
    if first := next(episodes, None):
        from generator.trace_packing import pack

        catalogue |= pack(site, board, output, chain([first], episodes))
    address = output.data(f"boards/{board.id}/traces/catalogue.js", "traces", catalogue)
    output.page(f"boards/{board.id}/trace.html", "trace.html", board=board, catalogue=address)
