"""This is WhatWorkedBench's Gaussian process on Hamming distance, with an unknown constant mean."""

from itertools import product

import numpy as np

from runner.experiments.estimators.base import tied_for_best
from runner.experiments.grid import Floats, Grid, Measured

_LENGTHS, _NUGGETS = np.array(list(product((8, 4, 2, 1, 0.5, 0.25), (0.3, 0.03, 1e-3, 1e-6)))).T
"""Every pair of the two is tried. The largest come first, and so win a tie."""


class Kriging:
    def __init__(self, grid: Grid, *, for_effects: bool = True) -> None:
        """It buys what most lowers the variance of the effects, or else that of the table."""
        self._grid, self._for_effects = grid, for_effects
        bits = grid.bits[grid.representative]
        self._distances = bits @ (1 - bits).T + (1 - bits) @ bits.T

    def choose(self, measured: Measured, candidates: list[int], left: int) -> int:
        kernel, inverse, nugget = self._fit(measured)
        across, weights = kernel[:, list(measured)], inverse.sum(axis=1)
        rest = 1 - across @ weights
        covariance = kernel - across @ inverse @ across.T + np.outer(rest, rest) / weights.sum()
        covariance = (covariance + covariance.T) / 2
        moved = self._grid.effects(covariance) if self._for_effects else covariance
        gains = (moved**2).sum(axis=0) / np.maximum(covariance.diagonal() + nugget, 1e-12)
        return min(tied_for_best(gains, candidates))

    def predict(self, measured: Measured) -> Floats:
        kernel, inverse, _ = self._fit(measured)
        y, weights = np.array(list(measured.values())), inverse.sum(axis=1)
        mean = weights @ y / weights.sum()
        table: Floats = mean + kernel[:, list(measured)] @ inverse @ (y - mean)
        return table

    def _fit(self, measured: Measured) -> tuple[Floats, Floats, float]:
        """Returns the kernel, its inverse among the measured, and the nugget that predict them best."""
        rows, y = list(measured), np.array(list(measured.values()))
        among = np.exp(-self._distances[np.ix_(rows, rows)] / _LENGTHS[:, None, None])
        inverses = np.linalg.inv(among + _NUGGETS[:, None, None] * np.eye(len(rows)))
        weights = inverses.sum(axis=2)
        centred = inverses - weights[:, :, None] * weights[:, None, :] / weights.sum(axis=1)[:, None, None]
        losses = np.mean((centred @ y / centred.diagonal(axis1=1, axis2=2)) ** 2, axis=1).tolist()
        best = min(range(len(losses)), key=lambda n: round(losses[n], 14))
        return np.exp(-self._distances / _LENGTHS[best]), inverses[best], float(_NUGGETS[best])
