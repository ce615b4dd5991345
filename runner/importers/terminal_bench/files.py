"""Finds and reads the files in the folder of one `tb run`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, Field

from runner.base.files import read_json
from runner.base.model import Excerpt
from runner.base.problems import Problem, refuse
from runner.importers.base import Folder
from runner.importers.common import reporting
from runner.records.schema import Moment, Name, Tokens

RESULTS, METADATA, LOCK = "results.json", "run_metadata.json", "tb.lock"
_SIGNATURES = {
    RESULTS: re.compile(r'\s*\{[^{]*"results"\s*:\s*\[\s*\{(?=.*"trial_name")(?=.*"task_id")', re.DOTALL),
    METADATA: re.compile(r'(?=.*"run_id")(?=.*"agent_name")(?=.*"dataset_(name|path)")', re.DOTALL),
    LOCK: re.compile(r'.*"lockfile_version"', re.DOTALL),
}


class _Shape(Excerpt):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Trial(_Shape):
    task_id: Name
    trial_name: Name
    id: Name | None = None
    instruction: str = ""
    is_resolved: bool | None = None
    failure_mode: str | None = Field(None, max_length=200)
    total_input_tokens: Tokens | None = None
    total_output_tokens: Tokens | None = None
    trial_started_at: Moment | None = None
    agent_started_at: Moment | None = None
    agent_ended_at: Moment | None = None


class _Results(_Shape):
    id: Name | None = None
    results: list[Any] = []


class Metadata(_Shape):
    run_id: Name | None = None
    uuid: Name | None = None
    dataset_name: Name | None = None
    dataset_version: Name | None = None
    dataset_path: str | None = None
    agent_name: Name | None = None
    model_name: str | None = None
    agent_kwargs: dict[str, Any] | None = None
    task_ids: list[Name] | None = None
    n_attempts: int | None = None
    n_concurrent_trials: int | None = None
    start_time: Moment | None = None
    end_time: Moment | None = None


class _Agent(_Shape):
    name: Name | None = None
    model_name: str | None = None
    extra_kwargs: dict[str, Any] = {}


class _Dataset(_Shape):
    name: Name | None = None
    version: Name | None = None
    local_path: str | None = None
    task_ids: list[Name] = []


class _Config(_Shape):
    n_attempts: int | None = None
    global_timeout_multiplier: float = 1
    global_agent_timeout_sec: float | None = None
    global_test_timeout_sec: float | None = None


class _Harness(_Shape):
    version: Name | None = None


class Lock(_Shape):
    agent: _Agent = Field(default_factory=_Agent)
    dataset: _Dataset = Field(default_factory=_Dataset)
    run_config: _Config = Field(default_factory=_Config)
    harness: _Harness = Field(default_factory=_Harness)


@dataclass(frozen=True)
class TerminalBenchJob:
    id: str
    metadata: Metadata
    lock: Lock
    trials: list[Trial]


_Parsed = TypeVar("_Parsed", bound=_Shape)


def find(folder: Folder) -> Iterator[Path]:
    """Naming any of a job's three files names the job."""
    if any(
        name in folder.files and signature.match(folder.head(name)) for name, signature in _SIGNATURES.items()
    ):
        yield folder.take_all()


def read_job(path: Path, report: list[Problem]) -> TerminalBenchJob:
    """A trial's own file comes first. Only the summary has the trials that crashed the harness."""
    metadata, lock = _read(Metadata, path / METADATA), _read(Lock, path / LOCK)
    trials: dict[tuple[str, str, str | None], Trial] = {}
    for file in sorted(path.glob(f"*/*/{RESULTS}")):
        with reporting(report):
            trial = Trial.parse(read_json(file), file)
            trials[trial.task_id, trial.trial_name, trial.id] = trial
    filed = {key[:2] for key in trials}
    summary = _Results()
    with reporting(report):
        summary = _read(_Results, path / RESULTS)
    for position, row in enumerate(summary.results):
        with reporting(report):
            trial = Trial.parse(row, f"{path / RESULTS}: results[{position}]")
            if (trial.task_id, trial.trial_name) not in filed:
                trials[trial.task_id, trial.trial_name, trial.id] = trial
    kept = [trial for trial in trials.values() if is_task(trial.task_id)]
    if not kept:
        raise refuse(path, "has no trial that can be read", "Import it once a trial has ended.")
    job_id = metadata.uuid or summary.id or metadata.run_id or path.resolve().name
    return TerminalBenchJob(job_id, metadata, lock, kept)


def is_task(name: str) -> bool:
    """The harness takes everything in a dataset's folder for a task, even .DS_Store."""
    return not name.startswith(".")


def _read(shape: type[_Parsed], path: Path) -> _Parsed:
    return shape.parse(read_json(path) if path.exists() else {}, path)
