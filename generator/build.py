"""Builds a site: opens it, and lets each kind of page write itself.

DuckDB, Jinja and the pages are slow to import, so each is imported while another core is at work.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from generator.folders import replacing_public, require_site
from generator.rendering.hosts import check_size
from generator.site import Site, open_site
from generator.workers import in_forks
from runner.records.problems import Problem

if TYPE_CHECKING:
    from generator.metrics.boards import Board
    from generator.rendering.output import Output

FEWEST_PAGES_A_STEP, MOST_PARTS = 40, 32


@dataclass(frozen=True)
class Built:
    pages: int
    runs: int
    warnings: list[Problem]


def build_site(root: Path) -> Built:
    require_site(root)
    with replacing_public(root) as folder, open_site(root, fills_cache=True, output=folder) as site:
        from generator.metrics.boards import read_boards

        with ThreadPoolExecutor(1) as thread:  # DuckDB leaves Python free while it computes.
            preparing = thread.submit(_prepare, folder, site)
            boards = read_boards(site)
        output = preparing.result()
        _write_pages(site, boards, output)
        return Built(output.pages, len(site.runs), [*site.warnings, *output.warnings, *check_size(folder)])


def _prepare(folder: Path, site: Site) -> "Output":
    import generator.pages  # noqa: F401
    from generator.rendering.output import Output

    output = Output(folder, site)
    if site.is_large:
        output.compile_templates()
    return output


def _write_pages(site: Site, boards: list["Board"], output: "Output") -> None:
    from generator import pages

    def step(write: Callable[..., None], subject: object, *part: slice) -> tuple[int, list[Problem]]:
        write(site, subject, branch := output.branch(), *part)
        return branch.pages, branch.warnings

    for board, write in product(boards, pages.FIRST_PAGES):
        write(site, board, output)
    steps = [partial(step, write, board) for write, board in product(pages.BOARD_PAGES, boards)]
    steps += (partial(step, write, boards) for write in pages.SITE_PAGES)
    for (write_part, items), board in product(pages.MANY_PAGES, boards):  # Last, since they fill gaps.
        total = len(items(board))
        size = max(FEWEST_PAGES_A_STEP, total // MOST_PARTS + 1)
        steps += (partial(step, write_part, board, slice(n, n + size)) for n in range(0, total, size))
    for written, warnings in in_forks(steps, "Writing pages", site.is_large):
        output.pages += written
        output.warnings += warnings
