"""Grades a predicted table against the true one, by the definitions of WhatWorkedBench."""

from dataclasses import dataclass

import numpy as np

from runner.experiments.grid import Grid, Table

_ZERO = 1e-12
NEAR_OPTIMUM = 0.02


@dataclass(frozen=True)
class Grade:
    """The defaults are those of a table that was never delivered."""

    delivered: bool = False
    effect_recovery: float = 0.0
    effect_error: float | None = None
    interaction_error: float | None = None
    grid_error: float | None = None
    regret: float | None = None
    exact_optimum: bool = False
    near_optimum: bool = False
    strict: bool = False
    choice: str | None = None


def grade(grid: Grid, truth: Table, predicted: Table | None) -> Grade:
    if predicted is None:
        return Grade()
    residuals = predicted - truth
    errors, scale = np.abs(grid.effects(residuals)), np.abs(grid.effects(truth)).mean()
    recovery = max(0, 1 - errors.mean() / scale) if scale > _ZERO else errors.mean() <= _ZERO
    signs = 2 * grid.bits - 1
    interactions = np.abs(4 * (signs.T * residuals) @ signs / grid.size)
    choice = best(grid, predicted)
    regret = float(truth.max() - truth[choice])
    return Grade(
        delivered=True,
        effect_recovery=float(recovery),
        effect_error=float(errors.mean()),
        interaction_error=float(
            (interactions.sum() - interactions.trace()) / (grid.options * (grid.options - 1))
        ),
        grid_error=float(np.abs(residuals).mean()),
        regret=regret,
        exact_optimum=regret <= _ZERO,
        near_optimum=regret <= NEAR_OPTIMUM,
        strict=bool(errors.max() <= max(_ZERO, 0.1 * np.ptp(truth))),
        choice=grid.masks[choice],
    )


def best(grid: Grid, table: Table) -> int:
    """Ties go to fewer options on, then to the lower index."""
    return min(np.flatnonzero(table == table.max()).tolist(), key=int.bit_count)
