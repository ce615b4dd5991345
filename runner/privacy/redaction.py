"""Keeps keys, local paths and private hosts out of records and traces."""

import ipaddress
import json
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from runner.base.model import plain_key
from runner.base.problems import refuse
from runner.privacy.leaks import search
from runner.privacy.leaks.base import ADDRESS, HOME, HOST, KEY, REDACTED, USER, Leak, is_random
from runner.privacy.leaks.search import Known
from runner.records.atif import MEDIA_SUFFIXES
from runner.records.ids import digest

NAMES = frozenset({"task", "tasks", "task_digests", "reference_digests", "model", "agent", "agent_version"})
"""These fields and settings of a record hold names. A name is never changed for its looks."""
FILE_NAMES = frozenset({"trace", "verifier_output", "test_report"})
MOST_REPEATED_KEYS = 200

_SECRET_NAME = re.compile(
    r"(.*[_.])?(api_?keys?|secrets?|passwords?|passwd|credentials?|authorization|auth|cookie|token"
    r"|(secret|access|private|subscription|license)_key(_id)?)|(.*\.)?env\..*_key"
)
_ENDPOINT_NAMES = ("endpoint", "base_url", "api_base")
# "llama.cpp" is a program's name, though it looks like a host's.
_ADDRESS = re.compile(r"://|\..*\.|\.(?!cpp$)[a-z]{2,}(/|$)|:\d{2,5}(/|$)", re.IGNORECASE)


def is_secret_name(name: str) -> bool:
    """`api_key` and `HF_TOKEN` are secret, and `max_tokens` is not. The ids of entries depend on this."""
    return _SECRET_NAME.fullmatch(plain_key(name)) is not None


def private_part(text: str, kinds: tuple[str, ...] = (KEY, HOME, HOST)) -> str | None:
    """Returns the first of `kinds` in `text`. The default leaves out what could be a name or a version."""
    found = {leak.kind for leak in search.find(text)}
    return next((kind for kind in kinds if kind in found), None)


def why_private(setting: str, text: str) -> tuple[str, str] | None:
    """Returns a cause and a remedy if `text` must not be in a record. `setting` is its name, if any."""
    if is_secret_name(setting):
        return "looks like a key", "Remove it, and revoke the key if it was shared."
    if setting.endswith(_ENDPOINT_NAMES) and _ADDRESS.search(text):
        return "is an address", "Give the endpoint a name of your own, without dots, instead."
    kind = private_part(text)
    if re.search(r"(^|[._])(host|hostname|server|node|address|ip|url|proxy)$", setting):
        kind = kind or private_part(text, (ADDRESS,))
    return (f"holds {kind}", "Remove it: records are published.") if kind else None


def hidden(value: Any) -> str:
    """Returns a digest for a value that counts towards an entry but must not be published."""
    return f"sha256:{digest(value, 12)}"


def public(name: Any) -> str:
    """Returns a name that is meant to be shown, or a digest if a path, address or key is in its place."""
    text = str(name)
    if "://" in text or private_part(text) or re.search(r"^[/~]|^\w:\\|//", text):
        last = re.split(r"[/\\]", text.rstrip("/\\"))[-1]
        return f"{last}@{hidden(text)}" if "://" not in text and not private_part(last) else hidden(text)
    return text


def host_of(url: str) -> str | None:
    """Returns the host in `url`, unless it is this machine."""
    try:
        host = urlsplit(url if "://" in url else f"//{url}").hostname
    except ValueError:
        return None
    try:
        return None if host == "localhost" or ipaddress.ip_address(host or "").is_loopback else host
    except ValueError:
        return host


def endpoint_digest(url: str) -> str:
    """Gives every spelling of an endpoint one digest. Credentials and a loopback port are no part of it."""
    try:
        parts = urlsplit(url.strip() if "://" in url else f"//{url.strip()}")
        port = None if parts.port in (80, 443) else parts.port
    except ValueError:
        return hidden(url)
    host = host_of(url.strip())
    return hidden([host, port if host else None, parts.path.rstrip("/")])


_tally: ContextVar[Counter[str] | None] = ContextVar("redactions", default=None)


@contextmanager
def counting_redactions() -> Iterator[Counter[str]]:
    """Counts how often any Redactor removes each kind of thing inside the block."""
    token = _tally.set(counts := Counter[str]())
    try:
        yield counts
    finally:
        _tally.reset(token)


def _note(kind: str) -> None:
    if (counts := _tally.get()) is not None:
        counts[kind] += 1


