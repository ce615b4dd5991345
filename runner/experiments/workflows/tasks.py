"""This module pairs each family's pipeline with each of its sources, which makes the shipped tasks."""

import inspect
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from runner.base.problems import InputError, refuse
from runner.experiments.replay import Executed, by_letter, checked
from runner.experiments.workflows import (
    beat_detection,
    classification,
    clustering,
    forecasting,
    graph_link_prediction,
    image_restoration,
    regression,
    retrieval,
)
from runner.experiments.workflows.base import Family, Source
from runner.experiments.workflows.tables import AS_PUBLISHED
from runner.records.reference import Rules, masks_of

FAMILIES: tuple[Family[Any], ...] = (
    classification.FAMILY,
    regression.FAMILY,
    clustering.FAMILY,
    forecasting.FAMILY,
    image_restoration.FAMILY,
    retrieval.FAMILY,
    beat_detection.FAMILY,
    graph_link_prediction.FAMILY,
)


@dataclass(frozen=True)
class Workflow:
    """A workflow is one source in its family's pipeline. With four options, E and F stay off."""

    family: Family[Any]
    source: Source[Any]
    options: int

    @property
    def name(self) -> str:
        return self.source.name + ("__d6" if self.options == 6 else "")

    @property
    def suite(self) -> str | None:
        return f"workflows-{self.options}" if self.options in self.source.suites else None

    @property
    def inactive(self) -> Rules:
        """No family has a rule among its first four options alone."""
        return self.family.inactive if self.options == 6 else {}

    def execute(self, sources: Path = Path()) -> Executed:
        files = [sources / file for file in self.source.files]
        data = self.source.load(*files)
        # Some configurations are meant to be poor, and warn that they do not converge.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            truth = {
                mask: self.family.pipeline(data, *(digit == "1" for digit in mask.ljust(6, "0")))
                for mask in masks_of(self.options)
            }
        return checked(files[0] if files else Path(self.name), self._describe(data), truth, self.inactive)

    def _describe(self, data: Any) -> dict[str, Any]:
        names = list(self.family.options)
        letters = ", ".join(f"{letter} = {name}" for letter, name in by_letter(names[: self.options]).items())
        unused = f" Always off: {', '.join(names[self.options :])}." if names[self.options :] else ""
        factors = by_letter(list(self.family.options.values())[: self.options])
        return {
            "instance": self.name,
            "family": self.family.name,
            "source_instance": self.source.name,
            "source_name": self.source.title,
            "credit": self.source.credit,
            "licence": self.source.licence,
            "factor_order": list(factors),
            "factors": factors,
            "utility": self.family.utility,
            "data": self.family.describe(data),
            "source_code": f"# Options: {letters}.{unused}\n{inspect.getsource(self.family.pipeline)}",
        }


_ALL = [Workflow(family, source, n) for family in FAMILIES for source in family.sources for n in (4, 6)]
WORKFLOWS = {workflow.name: workflow for workflow in _ALL}
"""Every source is here with four options and with six, whether or not a shipped suite has both."""


def why_not_executable(task: str, family: str, sources: Path | None) -> str | None:
    if task not in WORKFLOWS or WORKFLOWS[task].family.name != family:
        return "No shipped workflow computes it. If it is yours, name its file with --workflow."
    files = WORKFLOWS[task].source.files
    if absent := [file for file in files if not (sources and (sources / file).exists())]:
        return f"Put {', '.join(absent)} in {sources or 'a folder, and name it with --sources'}."
    return None


def execute(task: str, sources: Path) -> Executed | InputError:
    """Returns an error in place of raising it, so that one damaged source does not stop the other tasks."""
    try:
        return WORKFLOWS[task].execute(sources)
    except InputError as error:
        return error
    except (ValueError, ArithmeticError) as error:
        if not (files := WORKFLOWS[task].source.files):
            raise
        cause = f"has values that the workflow cannot use ({str(error).partition('.')[0][:100]})"
        return refuse(sources / files[0], cause, AS_PUBLISHED)
