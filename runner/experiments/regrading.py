"""Checks a recorded experiment against its reference, and works out its tables and grades again."""

from collections.abc import Iterator

import numpy as np

from runner.base.problems import count, some
from runner.experiments.estimators.base import Estimator
from runner.experiments.estimators.kriging import Kriging
from runner.experiments.estimators.ridge import Ridge
from runner.experiments.grid import Grid, Table
from runner.experiments.scoring import Grade, grade
from runner.records.reference import SAME, Reference
from runner.records.schema import Experiment

SUBMITTED = "submitted"
INFERENCES = (SUBMITTED, "projected", "ridge-main", "ridge-pair", "gp")


class Examiner:
    """For one task."""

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
        """How the record breaks the protocol."""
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

    def submitted(self, experiment: Experiment) -> Table | None:
        """The agent's table, with its measurements written over it."""
        if (table := experiment.predictions) is None:
            return None
        predicted = np.array([table.get(mask, 0.0) for mask in self.grid.masks])
        return self.grid.finish(predicted, self._measured(experiment))

    def tables(self, experiment: Experiment) -> dict[str, Table | None]:
        """By inference. The shared estimators need only the measurements, so they always have a table."""
        measured, own = self._measured(experiment), self.submitted(experiment)
        tables = {SUBMITTED: own, "projected": None if own is None else self._classes.project(own, measured)}
        return tables | {
            name: self.grid.finish(estimator.predict(measured), measured)
            for name, estimator in self._shared.items()
        }

    def grade(self, table: Table | None) -> Grade:
        return grade(self.grid, self.truth, table)

    def _measured(self, experiment: Experiment) -> dict[int, float]:
        """The anchors are free, whether or not a record lists them."""
        indices = (0, self.grid.size - 1, *(int(m.mask, 2) for m in experiment.measurements))
        return {index: float(self.truth[index]) for index in indices}
