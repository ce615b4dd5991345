"""An ATIF file with no job around it: one unscored episode, in a run of its own."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from runner.base.files import file_inside
from runner.base.problems import InputError, Problem, refuse, warning
from runner.importers.base import HEAD_BYTES, Converted, Dataset, Folder, Options
from runner.importers.harbor.files import AgentInfo
from runner.importers.harbor.settings import public, settings_of
from runner.importers.traces import TraceCopier
from runner.privacy.redaction import Redactor
from runner.records import atif
from runner.records.ids import digest, run_id, safe_name
from runner.records.schema import SCHEMA_VERSION, Episode, Run

BENCHMARK = "traces"
MOST_SEGMENTS = 1000
_SIGN = re.compile(r'"schema_version"\s*:\s*"ATIF')
_CONTINUED = "continued_trajectory_ref"
_METRICS = {
    "input_tokens": "prompt_tokens",
    "cached_tokens": "cached_tokens",
    "output_tokens": "completion_tokens",
    "cost_usd": "cost_usd",
}


def find(folder: Folder) -> Iterator[Path]:
    """A file that another refers to is a continuation or a subagent, and comes along with that one."""
    paths = []
    for name in folder.ending_in(".json"):
        size = atif.MAX_TRACE_BYTES if folder.is_one_file or "traj" in name.lower() else HEAD_BYTES
        if _SIGN.search(folder.head(name, size)):
            paths.append(folder.take(name))
    parts = set()
    for path in paths:
        with suppress(InputError):  # Reported when it is converted.
            for holder, key in atif.references(atif.read_trace(path)):
                if (part := _beside(path, holder[key])) and part.name != path.name:
                    parts.add(part)
    below = {part.relative_to(folder.path.resolve()).parts[0] for part in parts if part.suffix == ".json"}
    folder.folders = [name for name in folder.folders if name not in below]
    yield from [path for path in paths if path.resolve() not in parts] or paths[:1]


def _beside(path: Path, reference: str) -> Path | None:
    """Also where the files of one episode were given a common prefix, as `task.trajectory.json`."""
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
    files = _copy(segments, f"traces/{safe_name(task)}", report)
    episode = {
        "task": task,
        "score": None,
        "trace": next(iter(files)),
        "source_id": redactor.text(str(first.get("session_id") or ""))[:200].strip() or None,
    }
    try:
        parsed = Episode.parse(episode | _usage(list(segments.values()), steps), job)
    except InputError as error:
        remedy = "The episode was imported without its tokens and cost."
        report += (warning(p.file, p.cause, remedy, p.place) for p in error.problems)
        parsed = Episode.parse(episode, job)
    settings = _settings(first, steps, job)
    record = {
        "schema_version": SCHEMA_VERSION,
        "benchmark": options.benchmark or BENCHMARK,
        # From what a trace that is still being written already has.
        "id": run_id(digest([task, first.get("session_id"), steps[0]], 32), settings, 1),
        "settings": settings,
        "source": {"format": "atif", "path": redactor.text(source)},
        "tasks": [task],
        "episodes": [parsed],
    }
    run = Run.parse(record, job)
    with suppress(InputError):
        run = Run.parse(record | {"started_at": steps[0].get("timestamp")}, job)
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
            break  # Reported when it is copied.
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
            files[last] = json.dumps(trace, ensure_ascii=False).encode() + b"\n"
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
    for ours, name in _METRICS.items():
        total = totals[0].get(f"total_{name}") if totals else None
        parts = [m[name] for m in metrics if isinstance(m.get(name), int | float) and 0 <= m[name] < 10**15]
        usage[ours] = sum(parts) if total is None and parts else total
    known = {name: value for name, value in usage.items() if value}
    return known | ({"cached_tokens": usage["cached_tokens"]} if "input_tokens" in known else {})


def _settings(trace: atif.Trace, steps: list[dict[str, Any]], path: Path) -> dict[str, Any]:
    agent = next(iter(atif.objects([trace.get("agent")])), {})

    def stated(key: str, places: list[dict[str, Any]]) -> str | None:
        values = (place.get(key) for place in places)
        return next(
            (str(v)[:200] for v in values if isinstance(v, str | int | float) and str(v).strip()), None
        )

    config = {
        "name": stated("name", [agent]) or "unknown",
        "model_name": stated("model_name", [agent, *steps]),
        "kwargs": {"reasoning_effort": stated("reasoning_effort", steps)},
    }
    try:
        settings = settings_of({"agent": config}, AgentInfo()).settings
    except ValueError as error:
        raise refuse(path, *error.args[:2]) from None
    del settings["sandbox"]  # Harbor's default, of which a trace says nothing.
    version = stated("version", [agent])
    return settings | ({"agent_version": public(version)} if version not in (None, "unknown") else {})
