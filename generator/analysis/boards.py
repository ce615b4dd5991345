"""A benchmark's entries, runs and tasks, joined with their metrics and names, ready to be shown."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from generator.analysis.kinds import EXPERIMENTS, Kind, kind_of
from generator.analysis.marks import Mark, read_marks
from generator.analysis.naming import Names, Rivals
from generator.base.metrics import AMOUNTS, Metric
from generator.base.samples import Tasks
from generator.base.scales import Scale
from generator.content.curation import CuratedRun, EntryNotes
from generator.db.connection import Row
from generator.site import Site
from runner.base.problems import refuse, some
from runner.records.benchmark import Benchmark
from runner.records.carrying import Version
from runner.records.ids import safe_name
from runner.records.settings import Value, as_text

COLOURS = 8
"""This is as many as `static/css/theme.css` defines."""
_OPEN_FLAGS = "(SELECT count(*) FROM flags WHERE flags.run = runs.run AND dismissed IS NULL AND NOT opinion)"


@dataclass(frozen=True)
class Task:
    name: str
    slug: str
    weight: float
    category: str | None
    family: str
    position: int
    """This is its place among the board's tasks, and among each run's marks."""
    is_private: bool = False
    """It stands in for a private task, of which only numbers are known."""
    instruction: str | None = None
    url: str | None = None

    @cached_property
    def query(self) -> str:
        return quote(self.name)


@dataclass(eq=False)
class Run:
    id: str
    entry_id: str
    position: int
    """An entry's runs are numbered from 1, by their start."""
    curated: CuratedRun
    metrics: Row
    """This is its row of the `runs` view."""
    marks: list[Mark]


@dataclass(eq=False)
class Report:
    """This is a reported result."""

    curated: CuratedRun
    metrics: Row
    """This is its row of the `reports` view."""


@dataclass(eq=False)
class Entry:
    id: str
    settings: dict[str, Value]
    runs: list[Run]
    metrics: Row
    """This is its row of the `entries` view, and is empty where nothing of it counts."""
    former_ids: list[str]
    notes: EntryNotes
    title: str
    """This names the model, or the agent where there is no model."""
    agent: str
    """This names the agent and its version, as far as `title` does not."""
    details: dict[str, str] = field(default_factory=dict)
    colour: int = 0
    only_agent: bool = False
    """The only agent of a board comes last in the subtitle, where a narrow page cuts it off."""
    only_name: bool = False
    """Every entry of the board has this title and agent."""
    reports: list[Report] = field(default_factory=list)
    other_metrics: dict[str, Row] = field(default_factory=dict)
    """These are its rows of the `metrics` view, but for the one that ranks the board."""

    @property
    def is_reported(self) -> bool:
        return bool(self.metrics and self.metrics["reported"])

    @property
    def subtitle(self) -> str:
        details = self.details.values()
        return " · ".join(filter(None, (*details, self.agent) if self.only_agent else (self.agent, *details)))

    @property
    def name(self) -> str:
        return " · ".join(filter(None, (self.title, self.subtitle)))

    @property
    def lines(self) -> tuple[str, str]:
        """Returns the two lines of its name in a ranking. The first has what tells it apart."""
        if self.only_name and self.details:
            return " · ".join(self.details.values()), " · ".join(filter(None, (self.title, self.agent)))
        return self.title, self.subtitle

    @cached_property
    def counted(self) -> list[Run]:
        return [run for run in self.runs if run.metrics["counted"]]

    @property
    def scores(self) -> list[list[float | None]]:
        """Returns the scores by counted run and then by task, with None for a lost episode."""
        return [[None if mark.lost else mark.score for mark in run.marks] for run in self.counted]


@dataclass(frozen=True)
class Standing:
    """Describes an entry that has no run that counts, by the fullest of its runs."""

    score: float | None
    """This is its mean over the episodes that have a score, in all of its runs."""
    played: int
    reason: str
    remedy: str


