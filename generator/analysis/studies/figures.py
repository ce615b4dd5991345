"""Sums up what a set of entries did at one revision, for the Study page's charts and tables."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import floor, log10
from statistics import fmean, quantiles
from typing import NamedTuple

from generator.analysis.boards import Entry
from generator.analysis.studies.episodes import Episode
from generator.base import wording
from runner.records.study import Marker


class Figure(NamedTuple):
    value: float
    quartiles: tuple[float, float] | None = None


@dataclass(frozen=True)
class Measure:
    key: str
    title: str
    meaning: str
    query: dict[str, str]
    """The query narrows a list of episodes to those behind the figure."""
    write: Callable[[float], str] = wording.percent

    @property
    def is_share(self) -> bool:
        return self.write is wording.percent


def _number(value: float) -> str:
    return f"{round(value, 2):,g}"


MEASURES = (
    Measure("success", "Success", "Mean score on graded tasks", {"measure": "success"}),
    Measure("time", "Time", "Median and quartiles", {"measure": "time"}, wording.duration),
    Measure("tokens", "Tokens", "Median and quartiles", {"measure": "tokens"}, wording.tokens),
    Measure("errors", "Errors", "Episodes that did not finish", {"measure": "errors"}),
    Measure("turns", "Turns", "Median and quartiles", {"measure": "turns"}, _number),
    Measure("interventions", "Interventions", "Mean an episode", {"measure": "interventions"}, _number),
)
WRITERS = {measure.key: measure.write for measure in MEASURES}


def of_marker(marker: Marker) -> Measure:
    meaning = marker.description or "Traces with this marker"
    return Measure(f"marker:{marker.name}", marker.name, meaning, {"marker": marker.name})


def figures(entries: list[Entry], episodes: list[Episode], markers: list[Marker]) -> dict[str, Figure]:
    """Returns a figure for each measure that some episode knows. Each entry must have a counted run."""
    found = {"success": Figure(fmean(entry.metrics["average"] for entry in entries))}
    for key in ("time", "tokens", "turns"):
        if values := [value for episode in episodes if (value := getattr(episode, key)) is not None]:
            low, median, high = quantiles(values, method="inclusive") if values[1:] else values * 3
            found[key] = Figure(median, (low, high))
    found["errors"] = Figure(fmean([episode.outcome != "finished" for episode in episodes]))
    if read := [episode for episode in episodes if episode.turns is not None]:
        found["interventions"] = Figure(fmean([episode.interventions or 0 for episode in read]))
        seen = Counter(name for episode in read for name in episode.markers)
        found |= {f"marker:{marker.name}": Figure(seen[marker.name] / len(read)) for marker in markers}
    return found


def axis_top(measure: Measure, drawn: Iterable[Figure]) -> float:
    """Returns a round number that the figures fit under."""
    highest = max((max(figure.quartiles or (figure.value,)) for figure in drawn), default=0)
    if measure.is_share or not highest:
        return 1
    unit = 1 if measure.key != "time" or highest <= 60 else 60 if highest <= 3600 else 3600
    power = unit * 10.0 ** floor(log10(highest / unit))
    return next((step * power for step in (1, 2, 3, 4, 6, 8) if step * power >= highest), 10 * power)
