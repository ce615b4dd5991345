"""Writes the Effects tab of a benchmark of experiments. `static/js/effects/` draws its other views."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from generator.analysis.boards import Board, Entry
from generator.analysis.naming import Rivals
from generator.base.metrics import EFFECTS
from generator.db.connection import literal
from generator.render.output import Output
from generator.site import Site
from runner.records.settings import Value, as_text

METRICS = {metric.key: metric for metric in EFFECTS}
INFERENCES = {
    "submitted": ("Submitted", "The agent's own table."),
    "projected": ("Projected", "The agent's table, made equal where the code makes configurations equal."),
    "ridge-main": ("Main ridge", "Ridge regression on single options, fitted to the agent's measurements."),
    "ridge-pair": (
        "Pair ridge",
        "Ridge regression on options and pairs, fitted to the agent's measurements.",
    ),
    "gp": ("Shared GP", "A Gaussian process, fitted to the agent's measurements."),
}

_DASHES = 4
"""`static/css/effects.css` defines this many kinds of dashed line."""
_SUMS = f"""
SELECT entry_id, inference, task, {", ".join(f"coalesce(sum({name}::DOUBLE), 0)" for name in METRICS)}
FROM effects WHERE benchmark = {{}} AND counted AND weight IS NOT NULL GROUP BY ALL
"""

Means = dict[str, dict[str, list[float]]]
"""This holds a metric's mean over the counted runs, for each entry, inference and task."""


@dataclass
class Method:
    """A method is the entries that differ only in their budget."""

    title: str
    subtitle: str
    colour: int
    entries: dict[int, Entry]
    """These are keyed by their budget, with the smallest first."""
    dash: int = 0
    """This tells its line from others of the same colour."""


def write(site: Site, board: Board, output: Output) -> None:
    means, methods = _means(site, board), _methods(board)
    folder = f"boards/{board.id}/effects"
    files = {name: output.data(f"{folder}/{name}.js", name, means[name]) for name in METRICS}
    catalogue = {
        "metrics": {
            name: m.as_data() | {"file": files[name].split("/", 2)[2]} for name, m in METRICS.items()
        },
        "inferences": INFERENCES,
        "families": [task.family for task in board.tasks],
        "methods": [vars(m) | {"entries": [entry.id for entry in m.entries.values()]} for m in methods],
    }

    def mean(metric: str, entry: Entry, inference: str = "submitted", family: str | None = None) -> float:
        pairs = zip(board.tasks, means[metric][entry.id][inference], strict=True)
        chosen = [(task.weight, value) for task, value in pairs if family in (None, task.family)]
        return sum(weight * value for weight, value in chosen) / sum(weight for weight, _ in chosen)

    output.page(
        f"boards/{board.id}/effects.html",
        "effects.html",
        board=board,
        scripts=[output.data(f"{folder}/catalogue.js", "effects", catalogue), files["effect_recovery"]],
        metric=METRICS["effect_recovery"],
        inferences=INFERENCES,
        methods=methods,
        method_of={entry.id: method for method in methods for entry in method.entries.values()},
        budgets=sorted({budget for method in methods for budget in method.entries}),
        families=sorted({task.family for task in board.tasks}),
        options=sorted({table.options for table in site.content.references[board.id].values()}),
        mean=mean,
    )


def _means(site: Site, board: Board) -> dict[str, Means]:
    positions = {task.name: position for position, task in enumerate(board.tasks)}
    means = {
        name: {e.id: {inference: [0.0] * len(positions) for inference in INFERENCES} for e in board.ranked}
        for name in METRICS
    }
    for entry_id, inference, task, *sums in site.database.stream(_SUMS.format(literal(board.id))):
        runs = len(board.entries[entry_id].counted)
        for name, total in zip(METRICS, sums, strict=True):
            means[name][entry_id][inference][positions[task]] = round(total / runs, 9)
    return means


def _methods(board: Board) -> list[Method]:
    """The best at the largest budget comes first."""
    groups: dict[Any, list[Entry]] = defaultdict(list)
    for entry in sorted(board.ranked, key=lambda entry: -_budget(entry)):
        groups[frozenset((name, as_text(value)) for name, value in _rest(entry).items())].append(entry)
    firsts = [entries[0] for entries in groups.values()]
    namesakes: dict[tuple[str, str], Rivals] = defaultdict(Rivals)
    for first in firsts:
        namesakes[first.title, first.agent].append(_rest(first))
    methods: list[Method] = []
    for first, entries in zip(firsts, groups.values(), strict=True):
        words = (
            first.agent,
            *board.names.details(_rest(first), namesakes[first.title, first.agent]).values(),
        )
        by_budget = {_budget(entry): entry for entry in reversed(entries)}
        methods.append(Method(first.title, " · ".join(filter(None, words)), first.colour, by_budget))
    drawn: Counter[int] = Counter()
    for method in sorted(methods, key=lambda method: (method.title, method.subtitle)):
        method.dash = drawn[method.colour] % _DASHES
        drawn[method.colour] += 1
    return methods


def _budget(entry: Entry) -> int:
    """Validation has checked the recorded one, but a maintainer's correction can be anything."""
    budget = entry.settings.get("budget")
    return budget if type(budget) is int else 0


def _rest(entry: Entry) -> dict[str, Value]:
    return {name: value for name, value in entry.settings.items() if name != "budget"}
