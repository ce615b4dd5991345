"""Effect recovery and CPU time of `gp-bayes`, beside `gp-effect`.

Run it as `python -m bench.estimators [targets] [tuning] [unseen] [sizes]`. It exits 1 if a target is missed.
"""

import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, partial
from statistics import mean, stdev

import numpy as np
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from bench.measure import ARCHIVE, check
from runner.experiments.estimators import ESTIMATORS
from runner.experiments.estimators.base import investigate
from runner.experiments.estimators.bayes import Bayes
from runner.experiments.estimators.bayes.prior import CHOSEN, PRIORS
from runner.experiments.grading import grade
from runner.experiments.grid import Grid
from runner.experiments.suite import SHIPPED, read_references
from runner.records.reference import Reference

UPSTREAM = ARCHIVE.parent / "whatworked"
SEEDS = range(5)
BASELINE = "gp-effect"


@dataclass(frozen=True, eq=False)
class Cohort:
    name: str
    tasks: list[Reference]
    budget: int
    equivalences: bool = False
    target: float = 0


@dataclass(frozen=True)
class Episode:
    family: str
    seed: int
    recovery: float
    seconds: float


@cache
def upstream() -> dict[str, Reference]:
    return read_references(UPSTREAM) or sys.exit(
        f"{UPSTREAM} is absent. PROOFBOARD_TEST_DATA names its parent."
    )


@cache
def published_cohorts() -> list[Cohort]:
    tasks, added = upstream().values(), ("beat_detection", "graph_link_prediction")
    return [
        Cohort("four-option", [t for t in tasks if t.options == 4], 8, target=0.82),
        Cohort("paired", [t for t in tasks if t.options == 6 and t.family not in added], 20, True, 0.85),
        Cohort("beat and graph", [t for t in tasks if t.family in added], 32, target=0.94),
    ]


@cache
def play(cohort: Cohort, method: str) -> list[Episode]:
    """`method` is the baseline, or a prior for gp-bayes."""
    print(f"{cohort.name}: {method}", file=sys.stderr)
    make = ESTIMATORS[method] if method == BASELINE else partial(Bayes, prior=PRIORS[method])
    episodes = []
    for task in cohort.tasks:
        grid = Grid(task.options, task.inactive if cohort.equivalences else None)
        truth = task.utilities
        anchors = {0: truth[0], grid.size - 1: truth[-1]}
        for seed in SEEDS:
            start = time.process_time()
            table = investigate(make(grid, seed), grid, anchors, cohort.budget, truth.__getitem__)
            seconds = time.process_time() - start
            episodes.append(
                Episode(task.family, seed, grade(grid, np.array(truth), table).effect_recovery, seconds)
            )
    return episodes


def by_family(episodes: Collection[Episode]) -> dict[str, float]:
    families = sorted({episode.family for episode in episodes})
    return {family: mean(e.recovery for e in episodes if e.family == family) for family in families}


def macro(episodes: Collection[Episode]) -> float:
    return mean(by_family(episodes).values())


def summary(episodes: Collection[Episode]) -> str:
    """With the standard error that the seeds leave. It says nothing of other tasks."""
    runs = [macro([e for e in episodes if e.seed == seed]) for seed in SEEDS]
    return f"{mean(runs):.3f} ± {stdev(runs) / len(runs) ** 0.5:.3f}"


def targets() -> bool:
    """The shipped prior on WhatWorkedBench's tables."""
    met = []
    for cohort in published_cohorts():
        episodes = play(cohort, CHOSEN)
        met.append(macro(episodes) >= cohort.target)
        print(
            f"{cohort.name}, B={cohort.budget}: {summary(episodes)}; target {cohort.target}: "
            f"{'met' if met[-1] else 'MISSED'}; {BASELINE} {macro(play(cohort, BASELINE)):.3f}"
        )
        seconds, most = [e.seconds for e in episodes], 1 if cohort.tasks[0].options == 4 else 5
        met.append(check(f"  mean {mean(seconds):.2f} CPU s; slowest episode", max(seconds), most, "s"))
    return all(met)


def best_prior(without: str | None = None) -> str:
    """One prior for all cohorts: that with the best mean over families, a family's cohorts counting alike."""

    def merit(prior: str) -> float:
        scores = defaultdict(list)
        for cohort in published_cohorts():
            for family, score in by_family(play(cohort, prior)).items():
                scores[family].append(score)
        return mean(mean(values) for family, values in scores.items() if family != without)

    return max(PRIORS, key=merit)


def tuning() -> bool:
    """Every candidate prior, and each family under the prior that the other families pick."""
    cohorts = published_cohorts()
    picks = {family: best_prior(family) for family in sorted({task.family for task in upstream().values()})}
    rows = [[prior, *(summary(play(cohort, prior)) for cohort in cohorts)] for prior in PRIORS]
    held_out = [
        summary([e for family, prior in picks.items() for e in play(cohort, prior) if e.family == family])
        for cohort in cohorts
    ]
    print(tabulate([*rows, ["leave-one-family-out", *held_out]], ["prior", *(c.name for c in cohorts)]))
    print(tabulate(picks.items(), ["family left out", "pick"]))
    print(f"All families pick {best_prior()!r}; {CHOSEN!r} ships.")
    return best_prior() == CHOSEN


def unseen() -> bool:
    """Our own tasks that WhatWorkedBench lacks. Never tune on these."""
    for suite, budget, equivalences in (
        ("workflows-4", 8, False),
        ("workflows-6", 20, False),
        ("workflows-6", 20, True),
    ):
        # A four-option table is a slice of the six-option one, so either counts as seen.
        seen = {name.removesuffix("__d6") for name in upstream()} if "4" in suite else set(upstream())
        tasks = [task for name, task in read_references(SHIPPED[suite]).items() if name not in seen]
        name = f"{len(tasks)} tasks of {suite}, B={budget}{', with equivalences' * equivalences}"
        cohort = Cohort(name, tasks, budget, equivalences)
        ours, theirs = play(cohort, CHOSEN), macro(play(cohort, BASELINE))
        print(f"{name}: {summary(ours)}; {BASELINE} {theirs:.3f}; lead {macro(ours) - theirs:+.3f}")
    return True


def sizes() -> bool:
    """One suggestion and one table from 30 measurements handed over at once, on a made-up surface."""
    for options in (6, 8, 10):
        grid, rng = Grid(options), np.random.default_rng(0)
        truth = np.tanh(grid.bits @ rng.normal(size=options))
        measured = {int(index): float(truth[index]) for index in rng.permutation(grid.size)[:30]}
        tracemalloc.start()
        estimator, start = Bayes(grid, 0), time.process_time()
        estimator.choose(measured, grid.candidates(measured), 1)
        chosen = time.process_time()
        estimator.predict(measured)
        print(
            f"{options} options: {chosen - start:.1f} CPU s to choose, {time.process_time() - chosen:.1f} "
            f"to predict, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB at most"
        )
        tracemalloc.stop()
    return True


PARTS: dict[str, Callable[[], bool]] = {part.__name__: part for part in (targets, tuning, unseen, sizes)}

if __name__ == "__main__":
    if set(sys.argv[1:]) - PARTS.keys():
        sys.exit(__doc__)
    with threadpool_limits(1):
        passed = [PARTS[name]() for name in sys.argv[1:] or ["targets"]]
    sys.exit(not all(passed))
