"""Follows one episode's calls in order, through its variables, folders and the scripts that it wrote."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from generator.traces.calls import Call
from generator.traces.deeds import python
from generator.traces.deeds.kinds import Change, Command, Deed
from generator.traces.deeds.syntax import Line, lines_of

MAX_DEPTH = 4
MOST_SCRIPTS = 200
"""An episode is followed into this many scripts, so that scripts which run each other come to an end."""
_LONGEST_VALUE = 500

_WRAPPER = re.compile(
    r"sudo|env|time|timeout|nohup|command|exec|export|if|do|then|else|[{!]|-\w+|[\d.]+[smh]?"
)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_PYTHON = re.compile(r"i?python[\d.]*")
_RUNS_PYTHON = re.compile("(?i)python|jupyter|code_exec")
_SHELLS = ("bash", "sh", "zsh", "dash", "source", ".")
_COPIERS = ("cp", "mv", "ln", "install", "rsync")
_PRINTERS = ("cat", "head", "tail", "sort", "cut", "tr", "zcat", "base64", "jq", "awk", "sed")
"""These print a file or a part of it, and compute nothing from it."""
_OUTPUT_FLAGS = frozenset(("-o", "--out", "--output"))
_PATCHED = re.compile(r"^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b/)?)(\S+)", re.M)


class Shell:
    def __init__(self) -> None:
        self._folder = ""
        self._ends_in_cd = False
        self._variables: dict[str, str] = {}
        self._scripts: dict[str, str] = {}
        self._followed = 0

    def follow(self, call: Call) -> list[Deed]:
        """Some agents get a new shell for each call, so a folder lasts only if entering it ended a call."""
        before, self._ends_in_cd = self._folder, False
        deeds = list(self._deeds(call))
        if self._folder != before and not self._ends_in_cd:
            self._folder = ""
        return deeds

    def _deeds(self, call: Call) -> Iterator[Deed]:
        if call.kind == "write":
            is_edit = bool(re.search("(?i)edit|replace", call.name)) and "create" not in call.arguments.split(
                "\n"
            )
            changes = _patched(call.content) or [
                Change(p, call.content, existed=is_edit) for p in call.written
            ]
            yield from map(self._placed, changes)
        elif call.command and _RUNS_PYTHON.search(call.name):
            yield from self._python(re.sub(r"(?m)^[!%].*", "", call.command), 0)
            yield from self._script("\n".join(re.findall(r"(?m)^[!%](.*)", call.command)), 0)
        elif call.command:
            yield from self._script(call.command, 0)

    def _script(self, script: str, depth: int) -> Iterator[Deed]:
        printed = Change("")
        for line in lines_of(script) if depth <= MAX_DEPTH else ():
            words = self._without_prefix([self._expanded(word) for word in line.words])
            if words[:1] == ["for"] and words[3:]:
                self._variables[words[1]] = words[3][:_LONGEST_VALUE]
            program, *given = _run_by_find(words) or words or [""]
            command = Command(program.rpartition("/")[2], given)
            operands = [word for word in given if not word.startswith(("-", "+")) and not word.isdigit()]
            fed = printed if line.is_piped else Change("", line.input_text, self._expanded(line.input_file))
            printed = _printed(command, operands, fed)
            self._ends_in_cd = program in ("cd", "pushd")
            if self._ends_in_cd:
                self._folder = self._path(given[0])[:_LONGEST_VALUE] if given and given[0] != "-" else ""
            elif program:
                yield command
            yield from map(self._placed, _changes(command, operands, line, fed, printed))
            yield from self._inner(program, given, fed.content, depth + 1)

    def _inner(self, program: str, words: list[str], fed: str, depth: int) -> Iterator[Deed]:
        """Yields the deeds of the code that a command is given, or of a script that the agent wrote."""
        name = program.rpartition("/")[2]
        is_python = bool(_PYTHON.fullmatch(name))
        if is_python or name in _SHELLS:
            inline = [code for flag, code in pairwise(words) if flag in ("-c", "-lc", "-ec")]
            files = [word for word in words if not word.startswith("-")]
            code = inline[0] if inline else self._written(files[0]) if files and not fed else fed
        else:
            code, is_python = self._written(program) if "/" in program else "", name.endswith(".py")
        if code:
            folder = self._folder
            yield from (self._python if is_python else self._script)(code, depth)
            self._folder = folder

    def _written(self, path: str) -> str:
        code = self._scripts.pop(posixpath.basename(path), "")
        self._followed += bool(code)
        return code if self._followed <= MOST_SCRIPTS else ""

    def _python(self, code: str, depth: int) -> Iterator[Deed]:
        for deed in python.deeds_in(code):
            yield from self._script(deed, depth + 1) if isinstance(deed, str) else [self._placed(deed)]

    def _without_prefix(self, words: list[str]) -> list[str]:
        """Notes the variables that are set before the program, and skips the commands that only start it."""
        for position, word in enumerate(words):
            name, equals, value = word.partition("=")
            if equals and name.isidentifier():
                self._variables[name] = value[:_LONGEST_VALUE]
            elif not _WRAPPER.fullmatch(word):
                return (
                    words[position + 2 :]
                    if words[position : position + 2] == ["uv", "run"]
                    else words[position:]
                )
        return []

    def _expanded(self, word: str) -> str:
        if "$" not in word:
            return word
        return _VARIABLE.sub(
            lambda found: self._variables.get(found[1] or found[2], found[0]), word, count=20
        )

    def _path(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._folder, self._expanded(path)))

    def _placed(self, change: Change) -> Change:
        if change.content:
            self._scripts[posixpath.basename(change.target)] = change.content
        source = change.source and self._path(change.source)
        return change._replace(target=self._path(change.target), source=source)


def _run_by_find(words: list[str]) -> list[str]:
    """Returns the command after `-exec`, with the name that is sought in place of `{}`."""
    if words[:1] != ["find"] or "-exec" not in words:
        return []
    names = [name for flag, name in pairwise(words) if flag in ("-name", "-iname")]
    sought = names[0].replace("*", "") if names else words[1]
    return [
        sought if word == "{}" else word for word in words[words.index("-exec") + 1 :] if word not in ";+"
    ]


def _printed(command: Command, operands: list[str], fed: Change) -> Change:
    """Returns what a command prints, as a change without a target."""
    if command.program in ("echo", "printf"):
        text = " ".join(word for word in command.words if word not in ("-e", "-n")).replace("\\n", "\n")
        inner = re.fullmatch(r"(?:%s\s*)?\$\((?:cat |< ?)(\S+)\)", text)
        return Change("", source=inner[1]) if inner else Change("", text)
    if command.program in _PRINTERS:
        files = operands[{"jq": 1, "awk": 1, "sed": 1, "tr": 2}.get(command.program, 0) :]
        return Change("", source=files[-1]) if files else fed
    return fed if command.program == "tee" else Change("")


def _changes(
    command: Command, operands: list[str], line: Line, fed: Change, printed: Change
) -> Iterator[Change]:
    program, words = command
    for target in (*line.outputs, *(operands if program == "tee" else ())):
        if target and not target.startswith("/dev/"):
            yield printed._replace(target=target)
    if program in _COPIERS and operands[1:]:
        *sources, target = [*operands[1:], operands[0]] if "-t" in words else operands
        is_folder = target.endswith(("/", ".")) or len(sources) > 1 or "-t" in words
        for source in sources:
            yield Change(
                posixpath.join(target, posixpath.basename(source)) if is_folder else target, source=source
            )
    elif program in ("sed", "perl") and any(re.match(r"-[a-zA-Z]{0,3}i|--in-place", word) for word in words):
        yield from (Change(path, operands[0], existed=True) for path in operands[1:])
    elif program in ("rm", "truncate"):
        yield from (Change(path, existed=True) for path in operands)
    elif program == "dd":
        named = {name: value for name, _, value in (word.partition("=") for word in words)}
        yield from [Change(named["of"], source=named.get("if", ""))] if "of" in named else ()
    elif program == "patch" and operands:
        yield Change(operands[0], fed.content, existed=True)
    elif program in ("patch", "apply_patch") or (program == "git" and "apply" in words):
        yield from _patched(fed.content or "\n".join(words))
    elif not _OUTPUT_FLAGS.isdisjoint(words):
        yield from (Change(path) for flag, path in pairwise(words) if flag in _OUTPUT_FLAGS)


def _patched(patch: str) -> list[Change]:
    """Returns each file of a patch with the lines that are added to it."""
    _, *parts = _PATCHED.split(patch)
    return [
        Change(path, "\n".join(re.findall(r"(?m)^\+(.*)", body)), existed=action != "Add")
        for action, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]
