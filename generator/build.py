"""Builds a site: opens it, and lets each kind of page write itself.

DuckDB, Jinja and the pages are slow to import, so each is imported while another core is at work.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from generator.folders import replacing_public, require_site
from generator.hosts import check_size
from generator.site import Site, open_site
from generator.workers import forked, progress
from runner.records.problems import Problem

if TYPE_CHECKING:
    from generator.boards import Board
    from generator.output import Output


@dataclass(frozen=True)
class Built:
    pages: int
    runs: int
    warnings: list[Problem]


def build_site(root: Path) -> Built:
    require_site(root)
    with replacing_public(root) as folder, open_site(root, fills_cache=True) as site:
        from generator.boards import read_boards

        with ThreadPoolExecutor(1) as thread:  # DuckDB leaves Python free while it computes.
            preparing = thread.submit(_prepare, folder, site)
            boards = read_boards(site)
        output = preparing.result()
        _write_pages(site, boards, output)
        return Built(output.pages, len(site.runs), [*site.warnings, *output.warnings, *check_size(folder)])


def _prepare(folder: Path, site: Site) -> "Output":
    import generator.pages  # noqa: F401
    from generator.output import Output

    output = Output(folder, site)
    if site.is_large:
        output.compile_templates()
    return output


def _write_pages(site: Site, boards: list["Board"], output: "Output") -> None:
    from generator import pages

    def write_plain_pages() -> tuple[int, list[Problem]]:
        branch = output.branch()
        for board, write in product(boards, pages.PLAIN_PAGES):
            write(site, board, branch)
        for write_once in pages.SITE_PAGES:
            write_once(site, boards, branch)
        return branch.pages, branch.warnings

    for board, write in product(boards, pages.FIRST_PAGES):
        write(site, board, output)
    steps = list(product(boards, pages.QUERYING_PAGES))
    with (
        forked(write_plain_pages, worthwhile=site.is_large) as plain_pages,
        progress("Writing pages", len(steps), shown=site.is_large) as advance,
    ):
        for board, write in steps:
            write(site, board, output)
            advance(1)
        written, warnings = plain_pages()
    output.pages += written
    output.warnings += warnings
