"""Brings tool calls into one form, whatever an agent named its tools and however it was told of a failure."""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from generator.traces.commands import files_of
from runner.records.atif import objects

Kind = Literal["shell", "read", "write", "search", "web", "delegate", "finish", "other"]

_KINDS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("finish", re.compile(r"^(finish|submit|mark_task_complete|attempt_completion|final_answer)$")),
    ("other", re.compile(r"todo|plan|^task.")),
    ("web", re.compile(r"web|fetch|brows|url")),
    ("write", re.compile(r"write|edit|patch|replace|create_file")),
    ("shell", re.compile(r"bash|shell|exec|terminal|command|^run|python|calculate")),
    ("read", re.compile(r"read|view|^open|^cat$")),
    ("search", re.compile(r"grep|glob|search|find|^ls$|^list")),
    ("delegate", re.compile(r"agent|^task$|delegate")),
)
_COMMANDS = ("command", "cmd", "keystrokes", "script", "code", "input")
_PATHS = ("file_path", "path", "filePath", "absolute_path", "filename", "notebook_path")
_CONTENTS = ("content", "file_text", "new_string", "new_str", "new_source", "edits", "patch", "input")
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update) File: (.+)", re.M)
_EXIT_CODE = re.compile(
    r"\[exit code (-?\d+)\]\s*$|\AExit code:? (-?\d+)|finished with exit code (-?\d+)|<returncode>(-?\d+)"
    r'|^Process exited with code (-?\d+)|"(?:returncode|exit_code)": ?(-?\d+)|^\[exit_code\] (-?\d+)',
    re.M,
)
_BEFORE_A_CODE = ("xit code", "returncode", "with code", "exit_code")
_REFUSED = re.compile(r"Error\b|ERROR\b|<tool_use_error>")
_STOPPED = re.compile(r"\[stopped after [\d.]+ seconds\]\Z")
_ON_SCREEN = (": command not found", ": No such file or directory", "\nTraceback (most recent call")
_END_LENGTH = 2_000
_FUNCTION = re.compile(r"<function=(\w{1,100})>")
_PARAMETER = re.compile(r"(\w{1,100})>(.*)</parameter>", re.S)

as_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass
class Call:
    name: str
    kind: Kind
    arguments: str
    """This holds the values of all the arguments, one to a line."""
    command: str = ""
    read: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    content: str = ""
    """This is what the call wrote to files, or the whole command if a command wrote them."""
    output: str = ""
    failed: bool = False


def text_of(content: Any) -> str:
    """Returns the text of a message or a result, which may be a list of parts."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(text_of(part.get("text") if isinstance(part, dict) else part) for part in content)
    return "" if content is None else json.dumps(content)


def extra_of(holder: dict[str, Any]) -> dict[str, Any]:
    return extra if isinstance(extra := holder.get("extra"), dict) else {}


def results_of(step: dict[str, Any]) -> list[dict[str, Any]]:
    observation = step.get("observation")
    return objects(observation.get("results") if isinstance(observation, dict) else None)


def calls_of(step: dict[str, Any], message: str) -> list[Call]:
    listed = objects(step.get("tool_calls"))
    named = [(text_of(call.get("function_name")), call.get("arguments")) for call in listed]
    calls = [call_of(name, arguments) for name, arguments in named or _written_calls(message)]
    ids = [call.get("tool_call_id") for call in listed]
    for result in results_of(step):
        # A terminal's screen answers all the calls of a step at once. It goes to the last that ran anything.
        own, ran = result.get("source_call_id"), [call for call in calls if call.kind != "finish"]
        if call := calls[ids.index(own)] if own is not None and own in ids else ran[-1] if ran else None:
            extra = extra_of(result)
            is_error = extra.get("is_error", extra.get("tool_result_is_error"))
            add_output(call, text_of(result.get("content")), is_error)
    return calls


def add_output(call: Call, output: str, is_error: object = None) -> None:
    """The harness's word counts first, then an exit code, and only then the looks of the output."""
    call.output += output
    ends = output if len(output) <= 2 * _END_LENGTH else f"{output[:_END_LENGTH]}\n{output[-_END_LENGTH:]}"
    if isinstance(is_error, bool):
        call.failed |= is_error
    elif call.kind == "shell" and (codes := _exit_codes(ends)):
        call.failed |= int("".join(codes[-1])[:9]) != 0
    else:
        call.failed |= _looks_failed(ends, call.kind)


def _exit_codes(output: str) -> list[tuple[str, ...]]:
    """The pattern is slow, and most output has none of its words."""
    has_words = "code" in output and any(words in output for words in _BEFORE_A_CODE)
    return _EXIT_CODE.findall(output) if has_words else []


def _looks_failed(output: str, kind: Kind) -> bool:
    if _REFUSED.match(output) or (output.endswith("]") and _STOPPED.search(output)):
        return True
    lines = f"\n{output}"
    return "\n[error] tool" in lines or (kind == "shell" and any(sign in lines for sign in _ON_SCREEN))


@lru_cache(256)
def _kind_of(name: str) -> Kind:
    return next((kind for kind, pattern in _KINDS if pattern.search(name.lower())), "other")


def call_of(name: str, arguments: Any) -> Call:
    given = arguments if isinstance(arguments, dict) else _parsed(arguments)
    kind = _kind_of(name)
    if kind == "write" and given.get("command") == "view":
        kind = "read"
    call = Call(name, kind, "\n".join(map(_argument, given.values())))
    paths = [given[key] for key in _PATHS if isinstance(given.get(key), str)]
    if kind == "shell":
        call.command = next((_argument(given[key]) for key in _COMMANDS if key in given), "").strip()
        call.read, call.written = files_of(call.command)
        call.content = call.command if call.written else ""
    elif kind == "write":
        call.content = "\n".join(_argument(given[key]) for key in _CONTENTS if key in given)
        call.written = paths or _PATCHED.findall(call.content)
    elif kind == "read":
        call.read = paths
    return call


def _argument(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return str(value[2]) if len(value) == 3 and value[1] in ("-c", "-lc") else " ".join(value)
    return as_json(value)


def _parsed(text: Any) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (TypeError, ValueError, RecursionError):
        value = None
    return value if isinstance(value, dict) else {} if text is None else {"input": text}


def _written_calls(message: str) -> list[tuple[str, Any]]:
    """Returns the calls that stand only in a message's text, as Terminus's JSON or OpenHands's tags."""
    if message.startswith("{"):
        return [("bash_command", command) for command in objects(_parsed(message).get("commands"))]
    _, *parts = _FUNCTION.split(message)
    calls = []
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        found = (_PARAMETER.match(part) for part in body.split("<parameter=")[1:])
        calls.append((name, {match[1]: match[2] for match in found if match}))
    return calls
