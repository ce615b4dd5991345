"""Imports WolfBench's snapshot of its runs, `wolfbench_results.json` (https://github.com/wandb/WolfBench)."""

import math
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field

from runner.base.files import read_json
from runner.base.model import Excerpt
from runner.base.problems import Problem, count, refuse, some, warning
from runner.importers.base import Converted, Dataset, Folder, Options
from runner.importers.common import new_run, read_task_list, reporting
from runner.importers.harbor.settings import conditions_of, labels_of, settings_as_in_harbor
from runner.privacy.redaction import Redactor, public
from runner.records.ids import run_id, slug
from runner.records.schema import Name, Score

_SIGNATURE = re.compile(r'\s*\{[^{]*"(n_vms|expected_tasks)"\s*:')
_JOBS = "wolfbench-runs"


class _Snapshot(Excerpt):
    benchmark: Name = "terminal-bench-2.0"
    runs: list[Any]


class _Row(Excerpt):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    timestamp: Name
    agent: Name
    model: Name
    passed_tasks: list[Name]
    failed_tasks: list[Name]
    n_trials: int = Field(ge=0, le=10**9)
    score: Score | None = None
    agent_version: Name | None = None
    env_type: Name | None = None
    thinking: bool | Name | None = None
    temperature: float | None = None
    timeout_sec: float | None = None
    timeout_multiplier: float | None = None
    cpus: float | None = None
    memory_mb: float | None = None
    concurrency: int | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None


def find(folder: Folder) -> Iterator[Path]:
    for name in folder.ending_in(".json"):
        if _SIGNATURE.match(folder.head(name)):
            path = folder.take(name)
            if _JOBS in folder.folders:
                cause = f"was skipped, since it repeats the jobs in {_JOBS}"
            elif path.stem.endswith("_excluded") and not folder.is_one_file:
                cause = "was skipped, since WolfBench excluded its runs"
            else:
                yield path
                continue
            folder.report.append(warning(path, cause, "To import it all the same, name the file."))


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    snapshot = _Snapshot.parse(read_json(job), job)
    rows = []
    for position, data in enumerate(snapshot.runs):
        file = f"{job}: runs[{position}]"
        with reporting(report):
            rows.append((file, _Row.parse(data, file), Redactor().json(labels_of(data))))
    if not snapshot.runs:
        raise refuse(job, "lists no runs", "Collect it again.")
    tasks = {task for _, row, _ in rows for task in (*row.passed_tasks, *row.failed_tasks)}
    tasks = read_task_list(options.tasks) if options.tasks else tasks
    title = public(snapshot.benchmark)
    shared = {
        "benchmark": slug(title) or "wolfbench",
        "source": {"format": "wolfbench", "path": Redactor().text(source)},
        "tasks": sorted(tasks),
    }
    for file, row, labels in rows:
        with reporting(report):
            record = shared | _run(row, file) | {"labels": labels, "episodes": _episodes(row, tasks, file)}
            run = new_run(record, options, file)
            ours = len(row.passed_tasks) / max(1, row.n_trials)
            if row.score is not None and not math.isclose(row.score, ours, abs_tol=5e-4):
                cause = f"reports {row.score:.1%}, and its passed tasks make {ours:.1%}"
                why = "The tasks were used: here a trial without a pass or a fail counts 0."
                report.append(warning(file, cause, why))
            yield Converted(run, Dataset(title), {})
    cause = "gives tokens, cost, time and errors only for whole runs, so its episodes have none"
    report.append(warning(job, cause, "If you have the Harbor jobs, import those instead."))


def _run(row: _Row, file: str) -> dict[str, Any]:
    """The settings are named as they would be from the Harbor job that the row sums up."""
    agent = {
        "name": row.agent,
        "model_name": row.model,
        "override_timeout_sec": row.timeout_sec,
        "kwargs": {"thinking": row.thinking, "temperature": row.temperature},
    }
    sandbox = {"type": row.env_type, "override_cpus": row.cpus, "override_memory_mb": row.memory_mb}
    config = {"agent": agent, "environment": sandbox, "timeout_multiplier": row.timeout_multiplier or 1}
    settings = settings_as_in_harbor(config, file).settings
    version = public(row.agent_version) if row.agent_version not in (None, "unknown") else None
    return {
        "id": run_id(f"wolfbench/{row.timestamp}/{row.started_at}", settings, 1),
        "settings": settings | {"agent_version": version},
        "conditions": conditions_of({"n_concurrent_trials": row.concurrency}, None),
        "started_at": row.started_at,
        "finished_at": row.finished_at,
    }


def _episodes(row: _Row, tasks: set[str], file: str) -> list[dict[str, Any]]:
    """Trials without a verdict are not named. They are known where the run tried every task."""
    scores: dict[str, int | None] = dict.fromkeys(row.failed_tasks, 0)
    scores |= dict.fromkeys(row.passed_tasks, 1)
    if len(scores) < len(row.passed_tasks) + len(row.failed_tasks):
        raise refuse(file, "has several attempts at a task, in no order", "Import its Harbor job instead.")
    if unlisted := sorted(scores.keys() - tasks):
        raise refuse(file, f"has tasks that --tasks does not list ({some(unlisted)})", "Add them.")
    if row.n_trials > len(tasks):
        cause = f"has {count(row.n_trials, 'trial')}, and only {count(len(tasks), 'task')} can be named"
        raise refuse(file, cause, "Give the benchmark's tasks with --tasks FILE, one on each line.")
    if row.n_trials == len(tasks):
        scores = dict.fromkeys(tasks) | scores
    return [{"task": task, "score": scores[task]} for task in sorted(scores)]
