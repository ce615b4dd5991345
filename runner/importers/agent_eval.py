"""Imports the results of Hugging Face's agent-eval (https://github.com/huggingface/is-it-agentic-enough).

A results folder is one study, with a run for each revision, harness, model, tier and repeat.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from runner.base.files import MAX_CONTENT_BYTES, read_json, read_json_lines
from runner.base.model import Excerpt
from runner.base.problems import Problem, count, refuse, some, warning
from runner.base.yaml_files import read_yaml
from runner.importers.base import Converted, Dataset, Folder, Options
from runner.importers.common import new_run, reporting
from runner.importers.traces import trace_folder
from runner.privacy.redaction import Redactor
from runner.records import atif
from runner.records.answers import Expectation
from runner.records.atif import objects
from runner.records.ids import run_id, slug
from runner.records.schema import Name
from runner.records.settings import canonical
from runner.records.study import Question, Revision, Study

_OUTCOMES = {"ok": "finished", "timeout": "timeout", "budget_tool_calls": "limit"}
_USUAL_NAMES = ("task-answers.json", "tasks.yaml")
_REMEDY = 'Name the profile\'s tasks.yaml with --answers, or a file such as {"task": {"expected": "42"}}.'


class _Expected(Expectation):
    """agent-eval stores no scores, so the answers that its tasks expect come from a file of their own."""

    model_config = ConfigDict(extra="ignore")
    prompt: str = ""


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
    tasks = _read_expected(job, options.answers)
    groups = _groups(job, report)
    names = sorted({task for lines in groups.values() for task in lines})
    if unknown := [name for name in names if name not in tasks]:
        cause = f"has tasks whose expected answer is not given ({some(unknown)})"
        report.append(warning(job, cause, "They are kept, and not graded."))
    tasks = {name: tasks.get(name) or _Expected() for name in names}
    study = _study(job, tasks)
    ungraded = frozenset(name for name, task in tasks.items() if not task.expected)
    dataset = Dataset(f"{study.library} study", study=study, ungraded=ungraded)
    origin = {"format": "agent-eval", "path": source, "job": "agent-eval"}
    silent = 0
    for (revision, harness, model, tier, attempt), lines in sorted(groups.items()):
        limit = next(iter(lines.values())).meta.max_tool_calls
        settings = {"agent": harness, "model": model, "library_revision": revision, "tier": tier}
        settings = canonical(settings | {"max_tool_calls": limit})
        files: dict[str, bytes] = {}
        episodes = [_episode(lines[name], tasks[name], harness, files) for name in sorted(lines)]
        silent += sum(episode["score"] == 0 and episode["answer"] is None for episode in episodes)
        record = {
            "benchmark": f"{slug(study.library) or 'library'}-study",
            "id": run_id("agent-eval", settings, attempt),
            "settings": settings,
            "source": origin | {"attempt": max(1, attempt)},
            "tasks": names,
            "episodes": episodes,
        }
        yield Converted(new_run(record, options, job), dataset, files)
    if silent:
        cause = f"has {count(silent, 'episode')} with no final answer, which agent-eval leaves out"
        report.append(warning(job, cause, "Here they score 0, so success can be lower than it reports."))


def _groups(job: Path, report: list[Problem]) -> dict[tuple[str, str, str, str, int], dict[str, _Line]]:
    """Returns lines by task, under their run. A later line is a rerun, and replaces an earlier one."""
    groups: dict[tuple[str, str, str, str, int], dict[str, _Line]] = defaultdict(dict)
    for path in sorted(job.glob("*/*/*/[!.]*.jsonl")):
        revision, harness, model = path.relative_to(job).parts[:3]
        for number, data in read_json_lines(path, report):
            with reporting(report):
                line = _Line.parse(data, f"{path}: line {number}")
                groups[revision, harness, model.replace("--", "/"), line.tier, line.run][line.task] = line

    return groups


def _study(job: Path, tasks: dict[str, _Expected]) -> Study:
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


def _episode(line: _Line, task: _Expected, harness: str, files: dict[str, bytes]) -> dict[str, Any]:
    steps, answer = _steps(line.events, task.prompt)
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
        episode["trace"] = name = f"{trace_folder(line.task)}/trajectory.json"
        files[name] = atif.encode(redactor.json(atif.new_trace(harness, steps)))
    return episode


def _read_expected(results: Path, named: Path | None) -> dict[str, _Expected]:
    beside = (folder / name for folder in (results, results.resolve().parent) for name in _USUAL_NAMES)
    if (path := named or next(filter(Path.exists, beside), None)) is None:
        raise refuse(results, "holds answers, but not those that were expected", _REMEDY)
    data = read_json(path, MAX_CONTENT_BYTES) if path.suffix.lower() == ".json" else read_yaml(path)
    data = data.get("tasks", data) if isinstance(data, dict) else data
    if isinstance(data, list) and all(isinstance(task, dict) and "id" in task for task in data):
        data = {str(task["id"]): task for task in data}
    if not isinstance(data, dict) or not all(isinstance(task, dict) for task in data.values()):
        raise refuse(path, "is not a list of tasks", _REMEDY)
    return {
        name: _Expected.parse(
            {k: v for k, v in task.items() if k in _Expected.model_fields}, f"{path}: {name}"
        )
        for name, task in data.items()
    }


def _steps(events: list[dict[str, Any]], prompt: str) -> tuple[list[dict[str, Any]], str | None]:
    """Turns events, which are shaped like Claude Code's stream, into ATIF steps and a final answer."""
    steps: list[dict[str, Any]] = [{"source": "user", "message": prompt}] if prompt else []
    callers: dict[str, dict[str, Any]] = {}
    answer = None
    for event in events:
        message = event.get("message")
        content = message.get("content") if isinstance(message, dict) else None
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else objects(content)
        if event.get("type") == "assistant":
            steps.append(step := _agent_step(parts))
            callers |= {call["tool_call_id"]: step for call in step.get("tool_calls", ())}
        elif event.get("type") == "user":
            for part in parts:
                if caller := callers.get(call_id := str(part.get("tool_use_id"))):
                    output = _text(part.get("content"), "text")
                    result: dict[str, Any] = {"source_call_id": call_id, "content": output}
                    result |= {"extra": {"is_error": True}} if part.get("is_error") else {}
                    caller.setdefault("observation", {"results": []})["results"].append(result)
            if text := _text(parts, "text"):
                steps.append({"source": "user", "message": text})
        elif event.get("type") == "result" and isinstance(event.get("result"), str):
            answer = event["result"]
    if answer and not (steps and steps[-1]["message"] == answer):
        steps.append({"source": "agent", "message": answer})
    return [{"step_id": number, **step} for number, step in enumerate(steps, 1)], answer


def _agent_step(parts: list[dict[str, Any]]) -> dict[str, Any]:
    calls = [
        {
            "tool_call_id": str(p.get("id")),
            "function_name": str(p.get("name")),
            "arguments": p.get("input") or {},
        }
        for p in parts
        if p.get("type") == "tool_use"
    ]
    more = {"tool_calls": calls, "reasoning_content": _text(parts, "thinking")}
    return {"source": "agent", "message": _text(parts, "text")} | {k: v for k, v in more.items() if v}


def _text(content: Any, kind: str) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(str(part.get(kind, "")) for part in objects(content) if part.get("type") == kind)
