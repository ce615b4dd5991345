"""A page for each run with its episodes, and one for the runs that do not count."""

from collections import defaultdict
from functools import lru_cache

from generator.analysis.boards import Board
from generator.db.database import Row
from generator.pages.audit import PAGE, read_flags, read_rulings
from generator.render.episode_rows import EpisodeRows
from generator.render.output import Output
from generator.site import Site


def write(site: Site, board: Board, output: Output, part: slice) -> None:
    runs = sorted(board.runs, key=lambda run: run.metrics["run"])[part]
    all_flags, all_rulings = _audit(site, board)
    rows = EpisodeRows(site, board, runs)
    for run in runs:
        flags, rulings = all_flags[run.id], all_rulings[run.id]
        output.page(
            f"boards/{board.id}/runs/{run.id}.html",
            "run.html",
            board=board,
            entry=board.entries[run.entry_id],
            run=run,
            rows=rows.of(run, flags, rulings),
            flags=flags[:PAGE],
            flagged=len(flags),
            rulings=rulings,
        )


def write_uncounted(site: Site, board: Board, output: Output) -> None:
    output.page(f"boards/{board.id}/not-counted.html", "not_counted.html", board=board)


def write_moved(site: Site, board: Board, output: Output) -> None:
    """Links to a run or a board keep working once it has been joined with another."""
    taken = {run.id for run in board.runs}
    heirs = {name: run for run in board.runs for name in run.curated.record.other_ids()}
    for former, run in heirs.items():
        if former not in taken:
            target = f"boards/{board.id}/runs/{run.id}.html"
            output.page(
                f"boards/{board.id}/runs/{former}.html",
                "moved_on.html",
                noun="run",
                target=target,
                name=run.id,
            )
    for former in sorted(set(board.benchmark.former_ids) - site.content.benchmarks.keys()):
        target = f"boards/{board.id}/index.html"
        output.page(
            f"boards/{former}/index.html", "moved_on.html", noun="board", target=target, name=board.title
        )


@lru_cache(1)
def _audit(site: Site, board: Board) -> tuple[dict[str, list[Row]], dict[str, list[Row]]]:
    """Flags and rulings by run."""
    return _by_run(read_flags(site, board)), _by_run(read_rulings(site, board))


def _by_run(rows: list[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["run_id"]].append(row)
    return grouped
