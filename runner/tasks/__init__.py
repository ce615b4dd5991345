"""This package reads task suites. A new kind of suite is one module and one name in KINDS."""

from pathlib import Path

from runner.base.problems import refuse
from runner.experiments import suite as experiments
from runner.tasks import experiment, harbor, study
from runner.tasks.base import Suite, SuiteKind

KINDS: tuple[SuiteKind, ...] = (study, experiment, harbor)
STARTER = Path(__file__).parent / "starter"
SHIPPED = {"starter": STARTER, **experiments.SHIPPED}
"""A plan can name these suites without a path."""


def read_suite(path: Path, only: list[str]) -> Suite:
    """The suite's tasks are in order of name. `only` holds patterns that choose among them."""
    for kind in KINDS:
        if suite := kind.read(path, only):
            if not suite.tasks:
                raise refuse(path, "has no task that `only` leaves", "Loosen its patterns.")
            suite.tasks.sort(key=lambda task: task.name)
            return suite
    kinds = "; ".join(kind.DESCRIPTION for kind in KINDS)
    raise refuse(path, "holds no tasks", f"A suite is one of: {kinds}.")
