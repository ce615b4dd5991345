"""A job is one entry on one benchmark, and each of its attempts is a run."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from runner.base.problems import Problem
from runner.importers.base import Converted, Dataset, Options
from runner.importers.common import new_run, supplied_agent_or_model
from runner.importers.harbor.settings import Recorded, settings_as_in_harbor
from runner.importers.terminal_bench.files import METADATA, TerminalBenchJob, Trial, is_task, read_job
from runner.importers.traces import TraceCopier, Turn, trace_folder
from runner.privacy.redaction import Redactor, public
from runner.records.ids import run_id
from runner.records.schema import OutcomeName
from runner.records.settings import Value

_ATTEMPT = re.compile(r"\.([1-9]\d{0,3})-of-\d+(\.|$)")
_NO_DATASET = "terminal-bench"
_OUTCOMES: dict[str, OutcomeName] = {
    "unset": "finished",
    "none": "finished",
    "agent_timeout": "timeout",
    "context_length_exceeded": "limit",
    "output_length_exceeded": "limit",
    "test_timeout": "verifier_error",
    "parse_error": "verifier_error",
    "agent_installation_failed": "infrastructure_error",
}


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
            "episodes": [_episode(trials[task], job, settings, copier) for task in sorted(trials)],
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


def _episode(trial: Trial, job: Path, settings: dict[str, Value], copier: TraceCopier) -> dict[str, Any]:
    mode = (trial.failure_mode or "unset").lower()
    outcome = _OUTCOMES.get(mode, "agent_error")
    # The harness gives this mode to its own crashes too, such as an image that does not build.
    if mode == "unknown_agent_error" and trial.is_resolved is None and not trial.agent_started_at:
        outcome = "infrastructure_error"
    # Tests that hang or print no verdict are most often the agent's doing, and the harness fails them.
    is_ungraded = trial.is_resolved is None and outcome in ("infrastructure_error", "finished")
    began, ended = trial.agent_started_at, trial.agent_ended_at
    into, folder = trace_folder(trial.task_id), f"{trial.task_id}/{trial.trial_name}"
    return {
        "task": trial.task_id,
        "score": None if is_ungraded else int(bool(trial.is_resolved)),
        "outcome": outcome,
        "error": None if outcome == "finished" else copier.redactor.text(mode),
        "source_id": trial.id,
        # Agents that are installed in the sandbox report 0 for what they did not count.
        "input_tokens": trial.total_input_tokens or None,
        "output_tokens": trial.total_output_tokens or None,
        "started_at": trial.trial_started_at,
        "seconds": (ended - began).total_seconds() if began and ended and began <= ended else None,
        "trace": copier.conversation(_turns(trial, job, folder, copier), settings, into),
        "verifier_output": copier.output(job, f"{folder}/panes/post-test.txt", into),
    }


def _turns(trial: Trial, job: Path, folder: str, copier: TraceCopier) -> list[Turn]:
    """Terminus logs each prompt and reply. Of other agents there is what the terminal showed."""
    turns: list[Turn] = []
    for number in itertools.count():
        prompt, *replies = (
            copier.read_log(job, f"{folder}/agent-logs/episode-{number}/{name}")
            for name in ("prompt.txt", "response.txt", "response.json")
        )
        if not prompt and not any(replies):
            break
        turns += [("user", prompt), ("agent", "".join(replies))]
    if any(text for source, text in turns if source == "agent"):
        return turns
    terminal = copier.read_log(job, f"{folder}/panes/post-agent.txt")
    return [("user", copier.redactor.text(trial.instruction)), ("agent", terminal)] if terminal else []
