"""The configurations of a workflow with on/off options, and the effects between them."""

from collections.abc import Collection, Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from runner.records.reference import Rules, masks_of, representatives

Table = NDArray[np.float64]
"""One utility for each configuration, by index."""
Measured = Mapping[int, float]
"""Utilities by index, in order of purchase."""


class Grid:
    """Option A is a mask's leftmost digit, and a mask's index is its value as a binary number."""

    def __init__(self, options: int, inactive: Rules | None = None) -> None:
        self.options, self.size = options, 2**options
        self.masks = masks_of(options)
        self.bits = _bits(options)
        """Of shape (size, options): 1 where the option is on."""
        self.off, self.on = _ends(options)
        """The two ends of each effect: every option in every background, option by option."""
        self.representative = np.array(representatives(options, inactive or {}))
        """For each index, the one that stands for all that are equivalent to it. With no rules, itself."""

    def effects(self, tables: Table) -> Table:
        """On minus off, along the first axis."""
        return tables[self.on] - tables[self.off]

    def candidates(self, measured: Collection[int]) -> list[int]:
        """What is still worth buying: a representative of each class that has no measured member."""
        return sorted(set(self.representative.tolist()) - {int(self.representative[i]) for i in measured})

    def finish(self, table: Table, measured: Measured) -> Table:
        """Clips predictions to [0, 1], then copies each measurement to its whole class."""
        indices, utilities = list(measured), list(measured.values())
        by_class = np.full(self.size, np.nan)
        by_class[self.representative[indices]] = utilities
        known = by_class[self.representative]
        table = np.where(np.isnan(known), np.clip(table, 0, 1), known)
        table[indices] = utilities
        return table

    def project(self, table: Table, measured: Measured) -> Table:
        """Gives each class its measurement, or else the mean of its predictions."""
        sums, sizes = np.bincount(self.representative, table), np.bincount(self.representative)
        return self.finish(sums[self.representative] / sizes[self.representative], measured)


@cache
def _bits(options: int) -> Table:
    return np.array([[float(digit) for digit in mask] for mask in masks_of(options)])


@cache
def _ends(options: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    option, off = np.nonzero(_bits(options).T == 0)
    return off, off + 2 ** (options - 1 - option)
