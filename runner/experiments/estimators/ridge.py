"""Ridge regression on main effects or on pairs too, with a design that ignores the utilities.

As in WhatWorkedBench. Its rounding is kept, because that decides the many symmetric ties.
"""

from itertools import combinations

import numpy as np

from runner.experiments.grid import Grid, Measured, Table

_PENALTIES = (10, 1, 0.1, 1e-3, 1e-5)
"""Largest first, which wins a tie."""
_FIRST_SEED = 20260907


class Ridge:
    def __init__(self, grid: Grid, degree: int) -> None:
        self._grid = grid
        signs = 2 * grid.bits[grid.representative] - 1
        pairs = combinations(signs.T, 2) if degree == 2 else ()
        self._features = np.column_stack([np.ones(grid.size), signs, *(a * b for a, b in pairs)])

    def choose(self, measured: Measured, candidates: list[int], left: int) -> int:
        known = self._features[self._rows(measured)]
        spread = np.linalg.inv(known.T @ known + np.diag([1e-8] + [0.01] * (known.shape[1] - 1)))
        return max(candidates, key=lambda i: round(float(self._features[i] @ spread @ self._features[i]), 10))

    def predict(self, measured: Measured) -> Table:
        rows = self._rows(measured)
        x, y = self._features[rows], np.array([measured[index] for index in rows])
        gram, moments = x.T @ x, x.T @ y
        shape = np.diag([0.0] + [1.0] * (x.shape[1] - 1))

        def left_out_error(penalty: float) -> float:
            grams = gram - x[:, :, None] * x[:, None, :] + penalty * shape
            weights = np.linalg.solve(grams, (moments - x * y[:, None])[:, :, None])[:, :, 0]
            return round(float(np.mean(((x * weights).sum(axis=1) - y) ** 2)), 14)

        penalty = min(_PENALTIES, key=left_out_error) if len(rows) > 1 else _PENALTIES[0]
        return self._features @ np.linalg.solve(gram + penalty * shape, moments)

    def _rows(self, measured: Measured) -> list[int]:
        """One for each class."""
        return list({int(self._grid.representative[index]): index for index in measured}.values())


class RandomRidge(Ridge):
    """Pair ridge on measurements bought in a random order."""

    def __init__(self, grid: Grid, seed: int) -> None:
        super().__init__(grid, 2)
        inner = np.random.default_rng(_FIRST_SEED + seed).permutation(np.arange(1, grid.size - 1))
        self._order = [*inner.tolist(), 0, grid.size - 1]

    def choose(self, measured: Measured, candidates: list[int], left: int) -> int:
        return min(candidates, key=self._order.index)
