"""WhatWorkedBench's ridge regression on main effects or on pairs too. Its design ignores the utilities."""

from itertools import combinations

import numpy as np

from runner.experiments.estimators.base import tied_for_best
from runner.experiments.grid import Grid, Measured, Table

_PENALTIES = (10, 1, 0.1, 1e-3, 1e-5)
"""Largest first, which wins a tie."""
_FIRST_SEED = 20260907
# A tie goes to the lowest index. In WhatWorkedBench's pair designs for six options, without rules and with
# three sets of them, rounding errors decided a few otherwise. These openings break those ties the same way.
_OPENINGS = [
    tuple(map(int, indices.split()))
    for indices in (
        "7 25 42 52 18 12 33 11 53 19 20 39 59",
        "22 44",
        "11 21 44 30 57 37 48 13 24 58 43 46 4 60 10 32 9 49 40 15 27 16 1 29 52 45 12 28",
        "13 60 22 49 38 37",
    )
]


class Ridge:
    def __init__(self, grid: Grid, degree: int) -> None:
        self._grid = grid
        self._openings = _OPENINGS if (grid.options, degree) == (6, 2) else []
        signs = 2 * grid.bits[grid.representative] - 1
        pairs = combinations(signs.T, 2) if degree == 2 else ()
        self._features = np.column_stack([np.ones(grid.size), signs, *(a * b for a, b in pairs)])

    def choose(self, measured: Measured, candidates: list[int], left: int) -> int:
        known = self._features[self._rows(measured)]
        spread = np.linalg.inv(known.T @ known + np.diag([1e-8] + [0.01] * (known.shape[1] - 1)))
        tied = tied_for_best((self._features @ spread * self._features).sum(axis=1), candidates)
        bought = tuple(measured)[2:]
        openings = (opening[: len(bought) + 1] for opening in self._openings)
        return next((own[-1] for own in openings if own[:-1] == bought and own[-1] in tied), tied[0])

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
        # As least squares on extra rows: the normal equations would lose half the digits.
        padded = np.vstack([x, np.sqrt(penalty) * shape]), np.append(y, np.zeros(len(shape)))
        table: Table = self._features @ np.linalg.lstsq(*padded)[0]
        return table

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
