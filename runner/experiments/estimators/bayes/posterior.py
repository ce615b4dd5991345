"""The posterior decides what to buy and what to submit.

Recovery is a relative score, so each particle counts in inverse proportion to the size of its effects.
"""

import numpy as np

from runner.experiments.grid import Floats, Grid


class Posterior:
    """Each particle has a Student-t distribution over the table, given the measurements."""

    def __init__(self, kernels: Floats, cells: list[int], values: Floats) -> None:
        """It overwrites `kernels`, which can be large."""
        self._cells = cells
        # Differences from the first cell do not depend on the unknown level.
        kernels -= kernels[:, cells[:1]]
        kernels -= kernels[:, :, cells[:1]]
        across, rises = kernels[:, cells[1:]], values[1:] - values[0]
        whiten = np.linalg.inv(np.linalg.cholesky(across[:, :, cells[1:]]))
        across, white = whiten @ across, np.matvec(whiten, rises)
        self.means = values[0] + np.vecmat(white, across)
        kernels -= across.swapaxes(1, 2) @ across
        kernels += 1e-9 * np.eye(kernels.shape[1])
        if values.any():
            kernels *= (white**2).mean(axis=1)[:, None, None]
        self.covariances = kernels

    def draws(self, wanted: int, rng: np.random.Generator) -> Floats:
        """Draws about `wanted` tables in opposite pairs, and returns them as columns."""
        count, size = self.means.shape
        free, freedom = np.setdiff1d(np.arange(size), self._cells), len(self._cells) - 1
        pairs = max(1, wanted // (2 * count))
        factors = np.linalg.cholesky(self.covariances[:, free[:, None], free])
        noise = np.zeros((count, size, pairs))
        noise[:, free] = factors @ rng.standard_normal((count, len(free), pairs))
        noise *= np.sqrt(freedom / rng.chisquare(freedom, (count, 1, pairs)))
        tables: Floats = self.means[..., None] + np.concatenate([noise, -noise], axis=2)
        return tables.swapaxes(0, 1).reshape(size, -1)


def best_purchase(grid: Grid, posterior: Posterior, candidates: list[int]) -> int:
    """Returns the candidate that most lowers the summed standard deviation of all effects."""
    means, covariances = posterior.means, posterior.covariances
    on, off = grid.representative[grid.on], grid.representative[grid.off]

    def variances(covariance: Floats) -> Floats:
        ends = covariance[..., on, on] + covariance[..., off, off]
        return np.maximum(ends - 2 * covariance[..., on, off], 0)

    def gains(covariance: Floats) -> Floats:
        """Returns each candidate's gain, along the last axis."""
        spreads = np.sqrt(covariance[..., candidates, candidates])[..., None, :]
        moves = (covariance[..., candidates] / spreads).astype(np.float32)
        before = variances(covariance).astype(np.float32)[..., None]
        after = np.maximum(before - (moves[..., on, :] - moves[..., off, :]) ** 2, 0)
        gained: Floats = (np.sqrt(before) - np.sqrt(after)).sum(axis=-2)
        return gained

    weights = np.sqrt(variances(covariances) + (means[:, on] - means[:, off]) ** 2).mean(axis=1) ** -2
    weights /= weights.sum()
    # Two views count alike. Each particle's own says what would pin its table down. Pooling counts their
    # disagreement too, so that a purchase can settle which structure is true.
    apart = means - weights @ means
    pooled = np.tensordot(weights, covariances, 1) + (apart.T * weights) @ apart
    views = (weights @ gains(covariances), gains(pooled))
    return candidates[int(np.sum([view / (view.max() or 1) for view in views], axis=0).argmax())]


def best_table(grid: Grid, draws: Floats, cells: list[int]) -> Floats:
    """Finds the table with the least relative effect error over the draws, by reweighted least squares."""
    draws = draws[grid.representative]
    on, off = grid.representative[grid.on], grid.representative[grid.off]
    effects = grid.effects(draws).astype(np.float32)
    sizes = np.abs(effects).mean(axis=0)
    weights, floor = 1 / sizes, 1e-3 * np.median(sizes)
    table: Floats = np.average(draws, axis=1, weights=weights.astype(float))
    free = grid.candidates(cells)
    for _ in range(25 if free else 0):
        errors = effects - grid.effects(table).astype(np.float32)[:, None]
        trust = 1 / np.maximum(np.abs(errors), floor)
        stiffness, pull = trust @ weights, (trust * errors) @ weights
        links = np.zeros((grid.size, grid.size))
        np.add.at(links, (on, off), stiffness)
        links += links.T
        laplacian = np.diag(links.sum(axis=1)) - links
        force = np.bincount(on, pull, grid.size) - np.bincount(off, pull, grid.size)
        table[free] += np.linalg.solve(laplacian[np.ix_(free, free)], force[free])
        table = table[grid.representative]
    return table
