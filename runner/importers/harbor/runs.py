"""Splits a job into runs: one for each dataset, set of settings and attempt."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from runner.base.problems import InputError, Problem, count, refuse, some, warning
from runner.importers.base import Converted, Options
from runner.importers.common import new_run, reporting, with_zone
from runner.importers.harbor.agents import (
    is_same_version,
    main_model,
    models_used,
    most_frequent,
    version_of,
)
from runner.importers.harbor.analysis import opinions_in
from runner.importers.harbor.datasets import NO_DATASET, dataset_of, folder_of, planned_tasks
from runner.importers.harbor.episodes import episode_of, input_excludes_cache, rewards_of
from runner.importers.harbor.files import AgentInfo, HarborJob, Trial, read_job
from runner.importers.harbor.recount import check_job
from runner.importers.harbor.settings import Recorded, conditions_of, labels_of, model_settings, settings_of
from runner.importers.ranking import direction_as_metric, ranked_by
from runner.importers.traces import TraceCopier, one_of_each
from runner.privacy.redaction import Redactor, public
from runner.records.ids import digest, run_id
from runner.records.metrics import Better
from runner.records.schema import Episode, Run
from runner.records.settings import as_text

_PER_TRIAL = ("task", "trial_name", "trials_dir", "job_id", "source_trial")


@dataclass
class _Group:
    """A group holds the trials of one configuration on one dataset."""

    recorded: Recorded
    dataset: str | None
    trials: list[Trial] = field(default_factory=list)
    private: set[str] = field(default_factory=set)
    """These come from all of the group's trials, whose keys can differ."""


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    harbor = read_job(job, report)
    metric = _ranking_metric(harbor.trials, options)
    report.extend(check_job(harbor, options.reward, is_scored=not metric))
    groups = _group(harbor, report)
    folders = {group.dataset: folder_of(harbor, group.trials[0]) for group in groups}
    if options.benchmark and len({None if folder else name for name, folder in folders.items()}) > 1:
        raise refuse(job, "holds several datasets, so --benchmark cannot name them", "Import it without.")
    redactor = Redactor(_private(harbor, groups))
    opinions = opinions_in(harbor, redactor.text, report)
    # A job's labels describe its one agent. With several, nothing says whose they are.
    labels = labels_of(harbor.config) if len({digest(g.recorded.settings) for g in groups}) == 1 else {}
    release = harbor.lock.harbor.version if harbor.lock and harbor.lock.harbor else None
    conditions = conditions_of(harbor.config, release)
    job_id = _job_id(harbor)
    flaws: list[Problem] = []
    for group in groups:
        report.extend(_mixed_versions(group, job))
        dataset = dataset_of(harbor, group.dataset)
        asked = group.recorded.settings | ({"agent_version": v} if (v := group.recorded.version) else {})
        add_cache = input_excludes_cache(asked, group.trials, harbor.lock is not None)
        model = None if "model" in asked | options.settings else main_model(group.trials)
        found = model_settings(model, as_text(asked["agent"])) if model else {}
        for attempt, trials in enumerate(_attempts(group.trials), 1):
            copier = TraceCopier(redactor, flaws)
            version = _version(trials, group)
            episodes = [episode_of(trial, options.reward, add_cache, copier) for trial in trials]
            for trial, episode in zip(trials, episodes, strict=True):
                episode["opinions"] = opinions.get(trial.folder)
                if departures := _departures(trial, version, model):
                    episode["settings"] = departures
            record = {
                "benchmark": dataset.id or NO_DATASET,
                # The id uses what was asked for, which is known before any trial ends and so cannot drift.
                "id": run_id(f"{job_id}/{group.dataset or ''}", asked, attempt),
                "settings": found | asked | {"agent_version": version},
                "conditions": conditions,
                "labels": redactor.json(labels),
                "source": {
                    "format": "harbor",
                    "path": redactor.text(source),
                    "job": job_id,
                    "attempt": attempt,
                    "folder": folders[group.dataset],
                    "reward": options.reward,
                    "unfinished": harbor.is_unfinished,
                },
                "started_at": min((with_zone(t.started_at) for t in trials if t.started_at), default=None),
                "finished_at": max((with_zone(t.finished_at) for t in trials if t.finished_at), default=None),
                "tasks": planned_tasks(harbor, group.dataset),
                "task_digests": {t.task_name: t.task_checksum for t in trials if t.task_checksum},
                "episodes": episodes,
            }
            run = _validated(record, trials, options, job, report)
            yield Converted(
                run, ranked_by(dataset, *metric, run.episodes) if metric else dataset, copier.files
            )
    report.extend(one_of_each(flaws))


