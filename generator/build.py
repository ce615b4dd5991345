"""Builds a site: opens it, and lets each kind of page write itself."""

from dataclasses import dataclass
from pathlib import Path

from generator.boards import read_boards
from generator.folders import replacing_public, require_site
from generator.site import open_site
from runner.records.problems import Problem


@dataclass(frozen=True)
class Built:
    pages: int
    runs: int
    warnings: list[Problem]


def build_site(root: Path) -> Built:
    require_site(root)
    with replacing_public(root) as folder, open_site(root) as site:
        from generator.output import Output
        from generator.pages import BOARD_PAGES, SITE_PAGES

        boards = read_boards(site)
        output = Output(folder, site, boards)
        for write_site_page in SITE_PAGES:
            write_site_page(site, boards, output)
        for board in boards:
            for write_board_page in BOARD_PAGES:
                write_board_page(site, board, output)
        return Built(output.pages, len(site.runs), [*site.warnings, *output.warnings])
