"""Kinds of task suite. A new one is one module and one line here."""

from pathlib import Path

from runner.records.problems import refuse
from runner.tasks import harbor
from runner.tasks.base import Suite, Task

SUITES: tuple[Suite, ...] = (harbor,)
STARTER = Path(__file__).parent / "starter"


def read_suite(folder: Path, only: list[str]) -> list[Task]:
    """The tasks at `folder`, by name. `only` keeps those whose folder matches one of its patterns."""
    for suite in SUITES:
        if tasks := suite.read(folder, only):
            return sorted(tasks, key=lambda task: task.name)
    kinds = "; ".join(suite.DESCRIPTION for suite in SUITES)
    raise refuse(folder, "holds no tasks", f"A suite is one of: {kinds}.")
