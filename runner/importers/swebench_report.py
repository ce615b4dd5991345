"""Imports the report of SWE-bench's harness, MODEL.RUN_ID.json (https://github.com/SWE-bench/SWE-bench)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.base.files import read_json
from runner.base.model import Excerpt
from runner.base.problems import Problem, count, refuse, some, warning
from runner.importers.base import Converted, Dataset, Folder, Options
from runner.importers.common import new_run, read_task_list, supplied_agent_or_model
from runner.importers.traces import TraceCopier, trace_folder
from runner.privacy.redaction import Redactor, public
from runner.records.ids import digest, run_id, slug
from runner.records.schema import Name
from runner.records.settings import Value, canonical

_SIGNATURE = re.compile(r'\s*\{[^{]*"((un)?resolved|submitted|completed)_ids"\s*:\s*\[')
_LOGS = "run_evaluation"
# A dot between two digits belongs to a version, as in gpt-4.1.
_SEPARATOR = re.compile(r"(?<!\d)\.|\.(?!\d)")
# Wrappers save the report under names such as output.report.json, whatever the model.
_NO_MODELS = ("output", "report", "results")
_BAD_PATCH = ">>>>> Patch Apply Failed"


class _Report(Excerpt):
    resolved_ids: set[Name]
    unresolved_ids: set[Name] = set()
    error_ids: set[Name] = set()
    empty_patch_ids: set[Name] = set()
    incomplete_ids: set[Name] = set()
    completed_ids: set[Name] = set()
    submitted_ids: set[Name] = set()
    infra_failure_ids: set[Name] = set()
    pending_ids: set[Name] = set()
    total_instances: int | None = None
    resolved_instances: int | None = None

    def judged(self) -> set[str]:
        lists = (self.unresolved_ids, self.error_ids, self.empty_patch_ids, self.completed_ids)
        return self.resolved_ids.union(*lists)


class _Evaluation(Excerpt):
    dataset: Name
    split: Name = "test"


@dataclass(frozen=True)
class _Origin:
    model: str | None = None
    run: str | None = None
    logs: Path | None = None


def find(folder: Folder) -> Iterator[Path]:
    if _LOGS in folder.folders:
        folder.take(_LOGS)  # A report brings its own logs along.
    for name in folder.ending_in(".json"):
        if _SIGNATURE.match(folder.head(name)):
            yield folder.take(name)


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    lists, origin = _Report.parse(read_json(job), job), _origin(job)
    if both := sorted(lists.resolved_ids & (lists.unresolved_ids | lists.error_ids | lists.empty_patch_ids)):
        raise refuse(job, f"lists {some(both)} as resolved and as failed", "Have the harness write it again.")
    if lists.resolved_instances not in (None, solved := len(lists.resolved_ids)):
        cause = f"counts {lists.resolved_instances:,} resolved, and lists {solved:,}"
        report.append(warning(job, cause, "The list was used."))
    tasks = _tasks(lists, job, options)
    unpredicted = tasks - lists.judged() - lists.submitted_ids - lists.pending_ids
    is_part = 2 * len(unpredicted) >= len(tasks)
    played = sorted(tasks - lists.pending_ids - (unpredicted if is_part else set()))

    # A file's name is only a hint, so the user's word comes first.
    named = canonical({"model": public(origin.model.replace("__", "/"))}) if origin.model else {}
    recorded = {} if "model" in options.settings else named
    supplied = supplied_agent_or_model(recorded, options, job, "name the file MODEL.RUN_ID.json")
    settings = recorded | supplied
    copier = TraceCopier(Redactor(), report)
    episodes = [_episode(task, lists, task in unpredicted) for task in played]
    if origin.logs:
        episodes = [episode | _logs(episode, origin.logs, settings, copier) for episode in episodes]
    title = _title(origin)
    record = {
        "benchmark": slug(title or "") or f"swe-bench-{len(tasks)}",
        # People use one run id for many evaluations, so the verdicts take part.
        "id": run_id(digest([job.stem, sorted(lists.resolved_ids), played], 32), named or supplied, 1),
        "settings": settings,
        "conditions": {"harness": "swe-bench"},
        "source": {
            "format": "swe-bench-report",
            "path": copier.redactor.text(source),
            "job": origin.run and public(origin.run),
            "supplied": sorted(supplied) or None,
            "unfinished": len(played) < len(tasks),
        },
        "tasks": sorted(tasks),
        "episodes": episodes,
    }
    reading = ""
    if unpredicted and not is_part:
        reading = "Instances without a prediction score 0, as in SWE-bench."
    dataset = Dataset(title or f"SWE-bench, {count(len(tasks), 'instance')}")
    yield Converted(new_run(record, options, job), dataset, copier.files, reading=reading)


def _origin(job: Path) -> _Origin:
    """Both halves of the name may hold dots. The folder of the logs settles where it parts."""
    name = job.stem
    for dot in re.finditer(r"\.", name):
        model, run = name[: dot.start()], name[dot.end() :]
        for root in (job.parent, job.resolve().parent.parent):
            if model.strip(".") and run.strip(".") and (logs := root / "logs" / _LOGS / run / model).is_dir():
                return _Origin(model, run, logs)
    halves = [half.strip() for half in _SEPARATOR.split(name)]
    is_named = len(halves) == 2 and all(halves) and halves[0].lower() not in _NO_MODELS
    return _Origin(halves[0], halves[1]) if is_named else _Origin()


def _title(origin: _Origin) -> str | None:
    """Recent releases note the dataset beside the logs."""
    if not origin.logs or not (path := origin.logs.parent / "run.json").is_file():
        return None
    evaluation = _Evaluation.parse(read_json(path), path)
    name = re.sub(r"\.(jsonl?|parquet)$", "", Path(evaluation.dataset).name).replace("_", " ")
    has_split = evaluation.split != "test" or name.lower() == "swe-bench"
    return public(f"{name} {evaluation.split.title()}" if has_split else name)


def _tasks(lists: _Report, job: Path, options: Options) -> set[str]:
    """Predictions may be for more instances than the split has, so they are the last resort."""
    named = lists.judged() | lists.incomplete_ids | lists.pending_ids
    if options.tasks:
        tasks = read_task_list(options.tasks)
        if unlisted := sorted(named - tasks):
            cause = f"names {count(len(unlisted), 'instance')} outside --tasks ({some(unlisted)})"
            raise refuse(job, cause, "Give the ids of this report's split.")
        return tasks
    size = lists.total_instances
    if size is None and lists.model_fields_set & {"unresolved_ids", "submitted_ids"}:
        size = len(named | lists.submitted_ids)
    for tasks in (named, named | lists.submitted_ids):
        if tasks and len(tasks) == size:
            return tasks
    cause = f"names {count(len(named), 'instance')}, which is not its whole split"
    raise refuse(job, cause, "Give the split's instance ids with --tasks FILE, one on each line.")


def _episode(task: str, lists: _Report, is_unpredicted: bool) -> dict[str, Any]:
    """SWE-bench counts an error as a failure, since a patch that does not apply is one."""
    episode = {"task": task, "score": int(task in lists.resolved_ids)}
    if task in lists.resolved_ids:
        return episode
    if task in lists.infra_failure_ids:
        return episode | {"score": None, "outcome": "infrastructure_error", "error": "infra_failure"}
    if is_unpredicted or task in lists.empty_patch_ids:
        error = "no_prediction" if is_unpredicted else "empty_patch"
        return episode | {"outcome": "agent_error", "error": error}
    if task in lists.error_ids or task not in lists.judged():
        return episode | {"outcome": "verifier_error", "error": "evaluation_error"}
    return episode


def _logs(
    episode: dict[str, Any], logs: Path, settings: dict[str, Value], copier: TraceCopier
) -> dict[str, Any]:
    task = episode["task"]
    into, log = trace_folder(task), f"{task}/run_instance.log"
    patch = copier.read_log(logs, f"{task}/patch.diff")
    output = copier.output(logs, f"{task}/test_output.txt", into) or copier.output(logs, log, into)
    trace = copier.conversation([("agent", patch)], settings, into, "SWE-bench keeps only the patch.")
    found = {"trace": trace, "verifier_output": output}
    if episode.get("outcome") == "verifier_error" and output and _BAD_PATCH.encode() in copier.files[output]:
        return found | {"outcome": "agent_error", "error": "patch_apply_failed"}
    return found