@dataclass(eq=False)
class Board:
    id: str
    benchmark: Benchmark
    tasks: list[Task]
    """These are the tasks that have a grader, in the order of their names."""
    entries: dict[str, Entry]
    bars: list[Entry]
    """These are the entries with a counted run or a reported result, best first within each budget."""
    runs: list[Run]
    names: Names
    kind: Kind
    weighing: Tasks
    """This holds the weights and the families of the tasks, as the statistics take them."""
    scale: Scale
    """This turns the board's scores, which run from 0 to 1, into the values of the metric that ranks it."""
    other_scales: list[Scale]
    version: Version | None = None
    """This says what has changed, where the benchmark supersedes another."""
    older: "Board | None" = None
    newer: "Board | None" = None
    """This is the latest of the versions that supersede it."""
    introduction: str = ""
    """A build sets this to the benchmark's introduction, as safe HTML."""

    @cached_property
    def categories(self) -> list[tuple[str, int]]:
        """Lists each category with its number of tasks, the largest first."""
        return Counter(sorted(task.category for task in self.tasks if task.category)).most_common()

    @property
    def title(self) -> str:
        return self.benchmark.full_title(self.id)

    @cached_property
    def ranked(self) -> list[Entry]:
        """Lists the bars that have episodes. Only these can be compared."""
        return [entry for entry in self.bars if not entry.is_reported]

    @cached_property
    def leaders(self) -> list[Entry]:
        """Where there is room for one ranking only, the largest budget's entries stand for the board."""
        return [entry for entry in self.bars if entry.metrics["budget"] == self.bars[-1].metrics["budget"]]

    @cached_property
    def has_repeats(self) -> bool:
        """Without an entry of several runs, the five figures of a bar are one."""
        return any(entry.metrics["runs"] > 1 for entry in self.ranked)

    @property
    def several_budgets(self) -> bool:
        return len(self.leaders) < len(self.bars)

    @cached_property
    def metered(self) -> bool:
        """Numerical agents have no cost or tokens to show, which is not the same as having unknown ones."""
        return self.kind is not EXPERIMENTS or any(
            "model" in run.curated.settings or run.metrics["cost_coverage"] or run.metrics["token_coverage"]
            for run in self.runs
        )

    def applies(self, metric: Metric) -> bool:
        return {None: True, "passes": self.kind.has_passes, "meter": self.metered}[metric.needs]

    @property
    def amounts(self) -> list[Metric]:
        return list(filter(self.applies, AMOUNTS))

    @cached_property
    def uncounted(self) -> list[Run]:
        return [run for run in self.runs if not run.metrics["counted"]]

    @cached_property
    def unranked(self) -> list[tuple[Entry, Standing]]:
        """Lists the entries with no run that counts. Those that played most come first."""
        found = [(entry, _standing(entry)) for entry in self.entries.values() if not entry.metrics]
        return sorted(found, key=lambda pair: (-pair[1].played, -(pair[1].score or 0)))


def read_boards(site: Site) -> list[Board]:
    """Makes a board of each benchmark that has results. They are sorted by `order`, and then by size."""
    site.database.compute()
    tables: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for view, columns in (
        ("tasks", "*"),
        ("runs", f"* EXCLUDE (settings, conditions, labels), {_OPEN_FLAGS} AS flags"),
        ("reports", "*"),
        ("entries", "*"),
        ("metrics", "*"),
    ):
        for row in site.database.rows(f"SELECT {columns} FROM {view}"):
            tables[row["benchmark"]][view].append(row)
    boards = [_board(site, name, rows) for name, rows in tables.items() if rows["runs"] or rows["reports"]]
    _link_versions(site, {board.id: board for board in boards})
    return sorted(
        boards,
        key=lambda b: (bool(b.newer), b.benchmark.order is None, b.benchmark.order, -len(b.bars), b.id),
    )


def _link_versions(site: Site, boards: dict[str, Board]) -> None:
    for name in reversed(site.versions):
        if board := boards.get(name):
            board.version, board.older = site.versions[name], boards.get(board.benchmark.supersedes or "")
            if board.older and not board.older.newer:
                board.older.newer = board.newer or board


def ranked_by(root: Path, boards: list[Board], metric: str | None) -> list[Board]:
    """Keeps the boards that `open_site` could rank by the metric that the user named."""
    if metric is None or not boards:
        return boards
    if kept := [board for board in boards if board.scale.name == metric]:
        return kept
    names = sorted({s.name for board in boards for s in (board.scale, *board.other_scales) if s.better})
    remedy = f"It can rank by {some(names, 8)}. Declare any other under `metrics` in its benchmark's file."
    raise refuse(root, f"cannot rank by {metric!r}", remedy)


