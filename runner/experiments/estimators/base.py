"""This module says what an estimator does, and has the loop in which one spends a budget."""

from collections.abc import Callable
from typing import Protocol

from runner.experiments.grid import Floats, Grid, Measured


class Estimator(Protocol):
    """An estimator serves one workflow. It is code-aware if the grid has rules.

    `measured` has at least two cells, usually the anchors, and only ever grows between calls.
    """

    def choose(self, measured: Measured, candidates: list[int], left: int) -> int:
        """Returns the candidate to measure next. `left` counts the purchases to come, this one too."""

    def predict(self, measured: Measured) -> Floats:
        """Returns every configuration's utility. The caller passes it through `Grid.finish`."""


def tied_for_best(gains: Floats, candidates: list[int]) -> list[int]:
    """Returns the best candidates. The margin lies well above rounding errors, so those never choose."""
    top = gains[candidates].max()
    return [index for index in candidates if gains[index] >= top - 1e-11 * max(1, abs(top))]


def investigate(
    estimator: Estimator, grid: Grid, known: Measured, budget: int, measure: Callable[[int], float]
) -> Floats:
    """Buys up to `budget` measurements, one at a time, and returns the finished table."""
    measured = dict(known)
    for left in range(budget, 0, -1):
        if not (candidates := grid.candidates(measured)):
            break
        index = estimator.choose(measured, candidates, left)
        measured[index] = measure(index)
    return grid.finish(estimator.predict(measured), measured)
