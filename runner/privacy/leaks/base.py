"""The finders of private text share these types and tests."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

REDACTED, USER = "[redacted]", "[user]"
SHORTEST_SECRET = 6  # Shorter values ("none", "EMPTY") are placeholders and also ordinary words.

KEY = "a key"
PASSWORD = "a password"
"""This is a short or wordy value after a secret's name. It may be real, or an example in a task."""
HOME = "a home path"
HOST = "a private host"
ADDRESS = "a private address"
"""This is a host outside a URL. Some version numbers look the same."""
KNOWN = "a private value"
OWN = "a site pattern"

# In logs a word also starts after a colour code, a spelled-out \n or a %20.
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=[\d;\[]\d[mK])|(?<=\[[mK])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SPEAKABLE = re.compile(r"(?i)(?=.*[aeiouy])(?!.*[^aeiouy]{5})(?!.*(q[^ul]|[jvz][^aeiouy]))[a-z]{3,20}")
_RUN = re.compile(r"[A-Za-z0-9]{8}")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{20,}")
_NEXT_LINE = re.compile(r" ?\r{0,2}(?:\n|(?:\\r)?\\n)([\w+/-]++=*+)(?![\w@:(#$~]|\.\w|(?<==)\S)", re.ASCII)


class Leak(NamedTuple):
    start: int
    end: int
    kind: str


class Finder(NamedTuple):
    """RE2 looks for `sign`, which is fast. `inspect` then takes the text and the sign's start and end."""

    sign: str
    inspect: Callable[[str, int, int], Iterable[Leak]]


def is_random(text: str) -> bool:
    """Returns False for what people write, such as `padding_bug_v2` or `XLMRobertaForMaskedLM`."""
    if not _RUN.search(text := text[:300]):
        return False
    if any(len(run) < 3.5 * len(_PIECE.findall(run)) for run in _LONG_RUN.findall(text)):
        return True
    pieces = _PIECE.findall(text)
    spoken = sum(len(piece) for piece in pieces if _SPEAKABLE.fullmatch(piece))
    return spoken < 0.65 * sum(map(len, pieces))


def end_of_wrapped(text: str, end: int) -> int:
    """Returns where a key that reaches `end` stops, if a terminal carried it on to further lines."""
    while (line := _NEXT_LINE.match(text, end)) and not line[1].isdigit() and _is_rest_of_a_key(line[1]):
        end = line.end()
    return end


def _is_rest_of_a_key(text: str) -> bool:
    """The next line may as well start with a word, a number or a path."""
    if re.fullmatch(r"[a-z_/-]+\d{0,3}|[A-Z_-]+\d{0,3}", text) and not re.search(r"[A-Za-z]{21}", text):
        return False
    return is_random(text) or (len(text) < 24 and len(_PIECE.findall(text)) > max(2, len(text) / 3))
