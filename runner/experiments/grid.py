"""A grid lists the configurations of a workflow with on/off options, and the effects between them."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from runner.records.reference import Rules, masks_of, representatives

Floats = NDArray[np.float64]
Measured = Mapping[int, float]
"""Measurements map a configuration's index to its utility, in order of purchase."""


class Grid:
    """Option A is a mask's leftmost digit, and a mask's index is its value as a binary number.

    A table is an array with one utility for each index. A class is a set of configurations that the
    `inactive` rules make equal, and its representative is the one with every inactive option off.
    """

    def __init__(self, options: int, inactive: Rules | None = None) -> None:
        self.options, self.size = options, 2**options
        self.masks = masks_of(options)
        self.bits = np.array([[float(digit) for digit in mask] for mask in self.masks])
        self.representative = np.array(representatives(options, inactive or {}))
        # An effect leads from an index in `off` to its partner in `on`. They are listed option by option.
        option, self.off = np.nonzero(self.bits.T == 0)
        self.on = self.off + 2 ** (options - 1 - option)

    def effects(self, tables: Floats) -> Floats:
        """Returns the utility with each option on minus that with it off, along the first axis."""
        effects: Floats = tables[self.on] - tables[self.off]
        return effects

    def candidates(self, measured: Collection[int]) -> list[int]:
        """Returns what is still worth buying: the representative of each class that is not measured."""
        return sorted(set(self.representative.tolist()) - {int(self.representative[i]) for i in measured})

    def finish(self, table: Floats, measured: Measured) -> Floats:
        """Clips predictions to [0, 1], then copies each measurement to its whole class."""
        indices, utilities = list(measured), list(measured.values())
        by_class = np.full(self.size, np.nan)
        by_class[self.representative[indices]] = utilities
        known = by_class[self.representative]
        table = np.where(np.isnan(known), np.clip(table, 0, 1), known)
        table[indices] = utilities
        return table

    def project(self, table: Floats, measured: Measured) -> Floats:
        """Gives each class its measurement, or else the mean of its predictions."""
        sums, sizes = np.bincount(self.representative, table), np.bincount(self.representative)
        return self.finish(sums[self.representative] / sizes[self.representative], measured)
