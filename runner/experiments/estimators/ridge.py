"""This is WhatWorkedBench's ridge regression on main effects (degree 1), or on pairs too (degree 2)."""

from itertools import combinations

import numpy as np

from runner.experiments.estimators.base import tied_for_best
from runner.experiments.grid import Floats, Grid, Measured

_PENALTIES = np.array([10, 1, 0.1, 1e-3, 1e-5])
"""The largest comes first, and so wins a tie."""
_FIRST_SEED = 20260907


class Ridge:
    def __init__(self, grid: Grid, degree: int) -> None:
        self._grid = grid
        signs = 2 * grid.bits[grid.representative] - 1
        pairs = combinations(signs.T, 2) if degree == 2 else ()
        self._features = np.column_stack([np.ones(grid.size), signs, *(a * b for a, b in pairs)])

    def choose(self, measured: Measured, candidates: list[int], left: int) -> int:
        return min(tied_for_best(self.leverages(measured), candidates))

    def leverages(self, measured: Measured) -> Floats:
        """Returns how unsure the fit is of each configuration, which does not depend on the utilities."""
        known = self._features[self._rows(measured)]
        spread = np.linalg.inv(known.T @ known + np.diag([1e-8] + [0.01] * (known.shape[1] - 1)))
        leverages: Floats = (self._features @ spread * self._features).sum(axis=1)
        return leverages

    def predict(self, measured: Measured) -> Floats:
        rows = self._rows(measured)
        x, y = self._features[rows], np.array([measured[index] for index in rows])
        if len(rows) < 2:
            return np.full(self._grid.size, y[0])
        # The intercept is free, so only contrasts between rows are fitted. In their singular vectors,
        # every penalty's fit and leave-one-out residuals have a closed form that loses no digits.
        contrasts = np.linalg.qr(np.ones((len(rows), 1)), mode="complete")[0][:, 1:]
        left, values, right = np.linalg.svd(contrasts.T @ x)
        basis, squares = contrasts @ left, np.zeros(len(left))
        squares[: len(values)] = values**2
        shrunk = _PENALTIES[:, None] / (squares + _PENALTIES[:, None])
        errors = np.mean((shrunk * (y @ basis) @ basis.T / (shrunk @ basis.T**2)) ** 2, axis=1).tolist()
        penalty = _PENALTIES[min(range(len(errors)), key=lambda n: round(errors[n], 14))]
        rank = len(values)
        weights = (y @ basis)[:rank] * values / (values**2 + penalty) @ right[:rank]
        table: Floats = self._features @ weights + np.mean(y - x @ weights)
        return table

    def _rows(self, measured: Measured) -> list[int]:
        """Returns one measured index for each class."""
        return list({int(self._grid.representative[index]): index for index in measured}.values())


class RandomRidge(Ridge):
    """This pair ridge buys its measurements in a random order."""

    def __init__(self, grid: Grid, seed: int) -> None:
        super().__init__(grid, 2)
        inner = np.random.default_rng(_FIRST_SEED + seed).permutation(np.arange(1, grid.size - 1))
        self._order = [*inner.tolist(), 0, grid.size - 1]

    def choose(self, measured: Measured, candidates: list[int], left: int) -> int:
        return min(candidates, key=self._order.index)
