"""This module executes every configuration of a workflow, and compares the result with a stored table."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Literal

from runner.base.files import write_atomically
from runner.base.problems import refuse
from runner.experiments.own_workflow import OwnWorkflow
from runner.experiments.suite import SHIPPED, benchmark_folder, description_file, tables_folder
from runner.records.reference import SAME, Reference, Rules, masks_of, representatives, write_reference

_RANGE = "A suite's utilities lie from 0 to 1, and higher is better. For a loss, return 1 / (1 + loss)."


@dataclass(frozen=True)
class Executed:
    """An executed workflow gives a reference table, and the description that agents may read."""

    reference: Reference
    description: dict[str, Any]

    def write(self, suite: Path) -> None:
        folder, reference = benchmark_folder(suite) or suite / "benchmark", self.reference
        if suite in SHIPPED.values():  # Our own site reads these tables too, and has no descriptions.
            reference = reference.model_copy(update={"factors": self.description["factors"]})
        text = json.dumps(self.description, indent=1, ensure_ascii=False) + "\n"
        write_atomically(description_file(folder, reference.instance), text.encode())
        write_reference(tables_folder(folder), reference)


@dataclass
class Replay:
    """A replay says how one task of one suite fared. It is a row of the command's output."""

    suite: str
    task: str
    family: str
    status: Literal["same", "differs", "written", "skipped", "failed"] = "skipped"
    configurations: int | None = None
    difference: float | None = None
    """This is the largest difference between the stored table and the executed one."""
    note: str | None = None

    def compare(self, stored: Reference | None, executed: Executed, tolerance: float, write: bool) -> None:
        """Fills in the row. With `write`, it also stores the executed table in the suite."""
        truth, options = executed.reference.truth, executed.reference.options
        self.configurations = len(truth)
        if stored is None:
            note = "The suite has no table for it. Add one with --write."
        elif stored.options != options:
            note = f"The stored table has {stored.options} options, and the workflow {options}."
        else:
            worst = max(truth, key=lambda mask: abs(truth[mask] - stored.truth[mask]))
            self.difference = abs(truth[worst] - stored.truth[worst])
            note = f"{worst} gives {truth[worst]:.9g}, not {stored.truth[worst]:.9g}."
        if write:
            executed.write(SHIPPED.get(self.suite, Path(self.suite)))
            self.status = "written"
        elif self.difference is not None and self.difference <= tolerance:
            self.status = "same"
        else:
            self.status, self.note = "differs", note


def execute_own(workflow: OwnWorkflow, advance: Callable[[int], None]) -> Executed:
    """Runs one configuration at a time, since a user's code may not tolerate a second copy of itself."""
    truth = {}
    for mask in masks_of(len(workflow.options)):
        truth[mask] = utility = workflow.measure(mask)
        if not 0 <= utility <= 1:
            raise refuse(workflow.path, f"gives {utility:g} for the options {mask}", _RANGE)
        advance(1)
    factors = by_letter(workflow.options)
    description = {
        "instance": workflow.name,
        "family": workflow.family,
        "source_name": workflow.name,
        "factor_order": list(factors),
        "factors": factors,
        "utility": workflow.description or "what `workflow` returns",
        "data": {},
        "source_code": workflow.file_text,
    }
    return checked(workflow.path, description, truth, workflow.inactive)


def by_letter(options: Iterable[str]) -> dict[str, str]:
    return dict(zip(ascii_uppercase, options, strict=False))


def checked(file: Path, description: dict[str, Any], truth: dict[str, float], rules: Rules) -> Executed:
    """Refuses utilities that break the workflow's own rules, and blames `file` for them."""
    masks = list(truth)
    for mask, index in zip(masks, representatives(len(masks[0]), rules), strict=True):
        if abs(truth[mask] - truth[other := masks[index]]) > SAME:
            cause = f"gives {truth[mask]:.10g} for {mask} but {truth[other]:.10g} for {other}"
            remedy = "Correct INACTIVE, or fix the workflow's random seeds."
            raise refuse(file, f"{cause}, which differ only in an inactive option", remedy)
    names = {key: description[key] for key in ("instance", "family")}
    reference = Reference.parse(names | {"truth": truth, "inactive": dict(rules) or None}, file)
    return Executed(reference, description)
