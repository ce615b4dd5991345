"""Measures how often What worked finds what is not there, and how often it finds what is.

Run it as `python -m bench.calibration_what_worked [PAGES]`. It simulates PAGES boards for each figure, and
exits with 1 if a scenario is false significantly more often than `MOST_FALSE`.
"""

import sys
from collections.abc import Sequence
from itertools import product
from math import sqrt
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from generator.analysis.boards import Entry
from generator.analysis.what_worked.evidence import Evidence, weigh
from generator.analysis.what_worked.factors import Factors
from generator.analysis.what_worked.findings import reversals
from generator.analysis.what_worked.measures import Measures, measure
from generator.base.samples import Tasks
from generator.base.student import Numbers
from generator.content.curation import EntryNotes
from runner.records.settings import Value

MOST_FALSE = 0.06
EFFECT = 0.03
_EASE = 0.5
"""A task's chance is drawn from a beta distribution with both parameters at this: most are easy or hard."""


class Scenario(NamedTuple):
    tasks: int
    runs: tuple[int, ...]
    """Each entry has one of these numbers of runs."""
    part_credit: bool = False
    families: int = 0
    lost: float = 0
    """Half of the entries lose this share of their episodes."""
    drift: float = 0
    """This is the standard deviation of what moves a whole run: in its score, and as a share of its cost."""
    interaction: float = 0
    """This is the standard deviation of what an entry gains on a task and on its family. Its mean is zero."""
    ordered: bool = False
    """The setting is three levels of effort, whose pairs share entries, in place of two prompts."""
    models: int = 3

    def __str__(self) -> str:
        chosen = [(name, getattr(self, name), usual) for name, usual in self._field_defaults.items()]
        extras = [name if own is True else f"{name} {own}" for name, own, usual in chosen if own != usual]
        size = f"{self.tasks} tasks, runs {'/'.join(map(str, self.runs))}"
        return ", ".join([size, *extras]).replace("_", " ")


SCENARIOS = [
    Scenario(5, (1,)),
    Scenario(5, (10,), interaction=0.15),
    Scenario(10, (3,), part_credit=True, interaction=0.15),
    Scenario(30, (1,), part_credit=True),
    Scenario(30, (1, 10)),
    Scenario(30, (5,), part_credit=True, families=6, interaction=0.15),
    Scenario(89, (5,), models=6),
    Scenario(89, (5,), interaction=0.15, ordered=True),
    Scenario(89, (3,), lost=0.09),
    Scenario(89, (5,), drift=0.03),
    Scenario(89, (1, 3, 10), families=8, lost=0.09, drift=0.02, interaction=0.15),
    Scenario(500, (1,), interaction=0.15),
    Scenario(500, (1,), drift=0.02),
    Scenario(500, (1, 5), drift=0.02),
    Scenario(500, (3,), part_credit=True, drift=0.02),
    Scenario(500, (1,), drift=0.04),
    Scenario(500, (1,), drift=0.04, models=1),
    Scenario(500, (1,), drift=0.08, models=2),
    Scenario(500, (1, 1, 1, 1, 2), drift=0.04),
    Scenario(89, (1,), drift=0.08, models=6),
]


def simulate(scenario: Scenario, effects: Sequence[float], rng: np.random.Generator) -> Evidence:
    """Judges a board of each model at each level of a setting. `effects` gives each model's gain a level."""
    count, groups = scenario.tasks, scenario.families or scenario.tasks
    family = np.arange(count) % groups
    tasks = Tasks.of([1 / count] * count, [f"family {n}" for n in family])
    ease, price = rng.beta(_EASE, _EASE, count), rng.lognormal(0, 1, count)
    name = "reasoning_effort" if scenario.ordered else "prompt"
    levels = ("low", "medium", "high") if scenario.ordered else ("long", "short")
    entries, measures = [], {}
    for (model, effect), (step, level) in product(enumerate(effects), enumerate(levels)):
        settings: dict[str, Value] = {"model": f"m{model}", name: level}
        entries.append(Entry(f"m{model}-{level}", settings, [], {}, [], EntryNotes(), "", ""))
        own = scenario.interaction * (rng.normal(size=count) + rng.normal(size=groups)[family]) / sqrt(2)
        chance = _moved(_moved(ease, own), effect * step)
        measures[entries[-1].id] = _play(scenario, chance, price * np.exp(own), tasks, rng)
    return weigh(entries, Factors([entry.settings for entry in entries]), measures, tasks)


