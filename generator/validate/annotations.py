"""Finds the line that a problem is on, and writes the problem as an annotation for GitHub Actions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import yaml

from runner.base.files import MB, file_inside
from runner.base.model import plain_key
from runner.base.problems import InputError, Problem, printable
from runner.base.yaml_files import read_nodes

MAX_LOCATED_BYTES = 1 * MB
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def with_lines(root: Path, problems: list[Problem]) -> Iterator[tuple[Problem, int | None]]:
    """Yields each problem with the number of its line, where that can be told."""
    for file, of_file in groupby(problems, lambda problem: problem.file):
        own = list(of_file)
        document = _parse(root, file) if any(problem.place for problem in own) else None
        yield from ((problem, _line(document, problem.place)) for problem in own)


def _parse(root: Path, file: str) -> yaml.Node | None:
    """YAML's parser knows the line of each value, and reads JSON too."""
    path = file_inside(root, file)
    if path and path.stat().st_size <= MAX_LOCATED_BYTES:
        with suppress(InputError):
            return next(iter(read_nodes(path)), None)
    return None


def _line(node: yaml.Node | None, place: str) -> int | None:
    if stated := re.match(r"line (\d+)", place):
        return int(stated[1])
    line = None
    while place and node and (step := _descend(node, place)):
        marked, node, place = step
        line = marked.start_mark.line + 1
    return line


def _descend(node: yaml.Node, place: str) -> tuple[yaml.Node, yaml.Node, str] | None:
    """Returns the node whose line stands for the first part of `place`, its value, and the other parts."""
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