class Redactor:
    """Removes secrets, home folders, private hosts, what the site's patterns match and the given values.

    Redacting a second time changes nothing.
    """

    def __init__(self, private: Iterable[str] = ()) -> None:
        self._known = Known(private)

    def text(self, text: str) -> str:
        clean: str = self.json(text)
        return clean

    def name(self, name: str, file: Path | str) -> str:
        """A task's name stays whole, however it looks. One that holds a key is refused.

        Where a path in a home folder stands in place of a name, it loses its user.
        """
        found = search.find(name)
        if any(leak.kind == KEY for leak in found):
            remedy = "Rename the task, and revoke the key."
            raise refuse(file, "has a key in a task's name", remedy, code="private")
        is_path = re.match(r"[/\\]|[A-Za-z]:[/\\]", name)
        return _without(name, [leak for leak in found if leak.kind == HOME]) if is_path else name

    def json(self, value: Any) -> Any:
        """A key that is known by its name in one place also goes wherever else it stands in `value`."""
        if value is None or isinstance(value, int | float):
            return value
        clean = (first := _Pass(self._known)).value(value)
        repeated = sorted(key for key in first.keys if 12 <= len(key) <= 500 and is_random(key))
        return _Pass(Known(repeated[:MOST_REPEATED_KEYS]), first.harmless).value(clean) if repeated else clean

    def record(self, value: Any) -> Any:
        """Redacts the fields of a run or an episode. Its names, and those of its files, stay as they are."""
        if isinstance(value, list):
            return [self.record(item) for item in value]
        if not isinstance(value, dict):
            return self.json(value)
        return {
            key: item if key in NAMES | FILE_NAMES and not _is_path(key, item) else self.record(item)
            for key, item in value.items()
        }

    def file(self, name: str, data: bytes) -> bytes:
        """Redacts a stored trace or text file. Media, and a file with nothing to redact, come back as is."""
        if name.lower().endswith(MEDIA_SUFFIXES):
            return data
        is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
        if name.lower().endswith(".json"):
            with suppress(ValueError, RecursionError):
                if (clean := self.json(value := json.loads(text))) == value:
                    return data
                return json.dumps(clean, ensure_ascii=False).encode(errors="replace") + b"\n"
        return data if (clean := self.text(text)) == text else clean.encode()


def _is_path(key: str, item: Any) -> bool:
    """A local model may be given by its path or address, which is no name."""
    return key in ("model", "agent") and isinstance(item, str) and private_part(item) is not None


class _Pass:
    """Goes through one value. A trace repeats its keys and many of its texts, and each is searched once."""

    def __init__(self, known: Known, searched: Container[str] = ()) -> None:
        """An earlier pass has found nothing in the texts that are `searched`, but did not have `known`."""
        self._known, self._searched = known, searched
        self.harmless: set[str] = set()
        self.keys: set[str] = set()
        """These are the secret keys that were found."""
        self._ordinary: set[str] = set()
        """These keys of objects stay as they are, and say nothing of their items. Nearly all are such."""

    def value(self, value: Any, name: str = "") -> Any:
        """`name` is what `value` goes by, unless that says nothing."""
        if isinstance(value, dict):
            if self._ordinary.issuperset(value):
                return {key: self.value(item) for key, item in value.items()}
            return self._object(value)
        if isinstance(value, list):
            return [self.value(item, own) for _, own, item in search.named_items(value, name)]
        if name and (kind := search.kind_of_item(name, value)):
            _note(kind)
            self.keys.update(str(value).split()[-1:])
            return REDACTED
        return self._text(value) if isinstance(value, str) and value not in self.harmless else value

    def _object(self, value: dict[str, Any]) -> dict[str, Any]:
        clean: dict[str, Any] = {}
        for key, own, item in search.named_items(value):
            shown = key if key in self.harmless else self._text(key)
            if shown == key and search.says_nothing(key):
                self._ordinary.add(key)
            elif shown != key and (shown in clean or shown in value):
                shown = f"{shown} {len(clean) + 1}"
            clean[shown] = self.value(item, own)
        return clean

    def _text(self, text: str) -> str:
        """Taking one thing out can bring another into view, so it goes on until nothing changes."""
        while found := ([] if text in self._searched else search.find(text)) + self._known.find(text):
            self.keys.update(re.sub(r"\s", "", text[start:end]) for start, end, kind in found if kind == KEY)
            if (clean := _without(text, found)) == text:
                return text
            text = clean
        self.harmless.add(text)
        return text


def _without(text: str, found: list[Leak]) -> str:
    parts, reached = list[str](), 0
    for start, end, kind in sorted(found, key=lambda leak: (leak.start, -leak.end, leak.kind)):
        if start >= reached:
            _note(kind)
            parts += (text[reached:start], USER if kind == HOME else REDACTED)
        reached = max(reached, end)
    return "".join(parts) + text[reached:]
