"""The overall board: each configuration with its name, its score and its entry on every member."""

from collections import defaultdict
from dataclasses import dataclass
from math import hypot

from generator.analysis.boards import Board, Entry
from generator.analysis.naming import Names, Rivals
from generator.base.metrics import COST
from generator.base.wording import points
from generator.db.connection import Row
from generator.db.overall import Overall
from generator.site import Site
from runner.base.problems import count
from runner.records.settings import Value

_FIRST_SCREEN = 15


@dataclass(frozen=True)
class Cell:
    board: Board
    entry: Entry | None
    """A hole has an entry too, where that is not ranked."""
    score: float
    is_estimated: bool


@dataclass(frozen=True, eq=False)
class OverallRow:
    id: str
    number: int
    """This is its row of the matrix."""
    settings: dict[str, Value]
    title: str
    subtitle: str
    metrics: Row
    """This is its row of the `overall` view."""
    cells: list[Cell]

    @property
    def name(self) -> str:
        return " · ".join(filter(None, (self.title, self.subtitle)))


@dataclass(frozen=True, eq=False)
class OverallBoard:
    members: list[Board]
    """These follow the maintainer's `order`, and then those that the leaders played come first."""
    rows: list[OverallRow]
    """The best comes first."""
    figures: Overall


def read_overall(site: Site, boards: list[Board]) -> OverallBoard | None:
    """Takes all the site's boards. Returns None where the site has no overall."""
    if not (overall := site.database.overall):
        return None
    members = [board for board in boards if board.id in overall.weights]
    columns, matrix = {name: n for n, name in enumerate(overall.weights)}, overall.matrix
    numbers = {own.id: n for n, own in enumerate(overall.configurations)}
    names = _names(site, overall, {board.id: board for board in members})
    ranking = site.database.rows("SELECT * EXCLUDE (settings) FROM overall")
    played = matrix.measured[[numbers[row["configuration"]] for row in ranking[:_FIRST_SCREEN]]].sum(0)
    members.sort(key=lambda b: (b.benchmark.order is None, b.benchmark.order, -played[columns[b.id]]))
    rows = []
    for metrics in ranking:
        own = overall.configurations[number := numbers[metrics["configuration"]]]
        scores, measured = matrix.scores[number].tolist(), matrix.measured[number].tolist()
        cells = [
            Cell(
                b,
                b.entries.get(own.entries.get(b.id, "")),
                scores[columns[b.id]],
                not measured[columns[b.id]],
            )
            for b in members
        ]
        rows.append(OverallRow(own.id, number, own.settings, *names[own.id], metrics, cells))
    return OverallBoard(members, rows, overall)


def _names(site: Site, overall: Overall, boards: dict[str, Board]) -> dict[str, tuple[str, str]]:
    """Gives each configuration a title and a subtitle. An entry's own tell it apart on one board only."""
    runs = [run for run in site.runs if run.record.benchmark in boards]
    names, namesakes = Names(site.content.curation, runs), defaultdict(list)
    for own in overall.configurations:
        title = next(boards[name].entries[id].title for name, id in own.entries.items())
        agent, version = (
            names.value(key, own.settings[key]) if key in own.settings else ""
            for key in ("agent", "agent_version")
        )
        words = (agent if agent != title else "", version if names.needs_version(own.settings) else "")
        namesakes[title, " ".join(filter(None, words))].append(own)
    named = {}
    for (title, agent), alike in namesakes.items():
        rivals = Rivals(own.settings for own in alike)
        for own in alike:
            details = names.details(own.settings, rivals)
            named[own.id] = title, " · ".join(filter(None, (agent, *details.values())))
    return named


def lead(overall: OverallBoard) -> str:
    """Says who leads, and whether clearly. `static/js/overall/lead.js` says the same for a reader's view."""
    first, *others = overall.rows
    own = first.metrics
    holes = own["estimated"]
    notes = f", with {holes} of {holes + own['benchmarks']} benchmarks filled in" if holes else ""
    notes += f", for {COST.text(own)} a run" if own["cost_usd"] else ""
    if not others:
        return f"{first.name} scores {points(own['score'])}%{notes}."
    # The two errors are taken to be independent, which is cautious where both played the same tasks.
    rivals = sum(
        own["score"] - other["score"]
        <= hypot(own["score"] - own["ci_low"], other["ci_high"] - other["score"])
        for other in (row.metrics for row in others)
    )
    gap = points(own["score"] - others[0].metrics["score"])
    if gap == "0.0":
        opening = f"{first.name} is level with {others[0].name} at {points(own['score'])}%{notes}."
    else:
        opening = f"{first.name} leads by {gap} points at {points(own['score'])}%{notes}."
    verdict = (
        f"No lead is clear: {count(rivals, 'other')} could be first." if rivals else "The lead is clear."
    )
    return f"{opening} {verdict}"
