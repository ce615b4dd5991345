"""Imports an ATIF file that has no job around it, as one unscored episode in a run of its own."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from runner.base.files import file_inside
from runner.base.problems import InputError, Problem, refuse
from runner.importers.base import HEAD_BYTES, Converted, Dataset, Folder, Options
from runner.importers.common import new_run, tolerating
from runner.importers.harbor.settings import settings_as_in_harbor
from runner.importers.traces import TraceCopier, trace_folder
from runner.privacy.redaction import Redactor, public
from runner.records import atif
from runner.records.ids import digest, run_id
from runner.records.schema import Episode

BENCHMARK = "traces"
MOST_SEGMENTS = 1000
_SIGNATURE = re.compile(r'"schema_version"\s*:\s*"ATIF')
_CONTINUED = "continued_trajectory_ref"


def find(folder: Folder) -> Iterator[Path]:
    """A file that another refers to is a continuation or a subagent, and comes along with that one."""
    paths = []
    for name in folder.ending_in(".json"):
        size = atif.MAX_TRACE_BYTES if folder.is_one_file or "traj" in name.lower() else HEAD_BYTES
        if _SIGNATURE.search(folder.head(name, size)):
            paths.append(folder.take(name))
    parts = set()
    for path in paths:
        with suppress(InputError):  # It is reported when it is converted.
            for holder, key in atif.references(atif.read_trace(path)):
                if (part := _beside(path, holder[key])) and part.name != path.name:
                    parts.add(part)
    below = {part.relative_to(folder.path.resolve()).parts[0] for part in parts if part.suffix == ".json"}
    folder.folders = [name for name in folder.folders if name not in below]
    yield from [path for path in paths if path.resolve() not in parts] or paths[:1]


def _beside(path: Path, reference: str) -> Path | None:
    """Finds the file referred to, even if an episode's files were given a prefix: `task.trajectory.json`."""
    name = posixpath.basename(reference)
    candidates = [reference, name]
    if path.name.find("trajectory") > 0:
        candidates.insert(0, path.name.rpartition("trajectory")[0] + name)
    return next(filter(None, (file_inside(path.parent, c) for c in candidates)), None)


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    job = job.resolve() if job.is_symlink() else job
    segments = _segments(job)
    first, redactor = segments[job], Redactor()
    steps = [step for trace in segments.values() for step in atif.objects(trace["steps"])]
    if not steps:
        raise refuse(job, "has no steps", "Import a trace of an episode that began.")
    task = _task(job)
    files = _copy(segments, trace_folder(task), report)
    episode = {
        "task": task,
        "score": None,
        "trace": next(iter(files)),
        "source_id": redactor.text(str(first.get("session_id") or ""))[:200].strip() or None,
    }
    parsed = Episode.parse(episode, job)
    with tolerating(report, "The episode was imported without its tokens and cost."):
        parsed = Episode.parse(episode | _usage(list(segments.values()), steps), job)
    settings = _settings(first, steps, job)
    record = {
        "benchmark": BENCHMARK,
        # The id uses only what a trace has while it is still being written.
        "id": run_id(digest([task, first.get("session_id"), steps[0]], 32), settings, 1),
        "settings": settings,
        "source": {"format": "atif", "path": redactor.text(source)},
        "tasks": [task],
        "episodes": [parsed],
    }
    run = new_run(record, options, job)
    with suppress(InputError):
        run = new_run(record | {"started_at": steps[0].get("timestamp")}, options, job)
    yield Converted(run, Dataset("Traces"), files)


def _segments(path: Path) -> dict[Path, atif.Trace]:
    segments = {path: atif.read_trace(path)}
    while isinstance(reference := segments[path].get(_CONTINUED), str) and len(segments) < MOST_SEGMENTS:
        following = _beside(path, reference)
        if following is None or following in map(Path.resolve, segments):
            break
        try:
            segments[following] = atif.read_trace(following)
        except InputError:
            break  # It is reported when it is copied.
        path = following
    return segments


def _copy(segments: dict[Path, atif.Trace], into: str, report: list[Problem]) -> dict[str, bytes]:
    """The copier follows references as written. A continuation that was renamed is joined on here."""
    files: dict[str, bytes] = {}
    problems: list[Problem] = []
    continuations = {trace[_CONTINUED] for trace in list(segments.values())[:-1]}
    copier, last = TraceCopier(Redactor(), problems, files, supplied=continuations), None
    for number, path in enumerate(segments):
        if last:
            trace = json.loads(files[last])
            if (following := atif.resolve(last, trace[_CONTINUED])) in files and following != last:
                last = following
                continue
            into = f"{posixpath.dirname(last)}/{number}"
            trace[_CONTINUED] = f"{number}/trajectory.json"
            files[last] = atif.encode(trace)
        if (last := copier.trace(path.parent, path.name, into)) is None:
            raise InputError(*problems, Problem(str(path), "cannot be copied", "Check the file."))
    report += problems
    return files


def _task(path: Path) -> str:
    """A trace does not name its task, so its file does, or the folder of a plain `trajectory.json`."""
    if path.stem.lower() != "trajectory":
        return path.stem.removesuffix(".trajectory").strip() or "trace"
    return next((p.name for p in path.resolve().parents if p.name not in ("agent", "")), "trace")


def _usage(segments: list[atif.Trace], steps: list[dict[str, Any]]) -> dict[str, Any]:
    """A continuation's totals include what came before. Without totals, the steps are added up."""
    totals = atif.objects([segments[-1].get("final_metrics")])
    metrics = atif.objects([step.get("metrics") for step in steps if not step.get("is_copied_context")])
    usage = {}
    for ours, name in atif.METRICS.items():
        total = totals[0].get(f"total_{name}") if totals else None
        parts = [m[name] for m in metrics if isinstance(m.get(name), int | float) and 0 <= m[name] < 10**15]
        usage[ours] = sum(parts) if total is None and parts else total
    known = {name: value for name, value in usage.items() if value}
    return known | ({"cached_tokens": usage["cached_tokens"]} if "input_tokens" in known else {})


def _settings(trace: atif.Trace, steps: list[dict[str, Any]], path: Path) -> dict[str, Any]:
    agent = next(iter(atif.objects([trace.get("agent")])), {})

    def stated(key: str, places: list[dict[str, Any]]) -> str | None:
        values = (place.get(key) for place in places)
        texts = (str(value) for value in values if isinstance(value, str | int | float))
        return next((text[:200] for text in texts if text.strip()), None)

    config = {
        "name": stated("name", [agent]) or "unknown",
        "model_name": stated("model_name", [agent, *steps]),
        "kwargs": {"reasoning_effort": stated("reasoning_effort", steps)},
    }
    settings = settings_as_in_harbor({"agent": config}, path).settings
    del settings["sandbox"]  # That is Harbor's default, of which a trace says nothing.
    version = stated("version", [agent])
    return settings | ({"agent_version": public(version)} if version not in (None, "unknown") else {})
