"""A results folder is one study: a run for each revision, harness, model, tier and repeat."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from runner.base.files import read_json, read_json_lines
from runner.base.model import Excerpt
from runner.base.problems import InputError, Problem, count, some, warning
from runner.importers.agent_eval.events import steps_of
from runner.importers.agent_eval.tasks import Task, read_tasks
from runner.importers.base import Converted, Dataset, Folder, Options
from runner.privacy.redaction import Redactor
from runner.records.atif import VERSION
from runner.records.ids import run_id, safe_name, slug
from runner.records.schema import SCHEMA_VERSION, Name, Run
from runner.records.settings import canonical
from runner.records.study import Question, Revision, Study

_OUTCOMES = {"ok": "finished", "timeout": "timeout", "budget_tool_calls": "limit"}


class _Meta(Excerpt):
    status: str = "ok"
    elapsed_sec: float | None = None
    max_tool_calls: int | None = None
    tokens: dict[str, int | None] | None = None
    workspace: str | None = None


class _Line(Excerpt):
    tier: Name
    task: Name
    run: int
    meta: _Meta
    events: list[dict[str, Any]] = []


def find(folder: Folder) -> Iterator[Path]:
    def is_revision(path: Path) -> bool:
        return any(path.glob("*/*/*.jsonl"))

    if "ref.json" in folder.files and not folder.is_top and is_revision(folder.path):
        yield folder.take_all().parent
    elif "results" in folder.folders and any(
        is_revision(label.parent) for label in folder.path.glob("results/*/ref.json")
    ):
        yield folder.take("results")
        if "traces" in folder.folders:
            folder.take("traces")


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    tasks = read_tasks(job, options.answers)
    groups = _groups(job, report)
    names = sorted({task for lines in groups.values() for task in lines})
    if unknown := [name for name in names if name not in tasks]:
        cause = f"has tasks whose expected answer is not given ({some(unknown)})"
        report.append(warning(job, cause, "They are kept, and not graded."))
    tasks = {name: tasks.get(name) or Task() for name in names}
    study = _study(job, tasks)
    ungraded = frozenset(name for name, task in tasks.items() if not task.expected)
    dataset = Dataset(f"{study.library} study", study=study, ungraded=ungraded)
    silent = 0
    for (revision, harness, model, tier, attempt), lines in sorted(groups.items()):
        limit = next(iter(lines.values())).meta.max_tool_calls
        settings = {"agent": harness, "model": model, "library_revision": revision, "tier": tier}
        settings = canonical(settings | {"max_tool_calls": limit})
        files: dict[str, bytes] = {}
        episodes = [_episode(lines[name], tasks[name], harness, files) for name in sorted(lines)]
        silent += sum(episode["score"] == 0 and episode["answer"] is None for episode in episodes)
        record = {
            "schema_version": SCHEMA_VERSION,
            "benchmark": options.benchmark or f"{slug(study.library) or 'library'}-study",
            "id": run_id("agent-eval", settings, attempt),
            "settings": settings,
            "source": {
                "format": "agent-eval",
                "path": source,
                "job": "agent-eval",
                "attempt": max(1, attempt),
            },
            "tasks": names,
            "episodes": episodes,
        }
        yield Converted(Run.parse(record, job), dataset, files)
    if silent:
        cause = f"has {count(silent, 'episode')} with no final answer, which agent-eval leaves out"
        report.append(warning(job, cause, "Here they score 0, so success can be lower than it reports."))


def _groups(job: Path, report: list[Problem]) -> dict[tuple[str, str, str, str, int], dict[str, _Line]]:
    """Lines by task, under their run. A later line is a rerun, and replaces an earlier one."""
    groups: dict[tuple[str, str, str, str, int], dict[str, _Line]] = defaultdict(dict)
    for path in sorted(job.glob("*/*/*/[!.]*.jsonl")):
        revision, harness, model = path.relative_to(job).parts[:3]
        for number, data in read_json_lines(path, report):
            try:
                line = _Line.parse(data, f"{path}: line {number}")
                groups[revision, harness, model.replace("--", "/"), line.tier, line.run][line.task] = line
            except InputError as error:
                report += error.problems
    return groups


def _study(job: Path, tasks: dict[str, Task]) -> Study:
    """Nothing says in which order the revisions came, so releases are put first, by number."""
    labels = {path.parent.name: read_json(path) for path in sorted(job.glob("*/ref.json"))}
    profiles = (label.get("profile") for label in labels.values() if isinstance(label, dict))

    def order(name: str) -> tuple[bool, list[int]]:
        numbers = name.removeprefix("v").split(".")
        is_release = len(numbers) > 1 and all(map(str.isdecimal, numbers))
        return not is_release, list(map(int, numbers)) if is_release else []

    return Study(
        library=str(next(filter(None, profiles), "library"))[:100],
        revisions=[Revision(name=name) for name in sorted(labels, key=order)],
        tasks={name: Question(prompt=task.prompt, expected=task.in_words()) for name, task in tasks.items()},
    )


def _episode(line: _Line, task: Task, harness: str, files: dict[str, bytes]) -> dict[str, Any]:
    steps, answer = steps_of(line.events, task.prompt)
    redactor, tokens = Redactor([line.meta.workspace or ""]), line.meta.tokens or {}
    read = sum(tokens.get(part) or 0 for part in ("in", "cache_read", "cache_creation"))
    episode = {
        "task": line.task,
        "score": float(task.accepts(answer)) if task.expected else None,
        "outcome": _OUTCOMES.get(line.meta.status, "agent_error"),
        "input_tokens": read or None,
        "cached_tokens": tokens.get("cache_read") if read else None,
        "cache_write_tokens": tokens.get("cache_creation") if read else None,
        "output_tokens": tokens.get("out") or None,
        "seconds": line.meta.elapsed_sec,
        "answer": answer and redactor.text(answer)[-90_000:],
    }
    if steps:
        trace = {"schema_version": VERSION, "agent": {"name": harness, "version": "unknown"}, "steps": steps}
        episode["trace"] = name = f"traces/{safe_name(line.task)}/trajectory.json"
        files[name] = json.dumps(redactor.json(trace), ensure_ascii=False).encode() + b"\n"
    return episode
