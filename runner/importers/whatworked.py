"""Imports the agent episodes that WhatWorkedBench recorded (https://github.com/EthanNing/WhatWorkedBench)."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from runner.base.files import read_json
from runner.base.model import Excerpt
from runner.base.problems import Problem, refuse
from runner.experiments.suite import benchmark_folder, read_references
from runner.importers.base import Converted, Dataset, Folder, Options
from runner.importers.common import new_run, reporting
from runner.records.ids import run_id, slug
from runner.records.reference import Reference
from runner.records.schema import Mask, Name
from runner.records.settings import canonical

_FILES = ("agent_results.json", "model_results.json")
_PLACES = ("", "*/", "results/*/", "*/results/", "*/results/*/")


class _Observation(Excerpt):
    mask: Mask
    utility: float


class _Score(Excerpt):
    effect_recovery: float
    prediction_table: dict[Mask, float] | None = None


class _Record(Excerpt):
    instance: Name
    model: Name
    budget: int
    job_id: Name
    artifact_valid: bool
    observations: list[_Observation] = []
    score: _Score
    cohort: Name | None = None
    repeat: int = 0
    view: Name = "context"
    arm: Name = "code"
    wall_seconds: float | None = None
    cli_error: bool = False


def find(folder: Folder) -> Iterator[Path]:
    if "benchmark" in folder.folders and (folder.path / "benchmark/evaluator/references").is_dir():
        found = {path for place in _PLACES for name in _FILES for path in folder.path.glob(place + name)}
        if found:
            folder.take_all()
            yield from sorted(found)
    yield from (folder.take(name) for name in _FILES if name in folder.files)


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    """Each file and number of options is a benchmark of the tasks that its records tried."""
    suite = next((folder for folder in job.resolve().parents[:4] if benchmark_folder(folder)), None)
    if suite is None:
        remedy = "Import it from its checkout, which has benchmark/evaluator/references."
        raise refuse(job, "has no reference tables beside it", remedy)
    references = read_references(suite)
    cohort = "core" if job.name == _FILES[0] else slug(job.resolve().parent.name)
    by_size: dict[int, list[tuple[_Record, Reference]]] = defaultdict(list)
    if not isinstance(listed := read_json(job), list):
        raise refuse(job, "is not a list of episodes", "Copy it again from WhatWorkedBench.")
    for position, data in enumerate(listed):
        with reporting(report):
            record = _Record.parse(data, f"{job}[{position}]")
            reference = _reference(record, references, f"{job}[{position}]")
            by_size[reference.options].append((record, reference))
    for size, members in sorted(by_size.items()):
        tables = {reference.instance: reference for _, reference in members}
        digests = {name: tables[name].digest for name in sorted(tables)}
        dataset = Dataset(f"WhatWorkedBench {cohort}, {size} options", references=tuple(tables.values()))
        for (name, attempt, *settings), episodes in _runs(members, cohort).items():
            run = {
                "benchmark": f"whatworked-{cohort}-{size}",
                "id": run_id(f"{name}/{size}", dict(settings), attempt),
                "settings": dict(settings),
                "source": {"format": "whatworked", "path": source, "job": name, "attempt": attempt},
                "tasks": list(digests),
                "task_digests": digests,
                "reference_digests": digests,
                "episodes": [episodes[task] for task in sorted(episodes)],
            }
            yield Converted(new_run(run, options, job), dataset, {})


def _reference(record: _Record, references: dict[str, Reference], file: str) -> Reference:
    """Six-option records often name their task without its ending."""
    size = len(record.observations[0].mask) if record.observations else 6 if record.budget > 14 else 4
    for name in (record.instance, f"{record.instance}__d{size}"):
        if name in references and references[name].options == size:
            return references[name]
    raise refuse(file, f"is of {record.instance}, which has no table of {size} options", "Add that table.")


def _runs(members: list[tuple[_Record, Reference]], cohort: str) -> dict[Any, dict[str, dict[str, Any]]]:
    """Groups the episodes by job, attempt and settings. A second try at a task starts another run."""
    runs: dict[Any, dict[str, dict[str, Any]]] = defaultdict(dict)
    for record, reference in members:
        own = {"model": record.model, "budget": record.budget, "view": record.view}
        own |= {"agent": "whatworkedbench", "equivalences": record.arm == "rules"}
        settings = canonical(own).items()
        job, attempt = f"whatworked/{record.cohort or cohort}/{record.repeat}", 1
        while reference.instance in runs[job, attempt, *settings]:
            attempt += 1
        runs[job, attempt, *settings][reference.instance] = {
            "task": reference.instance,
            "score": record.score.effect_recovery,
            "outcome": "agent_error" if record.cli_error else "finished",
            "seconds": record.wall_seconds,
            "source_id": record.job_id,
            "experiment": {
                "measurements": [dict(observation) for observation in record.observations],
                "predictions": record.score.prediction_table if record.artifact_valid else None,
            },
        }
    return runs
