"""The files of an experiment suite, laid out as in WhatWorkedBench."""

from pathlib import Path
from typing import Any

from runner.base.files import MAX_CONTENT_BYTES, read_json
from runner.base.problems import InputError, Problem, refuse
from runner.records.reference import Reference, Rules, read_reference

SHIPPED = {name: Path(__file__).parent / "suites" / name for name in ("workflows-4", "workflows-6")}

_REFERENCES, _TASKS = Path("evaluator", "references"), Path("public", "tasks")
# WhatWorkedBench keeps these in its code and not in its files. They are those of its six-option tasks.
_USUAL_RULES: dict[str, Rules] = {
    "regression": {"E": ["C=0"], "F": ["B=0"]},
    "image_restoration": {"E": ["B=0"], "F": ["A=0"]},
    "clustering": {"E": ["C=0"]},
    "retrieval": {"C": ["E=1"]},
}


def benchmark_folder(suite: Path) -> Path | None:
    """A user may name the checkout or the `benchmark` folder in it."""
    return next((folder for folder in (suite / "benchmark", suite) if (folder / _REFERENCES).is_dir()), None)


def read_references(suite: Path) -> dict[str, Reference]:
    """By task name, each with its rules. Nothing if the folder is no suite."""
    folder = benchmark_folder(suite)
    references: dict[str, Reference] = {}
    problems: list[Problem] = []
    for path in sorted((folder / _REFERENCES).glob("[!.]*.json")) if folder else ():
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
    """What an agent is told of a task. Empty where the suite has only the table."""
    folder = benchmark_folder(suite)
    path = folder / _TASKS / f"{Path(task).name}.json" if folder else None
    if path is None or not path.exists():
        return {}
    if not isinstance(description := read_json(path, MAX_CONTENT_BYTES), dict):
        raise refuse(path, "is not keys with values", "Write a JSON object.")
    return {key: value for key, value in description.items() if key not in ("truth", "free_observations")}
