"""Sequential Monte Carlo over kernels (Del Moral, Doucet and Jasra, 2006)."""

import numpy as np

from runner.experiments.estimators.bayes.prior import Prior
from runner.experiments.grid import Table

_MOST_STAGES = 12


class Particles:
    """Equally weighted kernels, as latents, that follow the posterior as measurements arrive."""

    def __init__(self, prior: Prior, options: int, count: int, moves: int, rng: np.random.Generator) -> None:
        self._prior, self._moves, self._rng = prior, moves, rng
        self.latents = rng.standard_normal((count, *prior.shape(options)))
        self._fits = np.zeros(count)

    def update(self, bits: Table, values: Table) -> None:
        """Takes in all measurements so far, of which the last is new."""
        fits = log_evidence(self._prior.kernels(self.latents, bits), values)
        weights = np.exp(fits - self._fits - (fits - self._fits).max())
        count = len(weights)
        surviving = weights.sum() ** 2 / (weights @ weights) / count
        marks = (self._rng.random() + np.arange(count)) / count * weights.sum()
        kept = np.searchsorted(weights.cumsum()[:-1], marks)
        self.latents, self._fits = self.latents[kept], fits[kept]
        # A surprise leaves few distinct kernels, which need longer to spread out again.
        for _ in range(round(self._moves * min(surviving**-0.5, 4))):
            self._move(bits, values)

    def _move(self, bits: Table, values: Table) -> None:
        """A Metropolis step on a few latents. The proposal keeps the prior, so the evidence alone decides."""
        rng, count, size = self._rng, len(self.latents), self.latents[0].size
        proposed = self.latents.copy()
        flat = proposed.reshape(-1)
        places = rng.integers(size, size=(count, 5)) + size * np.arange(count)[:, None]
        angles = np.pi / 2 * rng.random((count, 1)) ** 0.5
        flat[places] = np.cos(angles) * flat[places] + np.sin(angles) * rng.standard_normal(places.shape)
        fits = log_evidence(self._prior.kernels(proposed, bits), values)
        taken = fits - self._fits > -rng.standard_exponential(count)
        self.latents[taken], self._fits[taken] = proposed[taken], fits[taken]


def log_evidence(kernels: Table, values: Table) -> Table:
    """Up to a constant, with the surface's level and scale integrated out."""
    count = len(values)
    # Two extra rows make the factorisation whiten a constant and the values too: numpy has no batched solver
    # for triangles.
    bordered = np.zeros((len(kernels), count + 2, count + 2))
    bordered[:, :count, :count] = kernels
    bordered[:, count, :count], bordered[:, count + 1, :count] = 1, values
    bordered[:, count, count] = bordered[:, -1, -1] = 1e100
    factors = np.linalg.cholesky(bordered)
    ones, white = factors[:, count, :count], factors[:, -1, :count]
    weight = np.vecdot(ones, ones)
    rest = white - ones * (np.vecdot(ones, white) / weight)[:, None]
    volume = np.log(factors.diagonal(axis1=1, axis2=2)[:, :count]).sum(axis=1)
    fits: Table = -volume - (np.log(weight) + (count - 1) * np.log(np.vecdot(rest, rest))) / 2
    return fits
