"""Finds which benchmark a trial belongs to, and which of its tasks the job planned."""

import json
import re
from functools import lru_cache
from typing import Any

from runner.importers.base import Dataset
from runner.importers.harbor.files import HarborJob, Trial
from runner.records.atif import objects
from runner.records.descriptions import Description
from runner.records.links import folder_page

NO_DATASET = "adhoc"


def _last(path: Any) -> str:
    return str(path or "").replace("\\", "/").rstrip("/").rpartition("/")[2]


def _config_of(job: HarborJob, source: str | None) -> dict[str, Any]:
    datasets = objects(job.config.get("datasets"))
    return next((d for d in datasets if source and source in (d.get("name"), _last(d.get("path")))), {})


def dataset_of(job: HarborJob, source: str | None) -> Dataset:
    config = _config_of(job, source)
    version = str(config.get("version") or config.get("ref") or "")
    version = re.sub(r"^(?:sha256:)?([0-9a-f]{12})[0-9a-f]{28,}$", r"\1", version)
    links = {t.task_name: url for t in job.trials if t.source == source and (url := _page_of(t.task_id))}
    return Dataset(
        source or NO_DATASET,
        None if version in ("", "latest", "head") else version,
        descriptions={task: _described(url) for task, url in links.items()},
    )


@lru_cache(20_000)
def _described(url: str) -> Description:
    """Most jobs have the same tasks, which then share their descriptions."""
    return Description.of(str, url=url)


def _page_of(task: Any) -> str | None:
    if not (isinstance(task, dict) and task.get("git_url")):
        return None
    return folder_page(
        str(task["git_url"]), str(task.get("git_commit_id") or "HEAD"), str(task.get("path") or "")
    )


def folder_of(job: HarborJob, trial: Trial) -> str | None:
    """Names the local folder that held the task. A registry's or a package's task has none."""
    if not trial.source:
        return NO_DATASET
    dataset = _config_of(job, trial.source)
    task = objects([json.loads(bytes(trial.config.get("task", b"null"))), trial.task_id])
    places = [dataset, *task]
    if any(place.get(key) for place in places for key in ("name", "repo", "git_url")):
        return None
    return (_last(trial.source) or NO_DATASET) if any(place.get("path") for place in places) else None


def planned_tasks(job: HarborJob, source: str | None) -> list[str]:
    """Reads the lock file where there is one, and otherwise the config and the trials that began."""
    seen = {trial.task_name for trial in job.trials if trial.source == source}
    planned = [*job.unread, *(trial.task for trial in (job.lock.trials if job.lock else ()))]
    names = {task.name or _last(task.path) for task in planned if task.source == source}
    config = _config_of(job, source)
    if not job.lock and not config.get("n_tasks") and not config.get("exclude_task_names"):
        chosen = config.get("task_names")
        names |= {n for n in chosen if isinstance(n, str) and not set(n) & set("*?[")} if chosen else set()
    if names <= seen:
        return sorted(seen)
    # A plan may name a task by its folder where the trial gives "organisation/name".
    short = {_last(name) for name in seen}
    prefixes = {name.removesuffix(_last(name)) for name in seen}
    prefix = prefixes.pop() if len(prefixes) == 1 else ""
    missing = (name for name in names - seen if name and _last(name) not in short)
    return sorted(seen | {name if "/" in name else prefix + name for name in missing})
