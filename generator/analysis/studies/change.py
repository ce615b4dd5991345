"""Measures the paired change in success, time and tokens, for the Study page and for `compare`."""

from collections import defaultdict
from dataclasses import dataclass
from math import exp, log
from statistics import fmean

from generator.analysis.boards import Board, Entry
from generator.analysis.studies.episodes import Episodes, Hardware
from generator.analysis.studies.layout import Pair
from generator.base import paired, wording
from runner.base.problems import count, some

MEASURES = {"success": ("Better", "Worse"), "time": ("Faster", "Slower"), "tokens": ("Cheaper", "Costlier")}
"""Each measure has a word for a gain and one for a loss."""
_LARGEST_LOG = 700
"""Beyond this, `exp` overflows."""


@dataclass(frozen=True)
class Change:
    measure: str
    hardware: Hardware
    tasks: int = 0
    """It is 0 where nothing could be compared."""
    before: float | None = None
    after: float | None = None
    amount: float | None = None
    """The amount is a difference of scores, or else the share by which time or tokens grew."""
    interval: tuple[float, float] | None = None
    p: float | None = None

    @property
    def kind(self) -> str:
        if self.amount is None or self.p is None:
            return "mixed_hardware" if self.measure == "time" and self.hardware.mixed else "unknown"
        if self.p <= paired.LEVEL:
            return "better" if (self.amount > 0) == (self.measure == "success") else "worse"
        return "too_few_tasks" if self.tasks < paired.SIGN_TEST_TASKS else "not_distinguishable"

    @property
    def verdict(self) -> str:
        better, worse = MEASURES[self.measure]
        words = {"better": better, "worse": worse, "mixed_hardware": "Hardware differs", "unknown": "No data"}
        return words.get(self.kind) or wording.outcome(self.kind).capitalize()

    @property
    def size(self) -> str:
        unit = " points" if self.measure == "success" else "%"
        return wording.UNKNOWN if self.amount is None else wording.signed(self.amount) + unit

    @property
    def range(self) -> str:
        unit = "" if self.measure == "success" else "%"
        return " to ".join(wording.signed(end) + unit for end in self.interval or ())


def measure_changes(board: Board, episodes: Episodes, pairs: list[Pair]) -> list[Change]:
    """Returns one change for each measure."""
    hardware = episodes.hardware(entry for pair in pairs for entry in pair)
    return [_change(board, episodes, pairs, measure, hardware) for measure in MEASURES]


def _change(board: Board, episodes: Episodes, pairs: list[Pair], measure: str, hardware: Hardware) -> Change:
    """Pairs are averaged within a task first, because they share its difficulty."""
    by_task: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for pair in pairs:
        old, new = (_scores(board, e) if measure == "success" else _logs(episodes, e, measure) for e in pair)
        for task in old:
            if task in new:
                by_task[task].append((old[task], new[task]))
    if not by_task or (measure == "time" and hardware.mixed):
        return Change(measure, hardware)

    equal = [1 / len(by_task)] * len(by_task)
    weights = [task.weight for task in board.tasks] if measure == "success" else equal
    before, after = (
        paired.sample([fmean(both[side] for both in values) for values in by_task.values()], weights)
        for side in (0, 1)
    )
    gap = paired.gap(after, before)
    ends = gap.interval
    if measure == "success":
        ends = ends and (max(-1, ends[0]), min(1, ends[1]))
        return Change(measure, hardware, gap.tasks, before.mean, after.mean, gap.difference, ends, gap.p)
    ends = ends and (exp(ends[0]) - 1, exp(min(ends[1], _LARGEST_LOG)) - 1)
    growth = exp(gap.difference) - 1
    return Change(measure, hardware, gap.tasks, exp(before.mean), exp(after.mean), growth, ends, gap.p)


def _scores(board: Board, entry: Entry) -> dict[str, float]:
    return {task.name: entry_score(entry, position) for position, task in enumerate(board.tasks)}


def entry_score(entry: Entry, position: int) -> float:
    """Returns the entry's mean score on the board's task at this position."""
    return fmean([run.marks[position].score for run in entry.counted])


def _logs(episodes: Episodes, entry: Entry, measure: str) -> dict[str, float]:
    """Returns each task's mean logarithm of time or tokens, so that long and short tasks weigh alike."""
    logs: dict[str, list[float]] = defaultdict(list)
    for episode in episodes.counted([entry]):
        if amount := getattr(episode, measure):
            logs[episode.task].append(log(amount))
    return {task: fmean(found) for task, found in logs.items()}


def hardware_caution(hardware: Hardware) -> str | None:
    if hardware.mixed:
        return f"The hardware differs ({some(hardware.kinds)}), so times are not compared across it."
    if hardware.unrecorded:
        episodes = count(hardware.unrecorded, "episode")
        return f"The hardware of {episodes} is not recorded, so a change in time may be the machine's."
    return None


def tasks_caution(changes: list[Change]) -> str | None:
    if few := [change for change in changes if change.kind == "too_few_tasks"]:
        which = " and ".join(f"{change.measure} ({count(change.tasks, 'task')})" for change in few)
        return (
            f"Too few tasks for {which}: with fewer than {paired.SIGN_TEST_TASKS}, "
            "even the same loss on every task is not significant."
        )
    if any(1 < change.tasks < paired.FEW_TASKS for change in changes):
        return f"With fewer than {paired.FEW_TASKS} tasks, the tests and their intervals are approximate."
    return None
