"""What some particles believe of a table, given the measurements."""

import numpy as np

from runner.experiments.estimators.bayes.warp import Warp
from runner.experiments.grid import Table


class Posterior:
    """For each particle, a Student-t distribution over the warped table."""

    def __init__(self, kernels: Table, warps: Warp, cells: list[int], values: Table) -> None:
        """It overwrites `kernels`, which can be large."""
        self._warps, self._cells = warps, cells
        surfaces = warps.forward(values)
        # Differences from the first cell do not depend on the unknown level.
        kernels -= kernels[:, cells[:1]]
        kernels -= kernels[:, :, cells[:1]]
        across, rises = kernels[:, cells[1:]], surfaces[:, 1:] - surfaces[:, :1]
        whiten = np.linalg.inv(np.linalg.cholesky(across[:, :, cells[1:]]))
        across, white = whiten @ across, np.matvec(whiten, rises)
        self._means = surfaces[:, :1] + np.vecmat(white, across)
        kernels -= across.swapaxes(1, 2) @ across
        kernels += 1e-9 * np.eye(kernels.shape[1])
        if values.any():
            kernels *= (white**2).mean(axis=1)[:, None, None]
        self._covariances = kernels

    def moments(self) -> tuple[Table, Table]:
        """Each particle's centre and covariance in utilities, with its warp straightened at each cell."""
        back, spreads = self._warps.back, np.sqrt(self._covariances.diagonal(axis1=1, axis2=2))
        slopes = (back(self._means + spreads) - back(self._means - spreads)) / (2 * spreads)
        return back(self._means), self._covariances * slopes[:, :, None] * slopes[:, None]

    def draws(self, wanted: int, rng: np.random.Generator) -> Table:
        """Of shape (cells, about `wanted`): tables of utilities, in opposite pairs."""
        count, size = self._means.shape
        free, freedom = np.setdiff1d(np.arange(size), self._cells), len(self._cells) - 1
        pairs = max(1, wanted // (2 * count))
        factors = np.linalg.cholesky(self._covariances[:, free[:, None], free])
        noise = np.zeros((count, size, pairs))
        noise[:, free] = factors @ rng.standard_normal((count, len(free), pairs))
        noise *= np.sqrt(freedom / rng.chisquare(freedom, (count, 1, pairs)))
        surfaces = self._means[..., None] + np.concatenate([noise, -noise], axis=2)
        tables = self._warps.back(surfaces.reshape(count, -1)).reshape(surfaces.shape)
        return tables.swapaxes(0, 1).reshape(size, -1)
