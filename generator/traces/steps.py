"""Lists an episode's steps in reading order, through its stages, continuations and subagents.

A step's id is the one that `static/js/trace/items.js` gives it, so that a link can open it.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from generator.traces.calls import Call, add_output, call_of, calls_of, extra_of, results_of, text_of
from runner.base.files import file_inside
from runner.base.problems import InputError
from runner.privacy.redaction import Redactor
from runner.records import atif
from runner.records.atif import Trace, objects
from runner.records.schema import Episode

MAX_DEPTH = 40
_BLOCK = re.compile(r"```(?:bash|sh|mswea_bash_command)\n((?:[^`]|`(?!``))*+)")
# Harnesses say these things in the user's place.
_NOT_HUMAN = re.compile(
    r"\s*(<[a-z_-]+>|Previous response had parsing errors|You are picking up work|Here are the answers the"
    r"|This session is being continued|Base directory for this skill|New Terminal Output"
    r"|Current terminal state|Please continue working on the task"
    r"|Tool call error|Format error|Please always provide EXACTLY ONE)"
)

_RawSteps = Iterator[tuple[str, dict[str, Any], bool]]
"""Each item is a step's id, the step as it was written, and whether it is the main agent's."""


@dataclass
class Step:
    id: str
    source: str
    """This is `agent`, `user` or `system`."""
    message: str
    reasoning: str
    calls: list[Call]
    is_main: bool
    """This is false for a subagent's step."""
    raw: dict[str, Any]
    is_intervention: bool = False


def read_steps(folder: Path, episode: Episode) -> list[Step]:
    """Leaves out examples, copied context, and any trace that cannot be read, of which a build warns."""
    reader, steps = _Reader(folder), []
    for prefix, name in (("", episode.trace), *((f"{s.name}:", s.trace) for s in episode.stages or ())):
        if name and (trace := reader.load(name)):
            steps += _as_steps(reader.walk(trace, name, prefix, 0))
    return steps


def shown_steps(folder: Path, name: str, prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the id and the redacted fields of each step that the viewer shows of one stage's trace."""
    reader = _Reader(folder, Redactor().json)
    for step_id, raw, _ in reader.walk(trace, name, prefix, 0) if (trace := reader.load(name)) else ():
        if raw.get("is_copied_context") is not True:
            yield step_id, raw


def _as_steps(found: _RawSteps) -> list[Step]:
    steps: list[Step] = []
    last: Step | None = None  # This is the main agent's latest step, until something answers it.
    has_begun = False
    for step_id, raw, is_main in found:
        extra, message = extra_of(raw), text_of(raw.get("message"))
        if raw.get("is_copied_context") is True or extra.get("example") is True:
            continue
        source = raw["source"] if raw.get("source") in ("user", "agent") else "system"
        calls = calls_of(raw, message) if source == "agent" else []
        step = Step(step_id, source, message, text_of(raw.get("reasoning_content")), calls, is_main, raw)
        if is_main and source == "agent":
            last, has_begun = step, True
        elif is_main and source == "user" and has_begun:
            if isinstance(extra.get("intervention"), bool):
                step.is_intervention = extra["intervention"]
            elif last and (call := _unanswered(last)):
                add_output(call, message)
            else:
                step.is_intervention = bool(message.strip()) and not _NOT_HUMAN.match(message)
            last = None
        steps.append(step)
    return steps


def _unanswered(step: Step) -> Call | None:
    """An agent without tool calls writes a block, and gets its output in the user's place."""
    if step.raw.get("observation"):
        return None
    if not step.calls and (block := _BLOCK.search(step.message)):
        step.calls.append(call_of("bash", {"command": block[1]}))
    return step.calls[-1] if step.calls and step.calls[-1].kind == "shell" else None


class _Reader:
    def __init__(self, folder: Path, clean: Callable[[Trace], Trace] = lambda trace: trace) -> None:
        self._folder, self._clean = folder, clean
        self._opened: set[Path] = set()
        self._embedded: set[int] = set()
        self._uses: Counter[str] = Counter()

    def load(self, name: str) -> Trace | None:
        """Reads each file only once, since references can run in a circle."""
        if (path := file_inside(self._folder, name)) and path not in self._opened:
            self._opened.add(path)
            with suppress(InputError):
                return self._clean(atif.read_trace(path))
        return None

    def _follow(self, file: str, reference: Any) -> tuple[Trace, str] | None:
        if isinstance(reference, str):
            for written in (reference, posixpath.basename(reference.replace("\\", "/"))):
                if trace := self.load(name := atif.resolve(file, written)):
                    return trace, name
        return None

    def walk(self, trace: Trace, file: str, prefix: str, depth: int) -> _RawSteps:
        if depth > MAX_DEPTH:
            return
        yield from self._segment(trace, file, prefix, depth)
        number = 0
        while following := self._follow(file, trace.get("continued_trajectory_ref")):
            (trace, file), number = following, number + 1
            yield from self._segment(trace, file, f"{prefix}c{number}.", depth)

    def _segment(self, trace: Trace, file: str, prefix: str, depth: int) -> _RawSteps:
        embedded = objects(trace.get("subagent_trajectories"))
        for position, step in enumerate(trace["steps"] if isinstance(trace.get("steps"), list) else (), 1):
            step = step if isinstance(step, dict) else {"message": step}
            name = f"{prefix}{step['step_id'] if type(step.get('step_id')) is int else position}"
            self._uses[name] += 1
            name += f"_{self._uses[name]}" if self._uses[name] > 1 else ""
            yield name, step, depth == 0 and extra_of(step).get("is_sidechain") is not True
            results = [] if step.get("is_copied_context") is True else results_of(step)
            references = [own for result in results for own in objects(result.get("subagent_trajectory_ref"))]
            for number, reference in enumerate(references, 1):
                if other := self._subagent(reference, embedded, file):
                    yield from self.walk(*other, f"{name}.s{number}.", depth + 1)
        for number, inside in enumerate(embedded, 1):
            if id(inside) not in self._embedded:
                yield from self.walk(inside, file, f"{prefix}s{number}.", depth + 1)

    def _subagent(
        self, reference: dict[str, Any], embedded: list[Trace], file: str
    ) -> tuple[Trace, str] | None:
        path = reference.get("trajectory_path")
        key = "trajectory_id" if path or reference.get("trajectory_id") else "session_id"
        for inside in embedded:
            if reference.get(key) and inside.get(key) == reference[key] and id(inside) not in self._embedded:
                self._embedded.add(id(inside))
                return inside, file
        return self._follow(file, path)
