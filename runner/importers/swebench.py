"""Imports entries of SWE-bench's experiments repository (https://github.com/SWE-bench/experiments)."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field

from runner.base.files import read_json
from runner.base.model import Excerpt
from runner.base.problems import Problem, count, refuse, some, warning
from runner.base.yaml_files import read_yaml
from runner.importers.base import Converted, Dataset, Folder, Options
from runner.importers.common import new_run, read_task_list, reporting, tolerating
from runner.privacy.redaction import Redactor, public
from runner.records.ids import run_id
from runner.records.schema import Amount, Name
from runner.records.settings import canonical

_METADATA = ("metadata.yaml", "metadata.yml")
_RESULTS, _DETAILS = "results/results.json", "per_instance_details.json"
_SPLITS = {name: name for name in ("lite", "verified", "test", "multimodal", "multilingual")}
_SPLITS["bash-only"] = "verified"
_ROUNDING = 0.051
"""Headlines are percentages with one decimal."""


class _Info(Excerpt):
    name: Name
    resolved: str | None = None


class _Tags(Excerpt):
    model: list[Name] | Name = []
    reasoning_effort: Name | None = None
    system: dict[str, Any] = {}


class _Metadata(Excerpt):
    info: _Info
    tags: _Tags = Field(default_factory=_Tags)


class _Results(Excerpt):
    resolved: set[Name]
    not_resolved: set[Name] | None = None
    no_generation: set[Name] = set()
    no_logs: set[Name] = set()
    total_instances: int | None = None
    resolve_rate: float | None = None


class _Detail(Excerpt):
    resolved: bool | None
    cost: Amount | None = None


def find(folder: Folder) -> Iterator[Path]:
    if set(_METADATA) & set(folder.files) and any((folder.path / n).is_file() for n in (_RESULTS, _DETAILS)):
        yield folder.take_all()


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    file = next((job / name for name in _METADATA if (job / name).exists()), job / _METADATA[0])
    metadata = _Metadata.parse(read_yaml(file), file)
    details = _details(job / _DETAILS, report)
    results = _Results.parse(read_json(path), path) if (path := job / _RESULTS).exists() else None
    by_repo = _by_repo(job / "results/resolved_by_repo.json", report)
    tasks = _tasks(job, results, details, (results and results.total_instances) or by_repo[1], options)
    episodes = [_episode(task, results, details.get(task)) for task in tasks]
    solved = {episode["task"] for episode in episodes if episode["score"]}
    if claims := list(_contradictions(metadata, results, details, by_repo, solved, len(tasks))):
        cause = f"has {len(solved):,} of {len(tasks):,} resolved ({len(solved) / len(tasks):.1%}), but "
        used = _RESULTS if results else _DETAILS
        report.append(warning(job, cause + "; ".join(claims), f"The instances in {used} were used."))

    models = [metadata.tags.model] if isinstance(metadata.tags.model, str) else metadata.tags.model
    attempts = str(metadata.tags.system.get("attempts"))
    settings = {
        "agent": public(metadata.info.name),
        # Some entries name a model by its page.
        "model": " + ".join(public(re.sub(r"^https://huggingface\.co/", "", m)) for m in models)[:500],
        "reasoning_effort": public(metadata.tags.reasoning_effort or ""),
        "attempts": attempts if re.fullmatch(r"\d{1,4}\+?", attempts) else None,
    }
    split, name = _SPLITS.get(job.resolve().parent.name.lower()), job.resolve().name
    dated = re.match(r"(20[2-9]\d)(0[1-9]|1[0-2])([0-3]\d)_", name)
    record = {
        "benchmark": f"swe-bench-{split or len(tasks)}",
        # An entry has no id, and an archive of it may have lost its folder's name.
        "id": run_id(" ".join(sorted(solved)), canonical(settings), 1),
        "settings": settings,
        "conditions": {"harness": "swe-bench", "submitted": dated and "-".join(dated.groups())},
        "source": {"format": "swe-bench", "path": Redactor().text(source)},
        "tasks": tasks,
        "episodes": episodes,
    }
    title = f"SWE-bench {split.title()}" if split else f"SWE-bench, {count(len(tasks), 'instance')}"
    yield Converted(new_run(record, options, job), Dataset(title), {})


def _details(path: Path, report: list[Problem]) -> dict[str, _Detail]:
    listed = read_json(path) if path.exists() else {}
    if not isinstance(listed, dict):
        raise refuse(path, "does not give details by instance id", "Copy it again from the entry.")
    details = dict.fromkeys(listed, _Detail(resolved=None))
    for task, data in listed.items():
        with reporting(report):
            details[task] = _Detail.parse(data, f"{path}: {task}")
    return details


def _by_repo(path: Path, report: list[Problem]) -> tuple[int | None, int | None]:
    """Returns the resolved and the total instances, where the file has counts."""
    repos = None
    with tolerating(report, "The entry was read without it."):
        repos = read_json(path) if path.exists() else None

    def total(key: str) -> int | None:
        rows = repos.values() if isinstance(repos, dict) else ()
        counts = [row[key] for row in rows if isinstance(row, dict) and isinstance(row.get(key), int)]
        return sum(counts) if counts and len(counts) == len(rows) else None

    return total("resolved"), total("total")


def _tasks(
    job: Path, results: _Results | None, details: dict[str, _Detail], size: int | None, options: Options
) -> list[str]:
    """A size alone would give the right mean, but tasks with made-up names cannot be compared."""
    named = set(details)
    if results:
        named.update(results.resolved, results.not_resolved or (), results.no_generation, results.no_logs)
    if options.tasks:
        tasks = read_task_list(options.tasks)
        if unlisted := sorted(named - tasks):
            number = count(len(unlisted), "instance")
            cause = f"names {number} that --tasks does not list ({some(unlisted)})"
            raise refuse(job, cause, "Give the ids of this entry's split.")
        return sorted(tasks)
    lists_failures = bool(details) or (results is not None and results.not_resolved is not None)
    if not named or (len(named) < size if size else not lists_failures):
        of_all = f" of {size:,}" if size else ""
        cause = f"names {count(len(named), 'instance')}{of_all}, and not those that failed"
        raise refuse(job, cause, "Give the split's instance ids with --tasks FILE, one on each line.")
    return sorted(named)


def _episode(task: str, results: _Results | None, detail: _Detail | None) -> dict[str, Any]:
    episode: dict[str, Any] = {"task": task, "cost_usd": (detail and detail.cost) or None}
    if results is None:
        return episode | {"score": None if not detail or detail.resolved is None else float(detail.resolved)}
    if task in results.resolved:
        return episode | {"score": 1}
    if task in results.no_generation:
        return episode | {"score": 0, "outcome": "agent_error", "error": "no_generation"}
    if task in results.no_logs:
        return episode | {"score": None, "outcome": "verifier_error", "error": "no_logs"}
    return episode | {"score": 0}


def _contradictions(
    metadata: _Metadata,
    results: _Results | None,
    details: dict[str, _Detail],
    by_repo: tuple[int | None, int | None],
    solved: set[str],
    size: int,
) -> Iterator[str]:
    written = re.fullmatch(r"(\d{1,3}(?:\.\d+)?) ?%?", metadata.info.resolved or "")
    rates = {"its metadata": written and float(written[1]), _RESULTS: results and results.resolve_rate}
    for place, rate in rates.items():
        if isinstance(rate, float) and abs(rate - 100 * len(solved) / size) > _ROUNDING:
            yield f"{place} says {rate:g}%"
    for place, claimed, found, what in (
        (_RESULTS, results.total_instances if results else None, size, "instances"),
        ("resolved_by_repo.json", by_repo[0], len(solved), "resolved"),
        ("resolved_by_repo.json", by_repo[1], size, "instances"),
    ):
        if claimed not in (None, found):
            yield f"{place} counts {claimed:,} {what}"
    if other := [task for task, d in details.items() if d.resolved not in (None, task in solved)]:
        yield f"{_DETAILS} says otherwise of {count(len(other), 'instance')} ({some(other)})"
