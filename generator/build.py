"""Builds a site: opens it, and lets each kind of page write itself."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from generator import figures
from generator.boards import read_boards
from generator.charts import chart_of
from generator.folders import replacing_public, require_site
from generator.site import Site, open_site
from generator.workers import Workers, progress
from runner.records.problems import Problem

if TYPE_CHECKING:
    from generator.output import Output


@dataclass(frozen=True)
class Built:
    pages: int
    runs: int
    warnings: list[Problem]


def build_site(root: Path, studio: Workers) -> Built:
    """`studio` draws the figures meanwhile."""
    require_site(root)
    with replacing_public(root) as folder, open_site(root) as site:
        with ThreadPoolExecutor(1) as thread:  # DuckDB leaves Python free while it computes.
            preparing = thread.submit(_prepare, folder, site)
            boards = read_boards(site)
        charts = {board.id: chart_of(board, site.content.config) for board in boards if board.ranked}
        drawings = {id: studio.start(partial(figures.draw, chart)) for id, chart in charts.items()}
        from generator.pages import BOARD_PAGES, SITE_PAGES

        output = preparing.result()
        steps = len(BOARD_PAGES) * len(boards)
        with progress("Writing pages", steps, shown=site.is_large) as advance:
            for board in boards:
                for write_board_page in BOARD_PAGES:
                    write_board_page(site, board, output)
                    advance(1)
            for write_site_page in SITE_PAGES:
                write_site_page(site, boards, output)
        for board_id, drawn in drawings.items():
            for name, data in drawn().items():
                output.file(f"boards/{board_id}/{name}", data)
        return Built(output.pages, len(site.runs), [*site.warnings, *output.warnings])


def _prepare(folder: Path, site: Site) -> "Output":
    from generator.output import Output

    output = Output(folder, site)
    if site.is_large:
        output.compile_templates()
    return output