def _board(site: Site, benchmark_id: str, rows: dict[str, list[Row]]) -> Board:
    scales, references = site.database.scales[benchmark_id], site.content.references.get(benchmark_id, {})
    kind = kind_of(site.content, benchmark_id, scales.ranking)
    tasks = []
    stand_ins = {task.name for task in site.content.benchmarks[benchmark_id].tasks if task.stand_in}
    for position, row in enumerate(rows["tasks"]):
        name, category = row["task"], row["category"] or row["family"]
        family = row["family"] or (references[name].family if name in references else "other")
        about = name in stand_ins, row["instruction"], row["task_url"]
        tasks.append(Task(name, safe_name(name), row["weight"], category, family, position, *about))
    numbers = [row["run"] for row in rows["runs"]]
    marks = read_marks(
        site.database, benchmark_id, numbers, [task.name for task in tasks], kind, scales.ranking
    )
    by_entry: dict[str, list[Run]] = defaultdict(list)
    for row in sorted(rows["runs"], key=lambda row: (row["started_at"] or datetime.max, row["run_id"])):
        number, siblings = row["run"], by_entry[row["entry_id"]]
        siblings.append(
            Run(row["run_id"], row["entry_id"], len(siblings) + 1, site.runs[number], row, marks[number])
        )
    runs = [run for siblings in by_entry.values() for run in siblings]
    reports: dict[str, list[Report]] = defaultdict(list)
    for row in rows["reports"]:
        reports[row["entry_id"]].append(Report(site.runs[row["run"]], row))
    names = Names(site.content.curation, [site.runs[row["run"]] for row in rows["runs"] + rows["reports"]])
    metrics = {row["entry_id"]: row for row in rows["entries"]}
    entries = {
        id: _entry(site, by_entry[id], reports[id], metrics.get(id, {}), names)
        for id in sorted({*by_entry, *reports})
    }
    _tell_apart(entries, names)
    for row in rows["metrics"]:
        if row["metric"] != scales.ranking.name:
            entries[row["entry_id"]].other_metrics[row["metric"]] = row
    bars = [entries[id] for id in metrics]
    weighing = Tasks.of([task.weight for task in tasks], [row["family"] for row in rows["tasks"]])
    benchmark = site.content.benchmarks[benchmark_id]
    return Board(benchmark_id, benchmark, tasks, entries, bars, runs, names, kind, weighing, *scales)


def _tell_apart(entries: dict[str, Entry], names: Names) -> None:
    """Gives each agent a colour, and each entry the details that set it apart from others of its name."""
    namesakes: dict[tuple[str, str], Rivals] = defaultdict(Rivals)
    for entry in entries.values():
        namesakes[entry.title, entry.agent].append(entry.settings)
    agents = Counter(as_text(entry.settings.get("agent", "")) for entry in entries.values())
    colours = {agent: n % COLOURS for n, agent in enumerate(sorted(agents, key=lambda a: (-agents[a], a)))}
    only_agent = len({agent for _, agent in namesakes}) == 1
    for entry in entries.values():
        entry.details = names.details(entry.settings, namesakes[entry.title, entry.agent])
        entry.only_agent, entry.only_name = only_agent, len(namesakes) == 1 < len(entries)
        entry.colour = colours[as_text(entry.settings.get("agent", ""))]
        entry.former_ids = [id for id in entry.former_ids if id not in entries]


def _standing(entry: Entry) -> Standing:
    if not (runs := [run.metrics for run in entry.runs]):
        return Standing(entry.reports[0].metrics["score"], 0, entry.reports[0].metrics["reason"], "")
    fullest = max(entry.runs, key=lambda run: (not run.curated.exclusions, run.metrics["played"])).metrics
    scored = [(run["played_score"], run["played"] or 1) for run in runs if run["played_score"] is not None]
    score = sum(own * size for own, size in scored) / sum(size for _, size in scored) if scored else None
    return Standing(score, fullest["played"], fullest["reason"], fullest["remedy"] or "")


def _entry(site: Site, runs: list[Run], reports: list[Report], metrics: Row, names: Names) -> Entry:
    curated = [run.curated for run in runs] + [report.curated for report in reports]
    entry_id, settings = curated[0].entry_id, curated[0].settings
    former = sorted({id for run in curated for id in run.former_ids})
    all_notes = site.content.curation.entries
    notes = next((all_notes[id] for id in (entry_id, *former) if id in all_notes), EntryNotes())
    model, agent, version = (
        names.value(name, settings[name], curated) if name in settings else ""
        for name in ("model", "agent", "agent_version")
    )
    if not names.needs_version(settings):
        version = ""
    title = notes.name or model or agent or entry_id
    agent = version if title == agent else f"{agent} {version}".strip()
    return Entry(entry_id, settings, runs, metrics, former, notes, title, agent, reports=reports)
