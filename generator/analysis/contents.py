"""What a site holds as a whole: which benchmarks have results, and when they last changed."""

from collections.abc import Iterable
from datetime import date, datetime

from generator.analysis.boards import Board
from generator.content.curation import CuratedRun
from generator.site import Site
from runner.records.versions import lineage


def opens_the_site(site: Site, board: Board) -> bool:
    """A site with one benchmark opens on its latest version."""
    return not board.newer and site.runs_by_benchmark.keys() <= set(
        lineage(board.id, site.content.benchmarks)
    )


def board_titles(site: Site) -> dict[str, str]:
    """Maps each benchmark that has results to its title, in the maintainer's order and then by name."""
    benchmarks = {id: site.content.benchmarks[id] for id in site.runs_by_benchmark}
    titles = {id: own.full_title(id) for id, own in benchmarks.items()}
    places = {id: (own.order is None, own.order, titles[id].casefold()) for id, own in benchmarks.items()}
    return {id: titles[id] for id in sorted(benchmarks, key=places.__getitem__)}


def last_update(site: Site, benchmarks: Iterable[str]) -> date | None:
    """Returns the day of the latest result that has a date."""
    moments = (moment_of(run) for id in benchmarks for run in site.runs_by_benchmark[id])
    return max((moment.date() for moment in moments if moment), default=None)


def moment_of(run: CuratedRun) -> datetime | None:
    """Only a record can date its result, since the time of its file changes with every checkout."""
    return run.record.started_at or run.record.finished_at
