"""The Study tab of a benchmark that has a study file. Other sites never import what it takes."""

from generator.metrics.boards import Board
from generator.rendering.output import Output
from generator.site import Site


def write(site: Site, board: Board, output: Output) -> None:
    if study := site.content.studies.get(board.id):
        from generator.studies.page import write_study

        write_study(site, board, study, output)
