"""Finds what is private in a file, and says where it is but never what it is."""

import re
from collections.abc import Iterator
from typing import Any

from runner.records.privacy import KEY, is_secret_name, private_part
from runner.records.problems import Problem, warning

MOST_A_FILE = 10
_BY_TASK = ("task_digests", "reference_digests")  # A task may be called "find-secret".
_LIKE_A_KEY = re.compile(r"(\w+ )?(?=.*\d)[\w.~+/=-]{16,}")


def in_json(file: str, value: Any) -> list[Problem]:
    """Text is searched as it is decoded, since an escape could hide a key or feign one."""
    return _problems(file, _walk(value, ""))


def in_bytes(file: str, data: bytes) -> list[Problem]:
    text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8", errors="replace")
    if not (kind := private_part(text)):
        return []
    lines = enumerate(text.split("\n", 100_000), 1)
    found = [(f"line {number}", own) for number, line in lines if (own := private_part(line))]
    return _problems(file, iter(found or [("", kind)]))


def in_name(file: str) -> list[Problem]:
    return _problems(file, iter([("name", KEY)] if private_part(file) == KEY else []))


def _walk(value: Any, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        if kind := private_part(value):
            yield place, kind
    elif isinstance(value, list):
        for position, item in enumerate(value):
            if isinstance(item, str | list | dict):
                yield from _walk(item, f"{place}[{position}]")
    elif isinstance(value, dict):
        for name, item in value.items():
            inside = f"{place}.{name[:80]}".lstrip(".")
            if len(name) > 16 and (kind := private_part(name)):
                yield place, kind
            elif place not in _BY_TASK and _is_named_key(name, item):
                yield inside, KEY
            else:
                yield from _walk(item, inside)


def _is_named_key(name: str, value: Any) -> bool:
    return isinstance(value, str) and bool(_LIKE_A_KEY.fullmatch(value[:200])) and is_secret_name(name)


def _problems(file: str, found: Iterator[tuple[str, str]]) -> list[Problem]:
    """Each key is an error. Paths and hosts tend to be all over a trace, so they get one warning a kind."""
    keys: list[Problem] = []
    others: dict[str, Problem] = {}
    for place, kind in found:
        if kind != KEY:
            remedy = "Remove it. The built site hides it, but the repository shows it."
            others.setdefault(kind, warning(file, f"holds {kind}", remedy, place))
            continue
        remedy = "Remove it, from git's history too, and revoke the key if it was shared."
        keys.append(Problem(file, f"holds {KEY}", remedy, place))
        if len(keys) == MOST_A_FILE:
            break
    return [*keys, *others.values()]
