"""Two entries side by side. The page holds the first two; its script draws any others."""

from generator import verdict
from generator.boards import Board
from generator.comparison import compare, default_pair
from generator.marks import mark
from generator.output import Output
from generator.site import Site


def write(site: Site, board: Board, output: Output) -> None:
    pair = default_pair(board)
    comparison = pair and compare(site.database, board, *pair)
    output.page(
        f"boards/{board.id}/compare.html", "compare.html", board=board, c=comparison, say=verdict, mark=mark
    )
