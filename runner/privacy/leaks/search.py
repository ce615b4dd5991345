"""Runs every finder over a text. Redaction and `validate` both ask here, so they agree."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate, count
from typing import Any

import re2

from runner.base.patterns import compiled
from runner.privacy.leaks import assignments, places, shapes
from runner.privacy.leaks.base import (
    KEY,
    KNOWN,
    OWN,
    REDACTED,
    SHORTEST_SECRET,
    USER,
    WORD_START,
    Leak,
    is_random,
)
from runner.privacy.leaks.names import is_placeholder, kind_of_value, secrecy
from runner.privacy.site_patterns import active_patterns

_OF_KEYS = (*shapes.FINDERS, *assignments.FINDERS)
_FINDERS = (*_OF_KEYS, *places.FINDERS)
_TERMINAL_WIDTHS = frozenset({80, 100, 120, 132, 160, 200})
_SHORT, _LONGEST_NAME = 64, 100
_MEDIA = re.compile(r"data:(?:image|audio)/[\w.+-]+;base64,[A-Za-z0-9+/=]*")
_MARK = re.compile(f"{re.escape(REDACTED)}|{re.escape(USER)}")
_PUBLIC_HOST = re.compile(
    r"(api\.|www\.|router\.)?(huggingface\.co|hf\.co|github\.com|pypi\.org|openai\.com|anthropic\.com|x\.ai"
    r"|openrouter\.ai|deepseek\.com|mistral\.ai|groq\.com|together\.(ai|xyz)|fireworks\.ai|wandb\.ai)"
    r"|generativelanguage\.googleapis\.com|registry\.npmjs\.org|files\.pythonhosted\.org|example\.com"
)


def find(text: str) -> list[Leak]:
    """Returns what is private in `text`. The findings come in no order, and may overlap."""
    if len(text) <= _SHORT:
        found = list(_in_short(text))
    elif _MEDIA.fullmatch(text):
        return []
    else:
        found = _by_rules(text) + _across_lines(text)
    return [*found, *_by_site(text)] if active_patterns() else found


def named_items(value: dict[str, Any] | list[Any], name: str = "") -> Iterator[tuple[Any, str, Any]]:
    """Gives each key or position, the name that its item goes by, and the item. `name` names `value`."""
    if isinstance(value, list):
        flags = [item if isinstance(item, str) and item.startswith("--") else name for item in value]
        return zip(count(), [name, *flags], value, strict=False)
    label = value.get("name", value.get("key")) if "value" in value else None
    names = [label if key == "value" else key for key in value] if isinstance(label, str) else value
    return zip(value, names, value.values(), strict=True)


def says_nothing(key: str) -> bool:
    """Returns whether an object's key cannot make its item a secret. A `value` goes by its object's name."""
    return key != "value" and (len(key) > _LONGEST_NAME or not secrecy(key))


def kind_of_item(name: str, item: Any) -> str | None:
    """Tells what an item of JSON is as a whole, going by its name."""
    if len(name) > _LONGEST_NAME or not secrecy(name):
        return None
    is_text = isinstance(item, str) or (isinstance(item, int) and "pass" in name)
    return kind_of_value(name, str(item)) if is_text else None


@cache
def _signs() -> tuple[Any, list[Any]]:
    together = re2.Set.SearchSet()
    for finder in _FINDERS:
        together.Add(finder.sign.encode())
    together.Compile()
    return together, [re2.compile(finder.sign.encode()) for finder in _FINDERS]


def _by_rules(text: str, finders: int = len(_FINDERS)) -> list[Leak]:
    """One pass tells which of the first `finders` have anything to look at. Most text has nothing."""
    data = text.encode("ascii", errors="replace")  # A byte for each character keeps the positions.
    together, apart = _signs()
    found = []
    for number in together.Match(data) or ():
        reached = 0
        for sign in apart[number].finditer(data) if number < finders else ():
            start, end = sign.span()
            if start >= reached:
                for leak in _FINDERS[number].inspect(text, start, end):
                    reached = leak.end
                    found.append(leak)
    return found


@lru_cache(8192)
def _in_short(text: str) -> tuple[Leak, ...]:
    """The keys of JSON, and its short values, come again and again. Remembering them halves the time."""
    return tuple(_by_rules(text))


def _across_lines(text: str) -> list[Leak]:
    """A line that fills a terminal goes on in the next, and may break anywhere in a key or in its name."""
    lines = text.split("\n")
    if len(lines) == 1 or _TERMINAL_WIDTHS.isdisjoint(map(len, lines[:-1])):
        return []
    pieces = [line if len(line) in _TERMINAL_WIDTHS else f"{line}\n" for line in lines]
    if not (keys := [leak for leak in _by_rules("".join(pieces), len(_OF_KEYS)) if leak.kind == KEY]):
        return []
    ends = accumulate(map(len, pieces))
    joints = [end for end, piece in zip(ends, pieces, strict=True) if not piece.endswith("\n")]
    return [Leak(a + bisect_right(joints, a), b + bisect_left(joints, b), KEY) for a, b, _ in keys]


def _by_site(text: str) -> Iterator[Leak]:
    """A pattern may match nothing at all, or a part of what stands for an earlier finding."""
    for pattern in active_patterns():
        for found in compiled(pattern).finditer(text.encode(errors="replace").decode()):
            start, end = found.span()
            marks = _MARK.finditer(text, max(0, start - len(REDACTED)), end + len(REDACTED))
            if start < end and not any(mark.start() <= start and end <= mark.end() for mark in marks):
                yield Leak(start, end, OWN)


class Known:
    """Finds a job's own keys and hosts. Its password may be `postgres`, and that word must stay in traces."""

    def __init__(self, values: Iterable[str]) -> None:
        self._patterns = {value: pattern for value in sorted(set(values)) if (pattern := _pattern(value))}

    def find(self, text: str) -> list[Leak]:
        if not self._patterns:
            return []
        unwrapped = text.replace("\r", "").replace("\n", "")
        return [
            Leak(*found.span(), KNOWN)
            for value, pattern in self._patterns.items()
            if value in unwrapped or ("\n" in value and value in text)
            for found in re.finditer(pattern, text)
        ]


def _pattern(value: str) -> str | None:
    if len(value) < SHORTEST_SECRET or _PUBLIC_HOST.fullmatch(value):
        return None
    exact = re.escape(value)
    if value.startswith(("/", "~")):
        return exact
    if len(value) >= 12 and is_random(value):
        return r"(?:\r?\n)?".join(map(re.escape, value))
    # A long value that the job used as a key is removed even if it reads like a placeholder.
    if is_placeholder(value) and (len(value) < 16 or "/" in value):
        return None
    if re.fullmatch(r"[A-Za-z][a-z]{,14}|[A-Z]{,15}", value) and not is_random(value):
        return rf"(?<=://){exact}(?![\w.-])"
    return rf"{WORD_START}{exact}(?![A-Za-z0-9])"
