"""The prior says what workflows tend to look like, as a distribution over Gaussian-process kernels.

A kernel is a fixed function of standard normal numbers, the latents, so one kind of move explores them all.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from runner.experiments.grid import Floats

_PARTS = 2
"""A surface is a sum of parts, each with a product kernel over the options."""
_SHARED, _LEAN, _GATE, _GATED_BY = range(2 * _PARTS, 2 * _PARTS + 4)
"""These rows of latents follow each part's relevances and each part's tilts."""


@dataclass(frozen=True)
class Prior:
    gated: float
    """This is the chance that an option does nothing on one side of another, which makes exact ties."""
    idle: float
    """This is the chance that an option does nothing at all."""

    def shape(self, options: int) -> tuple[int, int]:
        """A particle's latents have one column for what belongs to no option, then one for each option."""
        return _GATED_BY + 1, options + 1

    def kernels(self, latents: Floats, bits: Floats) -> Floats:
        """Returns a kernel for each particle. Effects have about unit variance, summed over the options."""
        cells, options = bits.shape
        # With particles last, numpy's inner loops are long.
        rows = np.ascontiguousarray(latents.transpose(1, 2, 0))
        own, tilts = rows[:_PARTS], rows[_PARTS : 2 * _PARTS]
        # A rate says how far switching an option decorrelates a part. Low rates make the part additive.
        rates = np.exp(np.minimum(1.5 * (own[:, 1:] + rows[_SHARED, 1:] - 1) + own[:, :1], 3))
        kept = np.exp(-rates)
        # A slope says how much more a part varies with an option on than off, as in saturation or masking.
        slopes = (2.5 * tilts[:, 1:] + 1.5 * rows[_LEAN, 1:] - 0.3) * np.sqrt(1 - kept)
        cosh, shares = np.cosh(slopes), np.exp(2 * tilts[:, 0])
        sizes = shares / shares.sum(axis=0) / ((1 - kept / cosh).sum(axis=1) + 1e-4)
        offsets = (np.log(sizes / cosh.prod(axis=1)) - slopes.sum(axis=1)) / 2

        active = self._active(latents, bits)
        # For bits, [u != v] is u + v - 2uv, so one product of matrices gives a part's log kernel.
        left, right = np.ones((2, len(latents), options + 2, cells))
        right[:, 2:] = active
        kernels = np.zeros((len(latents), cells, cells))
        for rate, slope, offset in zip(rates, slopes, offsets, strict=True):
            left[:, 0] = right[:, 1] = np.vecmat((slope - rate).T, active) + offset[:, None]
            np.multiply(2 * rate.T[..., None], active, out=left[:, 2:])
            logs = left.swapaxes(1, 2) @ right
            kernels += np.exp(logs, out=logs)
        roughness = np.exp(4 * latents[:, _SHARED, :1] - 9) + 1e-8
        kernels.reshape(len(latents), -1)[:, :: cells + 1] += roughness
        return kernels

    def _active(self, latents: Floats, bits: Floats) -> Floats:
        """Returns, by particle, option and cell, 1 where the option is on and its gate is open."""
        options, gates = bits.shape[1], latents[:, _GATE, 1:]
        # A gate is open while another option is on, while it is off, never, or always. Each is a row.
        opened = np.vstack([bits.T, 1 - bits.T, np.zeros(len(bits)), np.ones(len(bits))])
        rows = np.where(-gates < _quantile(self.idle), -2, -1)
        particle, option = np.nonzero(gates < _quantile(self.gated))
        choices = 2 * (options - 1)
        cuts = [_quantile(n / choices) for n in range(1, choices)]
        other, side = np.divmod(np.searchsorted(cuts, latents[particle, _GATED_BY, option + 1]), 2)
        rows[particle, option] = (option + 1 + other) % options + options * side
        active: Floats = opened[rows] * bits.T
        return active


def _quantile(chance: float) -> float:
    return NormalDist().inv_cdf(chance) if chance else -np.inf


PRIORS = {
    "plain": Prior(gated=0, idle=0),
    "gates": Prior(gated=0.06, idle=0.02),
}
"""bench/estimators.py chooses among these candidates."""
CHOSEN = "plain"