def _ranking_metric(trials: list[Trial], options: Options) -> tuple[str, Better] | None:
    """Unless the user names the reward, a few strays outside 0 to 1 are taken for faults of their tests."""
    rewards = list(map(rewards_of, trials))
    names = {name for own in rewards for name in own}
    name = options.reward or (names.pop() if len(names) == 1 else "reward")
    values = [own[name] for own in rewards if name in own]
    outside = sum(not 0 <= value <= 1 for value in values)
    if not (options.reward or options.better) and outside < min(len(values), max(2, len(values) / 10)):
        values = [value for value in values if 0 <= value <= 1]
    better = direction_as_metric(name, values, options.better)
    return (name, better) if better else None


def private_values(job: HarborJob) -> set[str]:
    """Returns the job's keys and paths, which any text about it may quote."""
    return _private(job, _group(job, []))


def _private(job: HarborJob, groups: list[_Group]) -> set[str]:
    return {*_local_paths(job), *(value for group in groups for value in group.private)}


def _group(job: HarborJob, report: list[Problem]) -> list[_Group]:
    groups: dict[tuple[str | None, str], _Group] = {}
    read: dict[bytes, tuple[Recorded, str]] = {}  # Nearly all trials of a job have the same configuration.
    for trial in job.trials:
        written = {name: raw for name, raw in trial.config.items() if name not in _PER_TRIAL}
        try:
            if (key := msgspec.json.encode((written, trial.agent_info))) not in read:
                config = {name: json.loads(bytes(raw)) for name, raw in written.items()}
                recorded = settings_of(config, trial.agent_info or AgentInfo())
                read[key] = recorded, digest([recorded.settings, recorded.version], 32)
        except (ValueError, RecursionError) as error:
            cause = "is nested too deeply" if isinstance(error, RecursionError) else str(error.args[0])
            file = f"{trial.folder}/result.json"
            report.append(Problem(file, cause, "Copy it again from the job.", "config"))
            continue
        recorded, identity = read[key]
        group = groups.setdefault((trial.source, identity), _Group(recorded, trial.source))
        group.private |= recorded.private
        group.trials.append(trial)
    return list(groups.values())


def _attempts(trials: list[Trial]) -> list[list[Trial]]:
    """The k-th trial of each task, in start order, belongs to the k-th run."""
    by_task: dict[str, list[Trial]] = defaultdict(list)
    for trial in trials:
        by_task[trial.task_name].append(trial)
    in_order = (by_task[task] for task in sorted(by_task))
    return [list(filter(None, attempt)) for attempt in zip_longest(*in_order)]


def _job_id(job: HarborJob) -> str:
    """A resumed job has several ids in one folder; the earliest trial's is the one that stays."""
    if not job.trials:
        return ""
    first = job.trials[0]
    own = json.loads(bytes(first.config["job_id"])) if "job_id" in first.config else None
    return str(own or (job.summary and job.summary.id) or first.id or job.path.name)


def _versions(trials: list[Trial]) -> list[str]:
    return list(filter(None, map(version_of, trials)))


def _version(trials: list[Trial], group: _Group) -> str | None:
    return most_frequent(_versions(trials) or _versions(group.trials)) or group.recorded.version


def _mixed_versions(group: _Group, job: Path) -> Iterator[Problem]:
    versions = Counter(_versions(group.trials))
    if len({version.removeprefix("v") for version in versions}) > 1:
        mix = some([f"{version} in {count(n, 'trial')}" for version, n in versions.most_common()], 2)
        yield warning(job, f"mixes agent versions ({mix})", "The run takes the most frequent.")


def _departures(trial: Trial, version: str | None, model: str | None) -> dict[str, str]:
    """Returns how a trial differs from its run. `model` is given only where the agent chose it."""
    departures = {}
    if (own := version_of(trial)) and not is_same_version(own, version):
        departures["agent_version"] = own
    if model and (used := models_used([trial])) and model not in used:
        departures["fallback_model"] = public(used[0])
    return departures


def _local_paths(job: HarborJob) -> set[str]:
    """Returns the job's folder on the machine that ran it, which logs and traces sometimes quote."""
    folders = {trial.trial_uri.rpartition("/")[0] for trial in job.trials if trial.trial_uri}
    paths = {unquote(folder.removeprefix("file://")) for folder in folders}
    return {*paths, *(found[0] for path in paths if (found := re.match(r"/root/[^/]+(?=/)", path)))} - {""}


def _validated(
    record: dict[str, Any], trials: list[Trial], options: Options, job: Path, report: list[Problem]
) -> Run:
    """Where a trial holds impossible values, the run goes on without it."""
    with suppress(InputError):
        return new_run(record, options, job)
    episodes = []
    for trial, episode in zip(trials, record["episodes"], strict=True):
        with reporting(report):
            episodes.append(Episode.parse(episode, f"{trial.folder}/result.json"))
    return new_run(record | {"episodes": episodes}, options, job)
