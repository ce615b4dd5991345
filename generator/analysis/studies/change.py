"""The paired change in success, time and tokens, for the Study page and for `compare`."""

from collections import defaultdict
from dataclasses import dataclass
from math import exp, log
from statistics import fmean

from generator.analysis import paired, verdict
from generator.analysis.boards import Board, Entry
from generator.analysis.studies.episodes import Episodes, Hardware
from generator.analysis.studies.layout import Pair
from generator.base import wording
from generator.db.database import Database
from runner.base.problems import count, some

WORDS = {"success": ("Better", "Worse"), "time": ("Faster", "Slower"), "tokens": ("Cheaper", "Costlier")}
"""By measure."""
_LARGEST_LOG = 700
"""Beyond this, `exp` overflows."""


@dataclass(frozen=True)
class Change:
    measure: str
    hardware: Hardware
    tasks: int = 0
    """With none, nothing was compared."""
    before: float | None = None
    after: float | None = None
    amount: float | None = None
    """A difference of scores, or else the share by which time or tokens grew."""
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
        better, worse = WORDS[self.measure]
        words = {"better": better, "worse": worse, "mixed_hardware": "Hardware differs", "unknown": "No data"}
        return words.get(self.kind) or wording.outcome(self.kind).capitalize()

    @property
    def size(self) -> str:
        unit = " points" if self.measure == "success" else "%"
        return wording.UNKNOWN if self.amount is None else verdict.signed(self.amount) + unit

    @property
    def range(self) -> str:
        unit = "" if self.measure == "success" else "%"
        return " to ".join(verdict.signed(end) + unit for end in self.interval or ())


class Changes:
    """Measures changes on one board. An entry's values are worked out once, however many pairs it is in."""

    def __init__(self, database: Database, board: Board, episodes: Episodes) -> None:
        self._database, self._board, self._episodes = database, board, episodes
        self._weights = {task.name: task.weight for task in board.tasks}
        self._values: dict[tuple[str, str], dict[str, float]] = {}
        self._quantiles: dict[int, float | None] = {}

    def of(self, pairs: list[Pair]) -> list[Change]:
        """One for each measure. Pairs are averaged within a task first, because they share its difficulty."""
        hardware = self._episodes.hardware(entry for pair in pairs for entry in pair)
        samples = {
            measure: found
            for measure in WORDS
            if not (measure == "time" and hardware.mixed) and (found := self._samples(pairs, measure))
        }
        gaps = [paired.gap(after, before) for before, after in samples.values()]
        changes = {measure: Change(measure, hardware) for measure in WORDS}
        for measure, gap, p in zip(samples, gaps, paired.p_values(self._database, gaps), strict=True):
            if gap.tasks not in self._quantiles:
                self._quantiles[gap.tasks] = paired.t_quantile_for(self._database, gap.tasks)
            before, after = (sample.mean for sample in samples[measure])
            amount, ends = gap.difference, gap.interval(self._quantiles[gap.tasks])
            if measure != "success":
                before, after, amount = exp(before), exp(after), exp(amount) - 1
                ends = ends and (exp(ends[0]) - 1, exp(min(ends[1], _LARGEST_LOG)) - 1)
            elif ends:
                ends = max(-1, ends[0]), min(1, ends[1])
            changes[measure] = Change(measure, hardware, gap.tasks, before, after, amount, ends, p)
        return list(changes.values())

    def _samples(self, pairs: list[Pair], measure: str) -> tuple[paired.Sample, ...]:
        by_task: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for pair in pairs:
            before, after = (self._by_task(entry, measure) for entry in pair)
            for task in before:
                if task in after:
                    by_task[task].append((before[task], after[task]))
        if not by_task:
            return ()
        weights = [self._weights[task] if measure == "success" else 1 / len(by_task) for task in by_task]
        return tuple(
            paired.sample([fmean([both[side] for both in values]) for values in by_task.values()], weights)
            for side in (0, 1)
        )

    def _by_task(self, entry: Entry, measure: str) -> dict[str, float]:
        """Time and tokens are logarithms, so that a long task weighs no more than a short one."""
        if (entry.id, measure) not in self._values:
            values: dict[str, list[float]] = defaultdict(list)
            if measure == "success":
                for position, task in enumerate(self._board.tasks):
                    values[task.name] = [run.marks[position].score for run in entry.counted]
            else:
                for episode in self._episodes.counted([entry]):
                    if amount := getattr(episode, measure):
                        values[episode.task].append(log(amount))
            self._values[entry.id, measure] = {task: fmean(found) for task, found in values.items()}
        return self._values[entry.id, measure]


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
