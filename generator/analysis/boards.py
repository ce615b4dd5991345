"""A benchmark's entries, runs and tasks, joined with their metrics and names, ready to be shown."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from urllib.parse import quote

from generator.analysis.marks import Mark, read_marks
from generator.analysis.naming import Names
from generator.analysis.unranked import Standing, standing_of
from generator.content.curation import CuratedRun, EntryNotes
from generator.db.database import Row
from generator.site import Site
from runner.records.benchmark import Benchmark
from runner.records.ids import safe_name
from runner.records.settings import Value, as_text

METRICS = ("solid", "worst", "average", "best", "ceiling")
COLOURS = 8
"""As many as `static/css/theme.css` defines."""
_OPEN_FLAGS = "(SELECT count(*) FROM flags WHERE flags.run = runs.run AND dismissed IS NULL)"


@dataclass(frozen=True)
class Task:
    name: str
    slug: str
    weight: float
    category: str | None
    query: str
    """Its name, escaped for an address."""
    family: str


@dataclass(eq=False)
class Run:
    id: str
    entry_id: str
    position: int
    """Among its entry's runs, by start time and from 1."""
    curated: CuratedRun
    metrics: Row
    """Its row of the `runs` view."""
    marks: list[Mark]
    """In the order of the board's tasks."""


@dataclass(eq=False)
class Entry:
    id: str
    settings: dict[str, Value]
    runs: list[Run]
    metrics: Row
    """Its row of the `entries` view; empty where no run counts."""
    former_ids: list[str]
    notes: EntryNotes
    title: str
    """The model, or the agent where there is no model."""
    agent: str
    """The agent and its version, as far as `title` does not say them."""
    details: dict[str, str] = field(default_factory=dict)
    colour: int = 0
    only_agent: bool = False
    """Whether the board has no other. It then comes last, where a narrow page cuts the name."""

    @property
    def subtitle(self) -> str:
        details = self.details.values()
        return " · ".join(filter(None, (*details, self.agent) if self.only_agent else (self.agent, *details)))

    @property
    def name(self) -> str:
        return " · ".join(filter(None, (self.title, self.subtitle)))

    @cached_property
    def counted(self) -> list[Run]:
        return [run for run in self.runs if run.metrics["counted"]]


@dataclass(eq=False)
class Board:
    id: str
    benchmark: Benchmark
    tasks: list[Task]
    """Those that have a grader, by name."""
    entries: dict[str, Entry]
    ranked: list[Entry]
    """Those with a counted run, best first within each budget."""
    runs: list[Run]
    names: Names
    colours: dict[str, int]
    """By agent."""
    experiments: bool
    """Whether its tasks have reference tables. Scores are then fractions, and nothing is "solved"."""

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.benchmark.title or self.id, self.benchmark.version)))

    @cached_property
    def leaders(self) -> list[Entry]:
        """The entries that stand for the board where there is room for one ranking: the largest budget's."""
        return [
            entry for entry in self.ranked if entry.metrics["budget"] == self.ranked[-1].metrics["budget"]
        ]

    @property
    def several_budgets(self) -> bool:
        return len(self.leaders) < len(self.ranked)

    @cached_property
    def metered(self) -> bool:
        """Whether to show cost and tokens. Numerical agents have none, which is not the same as unknown."""
        return not self.experiments or any(
            "model" in run.curated.settings or run.metrics["cost_coverage"] or run.metrics["token_coverage"]
            for run in self.runs
        )

    @cached_property
    def uncounted(self) -> list[Run]:
        return [run for run in self.runs if not run.metrics["counted"]]

    @cached_property
    def unranked(self) -> list[tuple[Entry, Standing]]:
        """The entries with no run that counts. Those that played most come first."""
        found = [
            (e, standing_of([run.metrics for run in e.runs])) for e in self.entries.values() if not e.metrics
        ]
        return sorted(found, key=lambda pair: (-pair[1].played, -(pair[1].score or 0)))


def read_boards(site: Site) -> list[Board]:
    """One board for each benchmark that has runs: by `order`, then those without one, most entries first."""
    site.database.compute()
    tables: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for view, columns in (
        ("tasks", "*"),
        ("runs", f"* EXCLUDE (settings, conditions, labels), {_OPEN_FLAGS} AS flags"),
        ("entries", "*"),
    ):
        for row in site.database.rows(f"SELECT {columns} FROM {view}"):
            tables[row["benchmark"]][view].append(row)
    boards = [_board(site, name, rows) for name, rows in tables.items() if rows["runs"]]
    return sorted(boards, key=lambda b: (b.benchmark.order is None, b.benchmark.order, -len(b.ranked), b.id))


def _board(site: Site, benchmark_id: str, rows: dict[str, list[Row]]) -> Board:
    numbers, task_names = [row["run"] for row in rows["runs"]], [row["task"] for row in rows["tasks"]]
    references = site.content.references.get(benchmark_id, {})
    marks = read_marks(site.database, benchmark_id, numbers, task_names, bool(references))
    by_entry: dict[str, list[Run]] = defaultdict(list)
    for row in sorted(rows["runs"], key=lambda row: (row["started_at"] or datetime.max, row["run_id"])):
        siblings = by_entry[row["entry_id"]]
        siblings.append(
            Run(
                row["run_id"],
                row["entry_id"],
                len(siblings) + 1,
                site.runs[row["run"]],
                row,
                marks[row["run"]],
            )
        )
    runs = [run for siblings in by_entry.values() for run in siblings]
    names = Names(site.content.curation, [run.curated for run in runs], experiments=bool(references))
    metrics = {row["entry_id"]: row for row in rows["entries"]}
    entries = {
        id: _entry(site, siblings, metrics.get(id, {}), names) for id, siblings in sorted(by_entry.items())
    }

    namesakes = defaultdict(list)
    for entry in entries.values():
        namesakes[entry.title, entry.agent].append(entry.settings)
    agents = Counter(as_text(entry.settings.get("agent", "")) for entry in entries.values())
    colours = {agent: n % COLOURS for n, agent in enumerate(sorted(agents, key=lambda a: (-agents[a], a)))}
    for entry in entries.values():
        entry.details = names.details(entry.settings, namesakes[entry.title, entry.agent])
        entry.only_agent = len({agent for _, agent in namesakes}) == 1
        entry.colour = colours[as_text(entry.settings.get("agent", ""))]
        entry.former_ids = [id for id in entry.former_ids if id not in entries]

    tasks = [
        Task(
            name,
            safe_name(name),
            t["weight"],
            t["category"] or t["family"],
            quote(name),
            t["family"] or (references[name].family if name in references else "other"),
        )
        for name, t in zip(task_names, rows["tasks"], strict=True)
    ]
    ranked = [entries[id] for id in metrics]
    benchmark = site.content.benchmarks[benchmark_id]
    return Board(benchmark_id, benchmark, tasks, entries, ranked, runs, names, colours, bool(references))


def _entry(site: Site, runs: list[Run], metrics: Row, names: Names) -> Entry:
    curated = [run.curated for run in runs]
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
    return Entry(entry_id, settings, runs, metrics, former, notes, title, agent)
