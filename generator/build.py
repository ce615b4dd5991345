"""Builds a site: opens it, and lets each kind of page write itself.

DuckDB, Jinja and the pages are slow to import, so each is imported while another core is at work.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path

from generator import pages
from generator.analysis.boards import Board, read_boards
from generator.base.folders import replacing_public, require_site
from generator.forks import in_forks
from generator.pages import FIRST_PAGES
from generator.pages.downloads.files import write_table
from generator.render.hosts import check_size
from generator.render.output import Output
from generator.site import Site, open_site
from runner.base.problems import Problem

MOST_PARTS = 32


@dataclass(frozen=True)
class Built:
    pages: int
    runs: int
    warnings: list[Problem]


def build_site(root: Path) -> Built:
    require_site(root)
    load_pages = partial(import_module, "generator.pages")
    with (
        replacing_public(root) as folder,
        open_site(root, fills_cache=True, output=folder, chore=load_pages) as site,
    ):
        boards, output = _begin(site, folder)
        _write_pages(site, boards, output)
        return Built(output.pages, len(site.runs), [*site.warnings, *output.warnings, *check_size(folder)])


def _begin(site: Site, folder: Path) -> tuple[list["Board"], "Output"]:
    """All that must be done before the work can be shared out. DuckDB leaves Python free while it works."""
    with ThreadPoolExecutor(2) as threads:
        preparing = threads.submit(_prepare, site, folder)
        site.database.compute(up_to="episodes")
        episodes = threads.submit(write_table, site.database, folder, "episodes")
        boards = read_boards(site)
        output = preparing.result()
        for board, write in product(boards, FIRST_PAGES):
            write(site, board, output)
    output.prepared["download", "episodes"] = episodes.result()
    return boards, output


def _prepare(site: Site, folder: Path) -> "Output":
    output = Output(folder, site)
    if site.is_large:
        output.compile_templates()
    return output


def _write_pages(site: Site, boards: list["Board"], output: "Output") -> None:
    def step(write: Callable[..., None], subject: object, *part: slice) -> tuple[int, list[Problem]]:
        write(site, subject, branch := output.branch(), *part)
        return branch.pages, branch.warnings

    steps = [partial(step, write, board) for write, board in product(pages.BOARD_PAGES, boards)]
    steps += (partial(step, write, boards) for write in pages.SITE_PAGES)
    for (write_part, items, fewest), board in product(pages.MANY_PAGES, boards):  # Last, as they fill gaps.
        total = len(items(board))
        size = max(fewest, total // MOST_PARTS + 1)
        steps += (partial(step, write_part, board, slice(n, n + size)) for n in range(0, total, size))
    for written, warnings in in_forks(steps, "Writing pages", site.is_large):
        output.pages += written
        output.warnings += warnings
