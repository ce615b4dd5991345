"""Chooses a user's next ablations from what they have measured. There is no reference table."""

from dataclasses import dataclass

import numpy as np

from runner.experiments.estimators import ESTIMATORS
from runner.experiments.grid import Grid, Measured, Table


@dataclass(frozen=True)
class Advice:
    next: list[int]
    table: Table | None
    """None until two configurations are measured."""


def advise(grid: Grid, measured: Measured, estimator: str, how_many: int) -> Advice:
    """Each suggestion after the first supposes that those before it came out as predicted."""
    if len(measured) < 2:
        return Advice([index for index in (0, grid.size - 1) if index not in measured], None)
    # Estimators work within 0 to 1, so any other scale is fitted into the middle of that.
    low, high = min(measured.values()), max(measured.values())
    scale = 1 if low >= 0 and high <= 1 else 10 * (high - low) or 1
    shift = 0 if low >= 0 and high <= 1 else (low + high - scale) / 2
    known = {index: (utility - shift) / scale for index, utility in measured.items()}
    model = ESTIMATORS[estimator](grid, 0)
    table = grid.finish(model.predict(known), known)
    chosen = []
    for left in range(how_many, 0, -1):
        if candidates := grid.candidates(known):
            chosen.append(index := model.choose(known, candidates, left))
            known[index] = float(table[index])
    table = table * scale + shift
    table[list(measured)] = np.array(list(measured.values()))
    return Advice(chosen, table)
