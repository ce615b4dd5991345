"""This module checks a recorded experiment and grades its tables, by the definitions of WhatWorkedBench."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from runner.base.problems import count, some
from runner.experiments.estimators.base import Estimator
from runner.experiments.estimators.kriging import Kriging
from runner.experiments.estimators.ridge import Ridge
from runner.experiments.grid import Floats, Grid
from runner.records.reference import SAME, Reference
from runner.records.schema import Experiment

SUBMITTED = "submitted"
_ZERO = 1e-12
NEAR_OPTIMUM = 0.02


@dataclass(frozen=True)
class Grade:
    """The defaults are those of a table that was never delivered."""

    delivered: bool = False
    effect_recovery: float = 0.0
    effect_error: float | None = None
    interaction_error: float | None = None
    grid_error: float | None = None
    regret: float | None = None
    exact_optimum: bool = False
    near_optimum: bool = False
    strict: bool = False
    choice: str | None = None


def grade(grid: Grid, truth: Floats, predicted: Floats | None) -> Grade:
    if predicted is None:
        return Grade()
    residuals = predicted - truth
    errors, scale = np.abs(grid.effects(residuals)), np.abs(grid.effects(truth)).mean()
    recovery = max(0, 1 - errors.mean() / scale) if scale > _ZERO else errors.mean() <= _ZERO
    signs = 2 * grid.bits - 1
    interactions = np.abs(4 * (signs.T * residuals) @ signs / grid.size)
    pairs = grid.options * (grid.options - 1)
    # Ties go to fewer options on, then to the lower index.
    choice = min(np.flatnonzero(predicted == predicted.max()).tolist(), key=int.bit_count)
    regret = float(truth.max() - truth[choice])
    return Grade(
        delivered=True,
        effect_recovery=float(recovery),
        effect_error=float(errors.mean()),
        interaction_error=float((interactions.sum() - interactions.trace()) / pairs),
        grid_error=float(np.abs(residuals).mean()),
        regret=regret,
        exact_optimum=regret <= _ZERO,
        near_optimum=regret <= NEAR_OPTIMUM,
        strict=bool(errors.max() <= max(_ZERO, 0.1 * np.ptp(truth))),
        choice=grid.masks[choice],
    )


class Grader:
    """A grader serves one task, whose reference table it holds."""

    def __init__(self, reference: Reference) -> None:
        self.grid, self.truth = Grid(reference.options), np.array(reference.utilities)
        self._reference = reference
        self._classes = Grid(reference.options, reference.inactive)
        self._shared: dict[str, Estimator] = {
            "ridge-main": Ridge(self.grid, 1),
            "ridge-pair": Ridge(self.grid, 2),
            "gp": Kriging(self.grid),
        }

    def faults(self, experiment: Experiment, budget: int) -> Iterator[str]:
        """Yields each way in which the record breaks the protocol."""
        truth, table = self._reference.truth, experiment.predictions
        masks = {measurement.mask for measurement in experiment.measurements}
        if alien := sorted((masks | (table or {}).keys()) - truth.keys()):
            yield f"has masks that the task, with {self.grid.options} options, does not ({some(alien)})"
            return
        if forged := [m.mask for m in experiment.measurements if abs(m.utility - truth[m.mask]) > SAME]:
            yield f"has measurements that differ from the reference table ({some(forged)})"
        if (spent := len(masks - {self.grid.masks[0], self.grid.masks[-1]})) > budget:
            yield f"bought {count(spent, 'measurement')} on a budget of {budget}"
        if table is not None:
            if missing := [mask for mask in truth if mask not in table and mask not in masks]:
                yield f"has a table that lacks {some(missing)}"
            if odd := [mask for mask, utility in table.items() if not 0 <= utility <= 1]:
                yield f"has predictions outside 0 to 1 ({some(odd)})"

    def submitted(self, experiment: Experiment) -> Floats | None:
        """Returns the agent's table, with its measurements written over it."""
        if (table := experiment.predictions) is None:
            return None
        predicted = np.array([table.get(mask, 0.0) for mask in self.grid.masks])
        return self.grid.finish(predicted, self._measured(experiment))

    def tables(self, experiment: Experiment) -> dict[str, Floats | None]:
        """Returns a table for each inference. The shared estimators give one even if the agent did not."""
        measured, own = self._measured(experiment), self.submitted(experiment)
        tables = {SUBMITTED: own, "projected": None if own is None else self._classes.project(own, measured)}
        return tables | {
            name: self.grid.finish(estimator.predict(measured), measured)
            for name, estimator in self._shared.items()
        }

    def grade(self, table: Floats | None) -> Grade:
        return grade(self.grid, self.truth, table)

    def _measured(self, experiment: Experiment) -> dict[int, float]:
        """The anchors are free, whether or not a record lists them."""
        indices = (0, self.grid.size - 1, *(int(m.mask, 2) for m in experiment.measurements))
        return {index: float(self.truth[index]) for index in indices}
