"""A board's social card and figure for papers: what they show. `figures` draws them."""

from generator.analysis.boards import METRICS, Board, Entry
from generator.base import wording
from generator.content.files import SiteConfig
from generator.render.figures import Bar, Chart, draw
from generator.render.output import Output
from generator.site import Site
from runner.base.problems import count


def write(site: Site, board: Board, output: Output) -> None:
    if board.ranked:
        for name, data in draw(_chart(board, site.content.config)).items():
            output.file(f"boards/{board.id}/{name}", data)


def _chart(board: Board, config: SiteConfig) -> Chart:
    budget = board.leaders[0].metrics["budget"]
    runs = sum(entry.metrics["runs"] for entry in board.leaders)
    sizes = (
        count(len(board.leaders), "entry", "entries"),
        count(runs, "run"),
        count(len(board.tasks), "task"),
    )
    summary = ", ".join((*sizes, *([f"budget {budget}"] if budget else [])))
    credit = config.url.partition("://")[2].rstrip("/") if config.url else config.title
    return Chart(board.title, summary, credit, [_bar(entry) for entry in board.leaders])


def _bar(entry: Entry) -> Bar:
    m = entry.metrics
    interval = None if m["ci_low"] is None else (m["ci_low"], m["ci_high"])
    scores, average = tuple(m[metric] for metric in METRICS), f"{wording.points(m['average'])}%"
    return Bar(entry.title, entry.subtitle, entry.colour, scores, interval, average, count(m["runs"], "run"))
