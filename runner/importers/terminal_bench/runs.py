"""A job is one entry on one benchmark, and each of its attempts is a run."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from runner.base.problems import Problem
from runner.importers.base import Converted, Dataset, Options
from runner.importers.common import new_run, supplied_agent_or_model
from runner.importers.harbor.settings import Recorded, settings_as_in_harbor
from runner.importers.terminal_bench.episodes import episode_of
from runner.importers.terminal_bench.files import METADATA, TerminalBenchJob, Trial, is_task, read_job
from runner.importers.traces import TraceCopier
from runner.privacy.redaction import Redactor, public
from runner.records.ids import run_id

_ATTEMPT = re.compile(r"\.([1-9]\d{0,3})-of-\d+(\.|$)")
_NO_DATASET = "terminal-bench"


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    found = read_job(job, report)
    metadata, lock, recorded = found.metadata, found.lock, _recorded(found, job)
    supplied = supplied_agent_or_model(recorded.settings, options, job, f"restore its {METADATA}")
    settings = recorded.settings | supplied
    name = metadata.dataset_name or lock.dataset.name
    version = metadata.dataset_version or lock.dataset.version
    # This kind of path parts at both kinds of slash.
    folder = None if name else PureWindowsPath(metadata.dataset_path or lock.dataset.local_path or "").name
    dataset = Dataset(public(name or folder or _NO_DATASET), version and public(version))
    planned = filter(is_task, metadata.task_ids or lock.dataset.task_ids)
    tasks = sorted({*planned, *(trial.task_id for trial in found.trials)})
    attempts = metadata.n_attempts or lock.run_config.n_attempts or 1
    redactor = Redactor(recorded.private)
    shared = {
        "benchmark": dataset.id or _NO_DATASET,
        "settings": settings | {"agent_version": recorded.version},
        "conditions": {
            "harness": "terminal-bench",
            "harness_version": lock.harness.version and public(lock.harness.version),
            "concurrency": metadata.n_concurrent_trials,
        },
        "started_at": metadata.start_time,
        "finished_at": metadata.end_time,
        "tasks": tasks,
    }
    origin = {
        "format": "terminal-bench",
        "path": redactor.text(source),
        "job": public(found.id),
        "folder": dataset.title if folder else None,
        "supplied": sorted(supplied) or None,
        "unfinished": not metadata.end_time and len(found.trials) < attempts * len(tasks),
    }
    for attempt, trials in sorted(_by_attempt(found.trials).items()):
        copier = TraceCopier(redactor, report)
        own = {
            "id": run_id(found.id, recorded.settings, attempt),
            "source": origin | {"attempt": attempt},
            "episodes": [episode_of(trials[task], job, settings, copier) for task in sorted(trials)],
        }
        yield Converted(new_run(shared | own, options, job), dataset, copier.files)


def _recorded(job: TerminalBenchJob, path: Path) -> Recorded:
    """The settings are named as they are for Harbor, which succeeded this harness."""
    metadata, agent, limits = job.metadata, job.lock.agent, job.lock.run_config
    arguments = (metadata.agent_kwargs or {}) | agent.extra_kwargs
    name = metadata.agent_name or agent.name
    config = {
        "agent": {
            "name": name,
            "model_name": metadata.model_name or agent.model_name or arguments.get("model_name"),
            "override_timeout_sec": limits.global_agent_timeout_sec,
            "kwargs": {k: v for k, v in arguments.items() if k not in ("model_name", "no_rebuild")},
        },
        "verifier": {"override_timeout_sec": limits.global_test_timeout_sec},
        "timeout_multiplier": limits.global_timeout_multiplier,
    }
    recorded = settings_as_in_harbor(config, path)
    if not name:
        del recorded.settings["agent"]  # That is Harbor's default, of which this job says nothing.
    return recorded


def _by_attempt(trials: list[Trial]) -> dict[int, dict[str, Trial]]:
    """A trial's name numbers its attempt. In jobs merged by hand, a number that is taken gives the next."""
    attempts: dict[int, dict[str, Trial]] = defaultdict(dict)
    in_order = sorted(trials, key=lambda t: (_number(t), str(t.trial_started_at), t.trial_name, t.id or ""))
    for trial in in_order:
        number = _number(trial)
        while trial.task_id in attempts[number]:
            number += 1
        attempts[number][trial.task_id] = trial
    return attempts


def _number(trial: Trial) -> int:
    match = _ATTEMPT.search(trial.trial_name.removeprefix(trial.task_id))
    return int(match[1]) if match else 1
