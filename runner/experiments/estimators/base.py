"""What an estimator does, and the loop that lets one spend a budget."""

from collections.abc import Callable
from typing import Protocol

from runner.experiments.grid import Grid, Measured, Table


class Estimator(Protocol):
    """Made as `Estimator(grid, seed)` for one workflow. It is code-aware if the grid has rules.

    `measured` has at least two cells, usually the anchors, and only ever grows between calls.
    """

    def choose(self, measured: Measured, candidates: list[int], left: int) -> int:
        """The candidate to measure next. `left` counts the purchases to come, this one too."""

    def predict(self, measured: Measured) -> Table:
        """Every configuration's utility. The caller passes it through `Grid.finish`."""


def tied_for_best(gains: Table, candidates: list[int]) -> list[int]:
    """Symmetry makes many gains equal. Rounding errors differ between processors, and must not choose."""
    top = gains[candidates].max()
    return [index for index in candidates if gains[index] >= top - 1e-11 * max(1, abs(top))]


def investigate(
    estimator: Estimator, grid: Grid, known: Measured, budget: int, measure: Callable[[int], float]
) -> Table:
    """Buys up to `budget` measurements, one at a time, and returns the finished table."""
    measured = dict(known)
    for left in range(budget, 0, -1):
        if not (candidates := grid.candidates(measured)):
            break
        index = estimator.choose(measured, candidates, left)
        measured[index] = measure(index)
    return grid.finish(estimator.predict(measured), measured)
