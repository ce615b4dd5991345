"""What to buy and what to submit. Recovery is relative, so each belief counts inversely to its effects."""

import numpy as np

from runner.experiments.grid import Grid, Table


def best_purchase(grid: Grid, means: Table, covariances: Table, candidates: list[int]) -> int:
    """The candidate that most lowers the summed standard deviation of all effects."""
    on, off = grid.representative[grid.on], grid.representative[grid.off]

    def variances(covariance: Table) -> Table:
        return np.maximum(
            covariance[..., on, on] + covariance[..., off, off] - 2 * covariance[..., on, off], 0
        )

    def gains(covariance: Table) -> Table:
        """For each candidate, along the last axis."""
        spreads = np.sqrt(covariance[..., candidates, candidates])[..., None, :]
        moves = (covariance[..., candidates] / spreads).astype(np.float32)
        before = variances(covariance).astype(np.float32)[..., None]
        after = np.maximum(before - (moves[..., on, :] - moves[..., off, :]) ** 2, 0)
        gained: Table = (np.sqrt(before) - np.sqrt(after)).sum(axis=-2)
        return gained

    weights = np.sqrt(variances(covariances) + (means[:, on] - means[:, off]) ** 2).mean(axis=1) ** -2
    weights /= weights.sum()
    # Two views count alike. Each particle's own says what would pin its table down. Pooling counts their
    # disagreement too, so that a purchase can settle which structure is true.
    apart = means - weights @ means
    pooled = np.tensordot(weights, covariances, 1) + (apart.T * weights) @ apart
    views = (weights @ gains(covariances), gains(pooled))
    return candidates[int(np.sum([view / (view.max() or 1) for view in views], axis=0).argmax())]


def best_table(grid: Grid, draws: Table, cells: list[int]) -> Table:
    """The table with the least relative effect error over the draws, by reweighted least squares."""
    draws = draws[grid.representative]
    on, off = grid.representative[grid.on], grid.representative[grid.off]
    effects = grid.effects(draws).astype(np.float32)
    sizes = np.abs(effects).mean(axis=0)
    weights, floor = 1 / sizes, 1e-3 * np.median(sizes)
    table: Table = np.average(draws, axis=1, weights=weights.astype(float))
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
