"""Measures how far tie-breaks move pair ridge's published scores. Run it as `python -m bench.ties`."""

import json
from statistics import fmean

import numpy as np
from tabulate import tabulate

from bench.estimators import UPSTREAM, upstream
from runner.experiments.estimators.base import investigate, tied_for_best
from runner.experiments.estimators.ridge import Ridge
from runner.experiments.grading import grade
from runner.experiments.grid import Grid, Measured


class RandomTies(Ridge):
    def __init__(self, grid: Grid, seed: int) -> None:
        super().__init__(grid, 2)
        self._rng = np.random.default_rng(seed)

    def choose(self, measured: Measured, candidates: list[int], left: int) -> int:
        return int(self._rng.choice(tied_for_best(self.leverages(measured), candidates)))


def recovery(task: str, budget: int, equivalences: bool, seed: int | None) -> float:
    """Without a seed, ties go to the lowest mask."""
    table = upstream()[task]
    grid, truth = Grid(table.options, table.inactive if equivalences else None), table.utilities
    ridge = Ridge(grid, 2) if seed is None else RandomTies(grid, seed)
    predicted = investigate(ridge, grid, {0: truth[0], grid.size - 1: truth[-1]}, budget, truth.__getitem__)
    return grade(grid, np.array(truth), predicted).effect_recovery


def by_family(scores: dict[str, float]) -> float:
    families = {task: upstream()[task].family for task in scores}
    return fmean(fmean(scores[t] for t in scores if families[t] == one) for one in set(families.values()))


if __name__ == "__main__":
    rows = []
    for row in json.loads((UPSTREAM / "published.json").read_text()):
        if row["method"].endswith("design_degree2") and (theirs := row.get("per_task")):
            budget, equivalences = row["budget"], row["method"].startswith("code")
            ours, *others = (
                {task: recovery(task, budget, equivalences, seed) for task in theirs}
                for seed in (None, *range(100))
            )
            change = max(abs(ours[task] - theirs[task]) for task in theirs)
            spread = np.percentile([by_family(scores) for scores in others], [5, 95])
            rows.append([row["cohort"], equivalences, budget, row["value"], by_family(ours), change, *spread])
    headers = ["tasks", "equivalences", "B", "published", "ours", "largest change", "5%", "95%"]
    print(tabulate(rows, headers, floatfmt=".3f"))
