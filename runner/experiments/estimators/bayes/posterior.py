"""What some particles believe of a table, given the measurements."""

import numpy as np

from runner.experiments.grid import Table


class Posterior:
    """For each particle, a Student-t distribution over the table."""

    def __init__(self, kernels: Table, cells: list[int], values: Table) -> None:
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

    def draws(self, wanted: int, rng: np.random.Generator) -> Table:
        """Of shape (cells, about `wanted`): tables of utilities, in opposite pairs."""
        count, size = self.means.shape
        free, freedom = np.setdiff1d(np.arange(size), self._cells), len(self._cells) - 1
        pairs = max(1, wanted // (2 * count))
        factors = np.linalg.cholesky(self.covariances[:, free[:, None], free])
        noise = np.zeros((count, size, pairs))
        noise[:, free] = factors @ rng.standard_normal((count, len(free), pairs))
        noise *= np.sqrt(freedom / rng.chisquare(freedom, (count, 1, pairs)))
        tables: Table = self.means[..., None] + np.concatenate([noise, -noise], axis=2)
        return tables.swapaxes(0, 1).reshape(size, -1)
