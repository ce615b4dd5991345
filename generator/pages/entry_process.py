"""What `_entry_process.html` shows of an entry's traces. One query serves all of a board's entries."""

from functools import lru_cache
from typing import Any

from generator.analysis.boards import Board
from generator.db.database import literal
from generator.site import Site

_MEDIANS = ("turns", "tool_calls", "failed_calls", "recovered_calls", "repeated_commands", "interventions")
_PROCESS = f"""
SELECT entry_id, count(*) AS traces,
    {", ".join(f"median({n}) AS {n}, avg({n}) AS mean_{n}" for n in _MEDIANS)}
FROM process WHERE benchmark = {{}} AND counted GROUP BY entry_id
"""
_MARKERS = """
SELECT entry_id, marker, count_if(found)::BIGINT AS found,
    min({{'run': run_id, 'task': task, 'step': step}}) FILTER (found) AS example
FROM markers WHERE benchmark = {} AND counted GROUP BY entry_id, marker
"""


@lru_cache(1)
def read_process(site: Site, board: Board) -> dict[str, dict[str, Any]]:
    """By entry, for those that have traces."""
    if not site.database.rows("SELECT 1 FROM process LIMIT 1"):
        return {}
    benchmark, markers = literal(board.id), site.content.markers_of(board.id)
    found = {(row["entry_id"], row["marker"]): row for row in site.database.rows(_MARKERS.format(benchmark))}
    return {
        row["entry_id"]: {
            "traces": row["traces"],
            "counts": [(name, row[name], row[f"mean_{name}"]) for name in _MEDIANS],
            "markers": [(marker, found[row["entry_id"], marker.name]) for marker in markers],
        }
        for row in site.database.rows(_PROCESS.format(benchmark))
    }
