"""A monotone map between utilities and the surface that the kernels describe."""

import numpy as np

from runner.experiments.grid import Table


class Warp:
    """One for each kernel. Utilities bunch within `widths` of `centres`, as scores do under a ceiling.

    The measured utilities span 0 to 1. Outside that the map is straight, so that guesses do not explode.
    """

    def __init__(self, centres: Table, widths: Table) -> None:
        self._centres, self._widths = centres[:, None], widths[:, None]

    def forward(self, values: Table) -> Table:
        """Of shape (kernels, values)."""
        return self._widths * np.arcsinh((values - self._centres) / self._widths)

    def log_slope(self, values: Table) -> Table:
        """That of `forward`, summed over the values."""
        slopes: Table = -np.log1p(((values - self._centres) / self._widths) ** 2).sum(axis=1) / 2
        return slopes

    def back(self, surfaces: Table) -> Table:
        """Undoes `forward`."""
        ends = self.forward(np.array([0.0, 1.0]))
        inside = np.clip(surfaces, ends[:, :1], ends[:, 1:])
        angles = inside / self._widths
        return self._centres + self._widths * np.sinh(angles) + (surfaces - inside) * np.cosh(angles)
