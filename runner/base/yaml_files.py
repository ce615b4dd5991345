"""Reads YAML so that every value is text until the schema says otherwise.

YAML's own guesses would turn the version 2.10 into 2.1 and the effort `off` into false.
"""

from pathlib import Path
from typing import Any

import yaml

from runner.base.files import read_text, too_large
from runner.base.problems import refuse

MAX_DEPTH = 32
MAX_VALUES = 250_000
_NULLS = {"", "~", "null", "Null", "NULL"}
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read_nodes(path: Path, text: str | None = None) -> list[yaml.Node]:
    """Returns the documents that are not empty, with the place of each value."""
    text = read_text(path) if text is None else text
    try:
        _check_size(text, path)
        return [node for node in yaml.compose_all(text, _Loader) if node.value]
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
        remedy = "Indent with spaces, and quote a value that holds a colon or starts with a symbol."
        raise refuse(path, f"is not valid YAML ({error.problem})", remedy, place, code="syntax") from None
    except yaml.YAMLError:
        remedy = "Save it as plain UTF-8 text."
        raise refuse(path, "holds control characters", remedy, code="syntax") from None


def read_yaml(path: Path, text: str | None = None) -> Any:
    """Reads the file, or else `text`, which is the start of it."""
    documents = read_nodes(path, text)
    if len(documents) > 1:
        raise refuse(path, "holds several YAML documents", "Remove the `---` between them.", code="syntax")
    return _value(documents[0], path) if documents else {}


def _check_size(text: str, path: Path) -> None:
    """Counts values as aliases would expand them, before anything is built."""
    open_nodes: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    values = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, values))
            sizes[event.anchor] = MAX_VALUES  # An alias inside its own anchor never ends.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor] = values - start
            continue
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(open_nodes) > MAX_DEPTH:
            raise too_large(path, f"is nested more than {MAX_DEPTH} levels deep", "Flatten it.")
        if values > MAX_VALUES:
            raise too_large(path, f"holds more than {MAX_VALUES:,} values, aliases expanded", "Shorten it.")


def _value(node: yaml.Node, path: Path, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise too_large(path, f"is nested more than {MAX_DEPTH} levels deep, aliases expanded", "Flatten it.")
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value in _NULLS else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, path, depth + 1) for item in node.value]
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, item in node.value:
        place = f"line {key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise refuse(path, "has a key that is not plain text", "Quote it.", place, code="syntax")
        if key.value in own:
            raise refuse(path, f"repeats the key {key.value!r}", "Keep one of the two.", place, code="syntax")
        value = _value(item, path, depth + 1)
        if key.value == "<<" and isinstance(value, dict):
            merged |= value
        else:
            own[key.value] = value
    return merged | own


def dump_yaml(value: Any) -> str:
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump(value, Dumper=dumper, sort_keys=False, allow_unicode=True, width=200)
