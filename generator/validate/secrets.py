"""Finds what is private in a file, and says where it is but never what it is."""

from collections.abc import Iterable, Iterator
from typing import Any

from runner.base.problems import Problem, warning
from runner.privacy.leaks import search
from runner.privacy.leaks.base import KEY, OWN
from runner.privacy.redaction import FILE_NAMES, NAMES, private_part
from runner.records.atif import MEDIA_SUFFIXES
from runner.records.store import RUN_FILE

MOST_A_FILE = 10
_PUBLISHED_AS_WRITTEN = NAMES | FILE_NAMES | {"settings", "conditions", "id", "benchmark", "url"}
_IN_A_NAME = "a site pattern in a name or setting"
_REMEDIES = {
    KEY: "Remove it, from git's history too, and revoke the key if it was shared.",
    _IN_A_NAME: "Rename it. Names and settings are published as they are.",
}


def in_json(file: str, value: Any) -> list[Problem]:
    """Text is searched as it is decoded, since an escape could hide a key or feign one."""
    return _problems(file, _walk(value, "", "", file.endswith(f"/{RUN_FILE}")))


def in_bytes(file: str, data: bytes) -> list[Problem]:
    text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8", errors="replace")
    is_media = file.lower().endswith(MEDIA_SUFFIXES)
    return _problems(file, (own for own in _by_line(text) if own[1] == KEY or not is_media))


def in_name(file: str) -> list[Problem]:
    return _problems(file, [("name", KEY)] if private_part(file) == KEY else [])


def _by_line(text: str) -> Iterator[tuple[str, str]]:
    line, reached = 1, 0
    for start, _, kind in sorted(search.find(text)):
        line, reached = line + text.count("\n", reached, start), start
        yield f"line {line}", kind


def _walk(value: Any, place: str, name: str, is_record: bool) -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict | list):
        if kind := search.kind_of_item(name, value):
            yield place, kind
        elif isinstance(value, str):
            yield from ((place, leak.kind) for leak in search.find(value))
        return
    for key, own, item in search.named_items(value, name):
        inside = f"{place}[{key}]" if isinstance(key, int) else f"{place}.{key[:80]}".lstrip(".")
        if isinstance(key, str) and (found := search.find(key)):
            yield from ((place, leak.kind) for leak in found)
            inside = place
        if is_record and key in _PUBLISHED_AS_WRITTEN:
            yield from _in_names(item, inside)
        else:
            yield from _walk(item, inside, own, is_record)


def _in_names(value: Any, place: str) -> Iterator[tuple[str, str]]:
    """A task may be called `find-secret` or `ping 10.0.0.1`. Opening the site checks the settings."""
    if isinstance(value, dict) and place.endswith("_digests"):
        value = " ".join(value)
    for inside, kind in _walk(value, place, "", False):
        if kind in (KEY, OWN):
            yield inside, KEY if kind == KEY else _IN_A_NAME


def _problems(file: str, found: Iterable[tuple[str, str]]) -> list[Problem]:
    """Each key is an error. Paths and hosts tend to be all over a trace, so each kind gets one warning."""
    keys: dict[str, Problem] = {}
    others: dict[str, Problem] = {}
    for place, kind in found:
        remedy = _REMEDIES.get(kind, "Remove it. The built site hides it, but the repository shows it.")
        if kind != KEY:
            others.setdefault(kind, warning(file, f"holds {kind}", remedy, place, code="private"))
            continue
        keys[place] = Problem(file, f"holds {KEY}", remedy, place, code="private")
        if len(keys) == MOST_A_FILE:
            break
    return [*keys.values(), *others.values()]
