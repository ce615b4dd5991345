"""Writes the home page of a site that has several benchmarks, or none."""

from collections import defaultdict
from typing import Any

from generator.analysis.boards import Board
from generator.analysis.contents import board_titles, last_update, opens_the_site
from generator.analysis.kinds import STUDY, Kind
from generator.analysis.overall import read_overall
from generator.pages import overall, study, what_worked
from generator.render.output import Output
from generator.site import Site


def write(site: Site, boards: list[Board], output: Output) -> None:
    overall.warn_of_strays(site, output)
    if boards and opens_the_site(site, boards[0]):
        return
    studies = {board.id: study.teaser(site, board) for board in boards}
    matrix = overall.write(site, found, output) if (found := read_overall(site, boards)) else None
    questions = _questions(site, boards)
    output.page(
        "index.html",
        "home.html",
        boards=boards,
        studies=studies,
        questions=questions,
        overall=matrix,
        titles=board_titles(site),
        updated=last_update(site, site.runs_by_benchmark),
    )


def _questions(site: Site, boards: list[Board]) -> list[dict[str, Any]]:
    """On a site with several kinds of board, picks the first board of each that has a finding."""
    by_kind: dict[Kind, list[Board]] = defaultdict(list)
    for board in boards:
        if board.ranked:
            by_kind[board.kind].append(board)
    questions, searched = [], sum(len(alike) for kind, alike in by_kind.items() if kind is not STUDY)
    for kind, alike in by_kind.items() if len(by_kind) > 1 else ():
        # A study's finding is its last change of revision, which the template has already.
        found = ((board, what_worked.headline(site, board, searched)) for board in alike if kind is not STUDY)
        board, finding = next((pair for pair in found if pair[1]), (alike[0], None))
        questions.append({"board": board, "finding": finding})
    return questions
