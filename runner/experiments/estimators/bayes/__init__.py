"""`gp-bayes`: a Gaussian process averaged over its kernels, which buys and predicts for effect recovery."""

import numpy as np

from runner.experiments.estimators.bayes.particles import Particles
from runner.experiments.estimators.bayes.posterior import Posterior, best_table
from runner.experiments.estimators.bayes.prior import Prior
from runner.experiments.grid import Grid, Measured, Table

PRIOR = Prior()
_MOST_FITTED = 64
EFFORT = {4: (600, 3, 150), 6: (200, 4, 40)}


class Bayes:
    def __init__(self, grid: Grid, seed: int, prior: Prior = PRIOR) -> None:
        self._grid, self._seed, self._prior = grid, seed, prior
        self._bits = grid.bits[grid.representative]
        count, moves, self._few = EFFORT[4 if grid.options <= 4 else 6]
        self._few = max(4, self._few >> 2 * max(0, grid.options - 7))
        self._particles = Particles(prior, grid.options, count, moves, np.random.default_rng(seed))
        self._fitted = 2

    def choose(self, measured: Measured, candidates: list[int], left: int) -> int:
        cells, values = self._learn(measured)
        gains = self._posterior(cells, values, self._few).gains(candidates, left)
        return candidates[int(gains.argmax())]

    def predict(self, measured: Measured) -> Table:
        cells, values = self._learn(measured)
        low, span = min(measured.values()), np.ptp(list(measured.values()))
        if not values.any():
            return np.full(self._grid.size, low)
        draws = self._posterior(cells, values, 4 * self._few).draws(3, np.random.default_rng([self._seed, 1]))
        table: Table = low + span * best_table(self._grid, draws, cells)
        return table

    def _learn(self, measured: Measured) -> tuple[list[int], Table]:
        classes = {int(self._grid.representative[index]): value for index, value in measured.items()}
        cells, values = list(classes), np.array(list(classes.values()), dtype=float)
        values = (values - values.min()) / (np.ptp(values) or 1)
        while self._fitted < min(len(cells), _MOST_FITTED):
            self._fitted += 1
            seen = values[: self._fitted]
            if np.ptp(seen):
                self._particles.update(self._bits[cells[: self._fitted]], (seen - seen[0]) / np.ptp(seen))
        return cells, values

    def _posterior(self, cells: list[int], values: Table, count: int) -> Posterior:
        latents = self._particles.latents
        latents = latents[:: max(1, len(latents) // count)]
        return Posterior(self._grid, self._prior.kernels(latents, self._bits), cells, values)
