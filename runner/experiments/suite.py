"""This module reads the files of an experiment suite, which are laid out as in WhatWorkedBench."""

from pathlib import Path
from typing import Any

from runner.base.files import MAX_CONTENT_BYTES, read_json
from runner.base.problems import InputError, Problem, refuse
from runner.records.reference import Reference, Rules, read_reference, references_folder

_HERE = Path(__file__).resolve().parent
SHIPPED = {name: _HERE / "suites" / name for name in ("workflows-4", "workflows-6")}

# WhatWorkedBench keeps the rules of its six-option tasks in its code, and not in its files.
_USUAL_RULES: dict[str, Rules] = {
    "regression": {"E": ["C=0"], "F": ["B=0"]},
    "image_restoration": {"E": ["B=0"], "F": ["A=0"]},
    "clustering": {"E": ["C=0"]},
    "retrieval": {"C": ["E=1"]},
}


def benchmark_folder(suite: Path) -> Path | None:
    """A user may name the checkout or the `benchmark` folder in it."""
    return next((folder for folder in (suite / "benchmark", suite) if tables_folder(folder).is_dir()), None)


def tables_folder(benchmark: Path) -> Path:
    """In a clone, the shipped tables lie in the repository's own site. A wheel has them in their suites."""
    folder, suite = benchmark / "evaluator" / "references", benchmark.resolve().parent
    if suite in SHIPPED.values() and not folder.is_dir():
        return references_folder(_HERE.parent.parent, suite.name)
    return folder


def description_file(benchmark: Path, task: str) -> Path:
    return benchmark / "public" / "tasks" / f"{Path(task).name}.json"


def is_shipped_task(name: str) -> bool:
    """A shipped source takes two names: its own with four options, and one ending in `__d6` with six."""
    shipped = {task.removesuffix("__d6") for suite in SHIPPED.values() for task in read_references(suite)}
    return name.removesuffix("__d6") in shipped


def read_references(suite: Path) -> dict[str, Reference]:
    """Returns each task's table by the task's name. A folder that is no suite has none."""
    folder = benchmark_folder(suite)
    references: dict[str, Reference] = {}
    problems: list[Problem] = []
    for path in sorted(tables_folder(folder).glob("[!.]*.json")) if folder else ():
        try:
            reference = read_reference(path)
            if reference.instance in references:
                raise refuse(path, f"is a second table of {reference.instance}", "Keep one.", "instance")
            if isinstance(factors := read_description(suite, reference.instance).get("factors"), dict):
                reference.factors = {letter: str(words) for letter, words in factors.items()}
        except InputError as error:
            problems += error.problems
            continue
        usual = _USUAL_RULES.get(reference.family) if reference.options == 6 else None
        if reference.inactive is None and usual and not reference.broken_by(usual):
            reference.inactive = dict(usual)
        references[reference.instance] = reference
    if problems:
        raise InputError(*problems)
    return references


def read_description(suite: Path, task: str) -> dict[str, Any]:
    """Returns what an agent is told of a task, which is nothing where the suite has only the table."""
    folder = benchmark_folder(suite)
    if folder is None or not (path := description_file(folder, task)).exists():
        return {}
    if not isinstance(description := read_json(path, MAX_CONTENT_BYTES), dict):
        raise refuse(path, "is not keys with values", "Write a JSON object.")
    return {key: value for key, value in description.items() if key not in ("truth", "free_observations")}
