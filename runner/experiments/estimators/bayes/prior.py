"""What workflows tend to look like, as a distribution over Gaussian-process kernels.

A kernel is a fixed function of standard normal numbers, its latents, so one kind of move explores them all.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from runner.experiments.grid import Table


@dataclass(frozen=True)
class Prior:
    """A surface is a sum of parts, each with a product kernel over the options."""

    parts: int = 2
    size_spread: float = 2.0
    """Of the parts' log variances."""
    relevance: float = -1.5
    """The mean log of how far switching an option decorrelates a part. Low values make a part additive."""
    shared_spread: float = 1.5
    """Of that log: between options, alike in all parts."""
    own_spread: float = 1.5
    """Between options, within one part."""
    level_spread: float = 1.0
    """Between parts."""
    tilt: float = 2.5
    """How much more a part varies on one side of an option: modulation, saturation and masking."""
    tilt_shared: float = 0.0
    tilt_mean: float = 0.0
    tilt_power: float = 0.5
    gated: float = 0.15
    """The chance that an option does nothing on one side of another, which makes exact ties."""
    idle: float = 0.03
    """The chance that an option does nothing at all."""
    noise: float = -9.0
    noise_spread: float = 3.0

    def shape(self, options: int) -> tuple[int, int]:
        """Of one kernel's latents: a column for each option, and one for what belongs to none."""
        return 2 * self.parts + 4, options + 1

    def kernels(self, latents: Table, bits: Table) -> Table:
        """Of shape (kernels, cells, cells). Effects have about unit variance, summed over the options."""
        parts, cells = self.parts, len(bits)
        own, tilts = latents[:, :parts], latents[:, parts : 2 * parts]
        shared, lean, gates, gatekeepers = latents[:, 2 * parts :].transpose(1, 0, 2)
        logs = self.own_spread * own[..., 1:] + self.level_spread * own[..., :1]
        rates = np.exp(np.minimum(logs + self.relevance + self.shared_spread * shared[:, None, 1:], 3))
        kept = np.exp(-rates)
        tilts_ = self.tilt * tilts[..., 1:] + self.tilt_shared * lean[:, None, 1:] + self.tilt_mean
        slopes = tilts_ * (1 - kept) ** self.tilt_power
        cosh = np.cosh(slopes)
        sizes = np.exp(self.size_spread * tilts[..., 0])
        sizes /= sizes.sum(axis=1, keepdims=True) * ((1 - kept / cosh).sum(axis=2) + 1e-6)
        offsets = (np.log(sizes / cosh.prod(axis=2)) - slopes.sum(axis=2)) / 2

        active = self._active(gates[:, 1:], gatekeepers[:, 1:], bits)
        heights = (slopes - rates) @ active + offsets[..., None]
        # For bits, [u != v] is u + v - 2uv, so that one product of matrices gives a part's log kernel.
        left = np.ones((len(latents), parts, bits.shape[1] + 2, cells))
        right = left.copy()
        left[:, :, 2:], right[:, :, 2:] = 2 * rates[..., None] * active[:, None], active[:, None]
        left[:, :, 0] = right[:, :, 1] = heights
        products = left.swapaxes(2, 3) @ right
        kernels: Table = np.exp(products, out=products).sum(axis=1)
        noise = np.exp(self.noise + self.noise_spread * shared[:, :1]) + 1e-8
        kernels.reshape(len(latents), -1)[:, :: cells + 1] += noise
        return kernels

    def _active(self, gates: Table, gatekeepers: Table, bits: Table) -> Table:
        """Of shape (kernels, options, cells): 1 where an option is on and not held back by its gate."""
        options, quantile = bits.shape[1], NormalDist().inv_cdf
        choices = 2 * (options - 1)
        choice = np.searchsorted([quantile(n / choices) for n in range(1, choices)], gatekeepers)
        rows = (np.arange(options) + 1 + choice // 2) % options + options * (choice % 2)
        rows[gates > quantile(max(self.gated, 1e-12))] = -1
        rows[-gates < quantile(max(self.idle, 1e-12))] = -2
        opened = np.vstack([bits.T, 1 - bits.T, np.zeros(len(bits)), np.ones(len(bits))])
        active: Table = opened[rows] * bits.T
        return active
