"""What some kernels believe of a table, and the two decisions made from that."""

import numpy as np

from runner.experiments.grid import Grid, Table


class Posterior:
    """For each kernel, a Student-t distribution over the table."""

    def __init__(self, grid: Grid, kernels: Table, cells: list[int], values: Table) -> None:
        self._grid, self._cells, self._values = grid, cells, values
        # Differences from the first cell do not depend on the unknown level.
        kernels = kernels - kernels[:, cells[:1]]
        kernels -= kernels[:, :, cells[:1]]
        across, rises = kernels[:, cells[1:]], values[1:] - values[0]
        whiten = np.linalg.inv(np.linalg.cholesky(across[:, :, cells[1:]]))
        across, white = whiten @ across, whiten @ rises
        self._means = values[0] + (white[:, None] @ across)[:, 0]
        scales = np.vecdot(white, white) / len(rises) if rises.any() else np.ones(len(kernels))
        kernels -= across.swapaxes(1, 2) @ across
        self._covariances = kernels * scales[:, None, None]
        self._jitter = 1e-9 * scales

    def gains(self, candidates: list[int], left: int) -> Table:
        """How far each candidate would lower the effects' summed deviation, relative to their size."""
        on, off, c = self._grid.on, self._grid.off, self._covariances
        variances = np.maximum(c[:, on, on] + c[:, off, off] - 2 * c[:, on, off], 0)
        sizes = np.sqrt(variances + (self._means[:, on] - self._means[:, off]) ** 2).mean(axis=1)
        columns = c[:, :, candidates] / np.sqrt(c[:, candidates, candidates] + self._jitter[:, None])[:, None]
        after = np.maximum(variances[..., None] - (columns[:, on] - columns[:, off]) ** 2, 0)
        gains: Table = 1 / sizes @ (np.sqrt(variances)[..., None] - np.sqrt(after)).sum(axis=1)
        return gains

    def draws(self, each: int, rng: np.random.Generator) -> Table:
        """Of shape (cells, draws): `each` pairs of opposite tables from every kernel."""
        count, size = self._means.shape
        free = np.setdiff1d(np.arange(size), self._cells)
        covariances = self._covariances[:, free][:, :, free] + self._jitter[:, None, None] * np.eye(len(free))
        freedom = len(self._cells) - 1
        noise = np.zeros((count, size, each))
        noise[:, free] = np.linalg.cholesky(covariances) @ rng.standard_normal((count, len(free), each))
        noise *= np.sqrt(freedom / rng.chisquare(freedom, (count, 1, each)))
        tables = self._means[..., None] + np.concatenate([noise, -noise], axis=2)
        return tables.swapaxes(0, 1).reshape(size, -1)


def best_table(grid: Grid, draws: Table, cells: list[int]) -> Table:
    """The table with the least expected relative effect error, by iteratively reweighted least squares."""
    draws = draws[grid.representative]
    effects = grid.effects(draws).astype(np.float32)
    sizes = np.abs(effects).mean(axis=0)
    weights = 1 / sizes
    table: Table = draws @ weights / weights.sum()
    free = grid.candidates(cells)
    on, off = grid.representative[grid.on], grid.representative[grid.off]
    floor = np.float32(1e-3 * np.median(sizes))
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
