"""The compare page holds a board's first two entries, and its script draws any others."""

from generator.analysis.boards import Board
from generator.analysis.comparison import compare
from generator.analysis.marks import mark
from generator.analysis.verdict import RULES
from generator.render.output import Output
from generator.site import Site


def write(site: Site, board: Board, output: Output) -> None:
    comparison = compare(board, *board.ranked[:2]) if len(board.ranked) > 1 else None
    output.page(
        f"boards/{board.id}/compare.html", "compare.html", board=board, c=comparison, rules=RULES, mark=mark
    )
