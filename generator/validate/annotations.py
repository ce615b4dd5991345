"""The line that a problem is on, and the problem as an annotation for GitHub Actions."""

import re
from pathlib import Path

import yaml

from runner.base.files import MB, file_inside
from runner.base.model import plain_key
from runner.base.problems import InputError, Problem, printable
from runner.base.yaml_files import read_nodes

MAX_LOCATED_BYTES = 1 * MB
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


class Lines:
    """YAML's parser knows each value's line, and reads JSON too."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._latest: tuple[str, yaml.Node | None] = ("", None)

    def of(self, problem: Problem) -> int | None:
        if stated := re.match(r"line (\d+)", problem.place):
            return int(stated[1])
        if not problem.place:
            return None
        if self._latest[0] != problem.file:
            self._latest = problem.file, self._parse(problem.file)
        node, rest, line = self._latest[1], problem.place, None
        while rest and node and (step := _descend(node, rest)):
            marked, node, rest = step
            line = marked.start_mark.line + 1
        return line

    def _parse(self, file: str) -> yaml.Node | None:
        path = file_inside(self._root, file)
        try:
            return (
                next(iter(read_nodes(path)), None)
                if path and path.stat().st_size <= MAX_LOCATED_BYTES
                else None
            )
        except InputError:
            return None


def _descend(node: yaml.Node, place: str) -> tuple[yaml.Node, yaml.Node, str] | None:
    """The node whose line stands for the first part of `place`, its value, and the rest of `place`."""
    if isinstance(node, yaml.SequenceNode) and (index := re.match(r"\[(\d+)\]\.?", place)):
        item = node.value[int(index[1])] if int(index[1]) < len(node.value) else None
        return (item, item, place[index.end() :]) if item else None
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        for name in (key.value, plain_key(key.value)) if isinstance(key.value, str) else ():
            if name and (place == name or place.startswith((f"{name}.", f"{name}["))):
                return key, value, place[len(name) :].removeprefix(".")
    return None


def annotation(problem: Problem, line: int | None, prefix: str) -> str:
    """`prefix` is the site's path in its repository, from where GitHub names files."""
    file = (prefix + problem.file).translate(str.maketrans(_IN_PROPERTY))
    for _ in range(prefix.count("/")):
        file = re.sub(r"[^/]+/\.\./", "", file, count=1)
    properties = f"file={printable(file)}" + (f",line={line}" if line else "")
    message = str(problem).removeprefix(f"{problem.severity}: ").translate(str.maketrans(_IN_MESSAGE))
    return f"::{problem.severity} {properties}::{message}"
