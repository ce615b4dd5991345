"""Two entries side by side. The page holds the first two; its script draws any others."""

from generator.analysis import verdict
from generator.analysis.boards import Board
from generator.analysis.comparison import compare, default_pair
from generator.analysis.marks import mark
from generator.render.output import Output
from generator.site import Site


def write(site: Site, board: Board, output: Output) -> None:
    pair = default_pair(board)
    comparison = pair and compare(site.database, board, *pair)
    output.page(
        f"boards/{board.id}/compare.html", "compare.html", board=board, c=comparison, say=verdict, mark=mark
    )