def _moved(chance: Numbers, by: Numbers) -> Numbers:
    """Moves chances towards 1 or 0, so that a mean chance of a half moves by `by`."""
    return np.clip(chance + 2 * by * np.where(by > 0, 1 - chance, chance), 0, 1)


def _play(
    scenario: Scenario, chance: Numbers, price: Numbers, tasks: Tasks, rng: np.random.Generator
) -> Measures:
    shape = (rng.choice(scenario.runs), scenario.tasks)
    drift = rng.normal(0, scenario.drift, (shape[0], 1))
    parts = 10 if scenario.part_credit else 1
    scores = rng.binomial(parts, _moved(chance, drift)) / parts
    timeouts = rng.random(shape) < 0.2 * (1 - _moved(chance, drift).mean(1, keepdims=True))
    costs = price * rng.lognormal(0, 0.6, shape) * (1 + drift)
    lost = rng.random(shape) < scenario.lost * rng.integers(2)
    return measure(np.where(lost, np.nan, scores), timeouts & ~lost, costs * ~lost, tasks)


def false_shares(scenario: Scenario, pages: int, seed: int = 0) -> dict[str, float]:
    """Returns the shares of pages with each kind of finding, where no setting does anything."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(pages):
        changes, pools, _ = simulate(scenario, [0] * scenario.models, rng)
        found = {
            "pool": any(pool.score.clear for pool in pools),
            "score": any(change.score.clear for change in changes),
            "cost": any(change.cost and change.cost.clear for change in changes),
            "timeouts": any(change.timeouts.clear for change in changes),
            "reversal": bool(reversals(changes)[0]),
        }
        rows.append({"any": any(found.values()), **found})
    return _means(rows)


def power(scenario: Scenario, effects: Sequence[float], pages: int, seed: int = 0) -> dict[str, float]:
    """Returns how often the setting is clear in one pair, clear when pooled, and said to reverse."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(pages):
        changes, pools, _ = simulate(scenario, effects, rng)
        [pool] = (pool for pool in pools if pool.setting != "model")
        rows.append(
            {
                "one pair": sum(change.score.clear for change in pool.changes) / len(pool.changes),
                "pooled": float(pool.score.clear),
                "reversal": bool(reversals([c for c in changes if c.setting != "model"])[0]),
            }
        )
    return _means(rows)


def _means(rows: Sequence[dict[str, float] | dict[str, bool]]) -> dict[str, float]:
    return {name: sum(row[name] for row in rows) / len(rows) for name in rows[0]}


def _show(title: str, rows: dict[str, dict[str, float]]) -> None:
    table = [{"": name, **row} for name, row in rows.items()]
    print(f"{title}\n\n{tabulate(table, 'keys', 'github', floatfmt='.1%')}\n", flush=True)


def main(pages: int) -> int:
    false = {str(each): false_shares(each, pages, seed) for seed, each in enumerate(SCENARIOS)}
    _show(f"Pages with a false finding, of {pages} with no real effect", false)
    print(f"Over all scenarios: {np.mean([row['any'] for row in false.values()]):.1%}\n")
    powered = [Scenario(89, (5,), models=6), Scenario(89, (5,), part_credit=True), Scenario(500, (3,))]
    rows = {str(each): power(each, [EFFECT] * each.models, pages) for each in powered}
    _show("A gain of 3 points on every model is found (any reversal is false)", rows)
    single = Scenario(89, (1,), models=6)
    _show("A gain of 10 points is found in single runs", {str(single): power(single, [0.1] * 6, pages)})
    cases = {"+15, 0, 0 (false)": (0.15, 0, 0), "+15, 0, -15 (real)": (0.15, 0, -0.15)}
    rows = {name: power(Scenario(89, (5,)), effects, pages) for name, effects in cases.items()}
    _show("Reversals on 89 tasks and 5 runs, by each model's gain", rows)
    most = MOST_FALSE + 2.5 * sqrt(MOST_FALSE * (1 - MOST_FALSE) / pages)
    return int(any(row["any"] > most for row in false.values()))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 500))
