"""Writes a board's social card and its figure for papers."""

from generator.analysis.boards import Board
from generator.render import figures
from generator.render.output import Output
from generator.render.palette import read_palette
from generator.site import Site
from runner.base.problems import count


def write(site: Site, board: Board, output: Output) -> None:
    if not board.ranked:
        return
    config, entries = site.content.config, board.leaders
    runs = sum(entry.metrics["runs"] for entry in entries)
    summary = [count(len(entries), "entry", "entries"), count(runs, "run"), count(len(board.tasks), "task")]
    if budget := entries[0].metrics["budget"]:
        summary.append(f"budget {budget}")
    credit = config.url.partition("://")[2].rstrip("/") if config.url else config.title
    chart = figures.Chart(board.title, ", ".join(summary), credit, entries)
    palette = read_palette((output.folder / "static/site.css").read_text(encoding="utf-8"))
    output.file(f"boards/{board.id}/card.png", figures.card(chart, palette))
    output.file(f"boards/{board.id}/figure.svg", figures.paper_figure(chart, palette))
