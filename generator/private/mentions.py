"""Finds the names of private tasks in other text, such as a public task's trace or a post."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

import re2

from runner.records.ids import safe_name

REPLACEMENT = "private-task"
"""It means nothing in Markdown, YAML, a path or a pattern, so the text around it keeps its shape."""
_SHORTEST = 4
_HARBOR_CUTS_AT = 32


def is_telling(name: str) -> bool:
    """A name such as `17` or `a` tells nothing, and removing it everywhere would show what it is."""
    return len(name) >= _SHORTEST and any(map(str.isalpha, name))


def is_unmistakable(name: str) -> bool:
    """`fix-build` can mean only the task, even inside a longer word. `reasoning` can mean anything."""
    return is_telling(name) and len(name) >= (16 if name.isalpha() else 8)


class Mentions:
    def __init__(self, private: Iterable[str], public: Iterable[str]) -> None:
        """A public name stays whole, even where a private one is part of it."""
        kept = {form for name in public for form in _forms(name)}
        self._hidden = {form for name in private for form in _forms(name) if is_telling(form)} - kept
        self._hidden_pattern = _pattern(self._hidden)
        longer = {form for form in kept if self._hidden and self._hidden_pattern.search(_bytes(form))}
        self._pattern, self._kept = _pattern(self._hidden | longer), longer
        self.digest = hashlib.sha256(ascii((sorted(self._hidden), sorted(longer))).encode()).digest()

    def are_in(self, data: bytes) -> bool:
        """This is a quick test, which may also say yes to what `text` then leaves alone."""
        return bool(self._hidden and self._hidden_pattern.search(data))

    def first(self, text: str) -> str | None:
        return next((text[start:end] for start, end in self._spans(text)), None)

    def text(self, text: str) -> str:
        parts, reached = list[str](), 0
        for start, end in self._spans(text):
            parts += (text[reached:start], REPLACEMENT)
            reached = end
        return "".join(parts) + text[reached:]

    def json(self, value: Any, kept: frozenset[str] = frozenset()) -> Any:
        """The keys in `kept` hold no free text. Only an unmistakable name is looked for in a key."""
        if isinstance(value, dict):
            return {
                self._key(key): item if key in kept else self.json(item, kept) for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.json(item, kept) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def _key(self, key: str) -> str:
        return self.text(key) if is_unmistakable(self.first(key) or "") else key

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        if not self.are_in(_bytes(text)):
            return
        text = text.encode(errors="replace").decode()
        for found in self._pattern.finditer(text):
            start, end = found.span()
            before = text[max(0, start - 2) : start]  # After an escape such as `\n`, a word starts too.
            is_word = not ((before[-1:].isalnum() and before[0] != "\\") or text[end : end + 1].isalnum())
            if found[0].lower() not in self._kept and (is_word or is_unmistakable(found[0])):
                yield start, end


def _forms(name: str) -> Iterator[str]:
    """Yields the name as folders, addresses and JSON write it."""
    last = name.rpartition("/")[2]
    for whole in (name, *([last] if len(last) >= 8 else ())):
        escaped = json.dumps(whole)[1:-1]
        forms = (whole, whole[:_HARBOR_CUTS_AT], quote(whole), quote(whole, safe=""), escaped)
        yield from (form.lower() for form in (*forms, escaped.replace("/", r"\/")))
    if is_telling(name):
        yield safe_name(name)


def _pattern(forms: set[str]) -> Any:
    options = re2.Options()
    options.case_sensitive, options.longest_match, options.max_mem = False, True, 1 << 30
    return re2.compile("|".join(map(re2.escape, sorted(forms))), options)


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
