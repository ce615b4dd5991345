"""Keeps keys, local paths and private hosts out of records and traces."""

import ipaddress
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlsplit

from runner.records.atif import MEDIA_SUFFIXES
from runner.records.ids import digest
from runner.records.model import plain_key
from runner.records.patterns import compiled
from runner.records.site_patterns import active_patterns

REDACTED = "[redacted]"
SHORTEST_SECRET = 6  # Shorter values ("none", "EMPTY") are placeholders and also ordinary words.

_SECRET_NAME = re.compile(
    r"(.*[_.])?(api_?keys?|secrets?|passwords?|passwd|credentials?|authorization|auth|cookie|token"
    r"|(secret|access|private|subscription|license)_key(_id)?)|(.*\.)?env\..*_key"
)
_ENDPOINT_NAMES = ("endpoint", "base_url", "api_base")
# "llama.cpp" is a program's name, though it looks like a host's.
_ADDRESS = re.compile(r"://|\..*\.|\.(?!cpp$)[a-z]{2,}(/|$)|:\d{2,5}(/|$)", re.IGNORECASE)
# How keys begin, and what follows.
_KEY_SHAPES = {
    "sk-ant- sk-or- sk-proj- sk_live_": r"[\w-]{16,}",
    "sk-": r"(?=[\w-]{0,99}\d)(?=[\w-]{0,99}[A-Za-z0-9]{16})[\w-]{20,}",
    "hf_ gsk_ csk_ ghp_ gho_ ghu_ ghs_ ghr_ r8_ fw_ dtn_ tgp_v1_ wandb_v1_": r"(?=\w{0,99}[A-Z\d])\w{20,}",
    "github_pat_": r"\w{22,}",
    "xai- pplx- nvapi- csk- glpat- xoxa- xoxb- xoxp- xoxr- xoxs-": r"(?=[\w-]{0,99}[A-Z\d])[\w-]{20,}",
    "AIza": r"[\w-]{30,}",
    "AKIA ASIA": r"[A-Z0-9]{16}",
    "ya29.": r"[\w.-]{30,}",
    "eyJ": r"[\w-]{10,2000}+\.eyJ[\w-]{10,}\.[\w-]{10,}",
}
# Keys without a prefix, such as Azure's and AWS's secret one, are known by the name before them: by how
# that ends, and what comes before its ending.
_KEY_NAMES = {
    "key Key KEY": "api api[-_] access access[-_] secret secret[-_] subscription[-_] account openai_",
    "TOKEN": "session_ auth_ access_ api_",
}
_ASSIGNED = r"""(\\?["']?[ ]?[:=][ ]?\\?["']?)(?=[A-Za-z+/]{0,99}\d)[A-Za-z0-9+/]{24}[\w+/=-]*"""


def _after(names: str, ending: str) -> str:
    return f"(?:{'|'.join(f'(?<=(?i:{name}){ending})' for name in names.split())})"


# A key starts a word. In logs a word also starts after a colour code, a spelled-out \n or a %20.
_WORD_START = r"(?:(?<![A-Za-z0-9]{0})|(?<=[\d\[][mK]{0})|(?<=\\[nrt]{0})|(?<=%\w\w{0}))"
KEY, _HOME, _HOST = "a key", "a home path", "a private host"
# Each rule is a fixed start, a pattern for the rest, its replacement, and what it finds. Looking for
# fixed text first is many times faster than one pattern for all, which matters for large traces.
_RULES = (
    *(
        (start, _WORD_START.format(start) + rest, REDACTED, KEY)
        for starts, rest in _KEY_SHAPES.items()
        for start in starts.split()
    ),
    *(
        (ending, _after(names, ending) + _ASSIGNED, rf"{ending}\1{REDACTED}", KEY)
        for endings, names in _KEY_NAMES.items()
        for ending in endings.split()
    ),
    ("uthorization: Basic ", r"[A-Za-z0-9+/]{16,}=*", f"uthorization: Basic {REDACTED}", KEY),
    ("Bearer ", r"(?=[\w.~+/=-]*\d)[\w.~+/=-]{20,}", f"Bearer {REDACTED}", KEY),
    (
        "-----BEGIN ",
        r"[A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]*KEY-----)?",
        REDACTED,
        KEY,
    ),
    ("://", r"[^\s/:@\"']{1,100}:[^\s/@\"']{1,200}(?=@)", f"://{REDACTED}", KEY),
    ("/home/", _WORD_START.format("/home/") + r"[\w.-]+", "/home/[user]", _HOME),
    ("/Users/", _WORD_START.format("/Users/") + r"[\w.-]+", "/Users/[user]", _HOME),
    (":\\", r"(\\*Users\\+)[\w.-]+", r":\\\1[user]", _HOME),
    (
        "://",
        r"(?:(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+"
        r"|[\w.-]{1,200}\.(?:internal|local|lan|corp|ts\.net))(?![\w-]|\.\w)",
        f"://{REDACTED}",
        _HOST,
    ),
)


def is_secret_name(name: str) -> bool:
    """True for `api_key` and `HF_TOKEN`, false for `max_tokens`."""
    return _SECRET_NAME.fullmatch(plain_key(name)) is not None


def private_part(text: str) -> str | None:
    """What kind of private thing `text` holds, if any."""
    found = (
        kind for start, rest, _, kind in _RULES if start in text and re.search(re.escape(start) + rest, text)
    )
    return next(found, None)


def why_private(setting: str, text: str) -> tuple[str, str] | None:
    """The cause and remedy, if `text` must not be in a record. `setting` is its name, where it is one."""
    if is_secret_name(setting):
        return "looks like a key", "Remove it, and revoke the key if it was shared."
    if setting.endswith(_ENDPOINT_NAMES) and _ADDRESS.search(text):
        return "is an address", "Give the endpoint a name of your own, without dots, instead."
    kind = private_part(text)
    return (f"holds {kind}", "Remove it: records are published.") if kind else None


def hidden(value: Any) -> str:
    """Stands for a value that counts towards an entry but must not be published."""
    return f"sha256:{digest(value, 12)}"


def host_of(url: str) -> str | None:
    """The host in `url`, unless it is this machine."""
    try:
        host = urlsplit(url if "://" in url else f"//{url}").hostname
    except ValueError:
        return None
    try:
        return None if host == "localhost" or ipaddress.ip_address(host or "").is_loopback else host
    except ValueError:
        return host


def endpoint_digest(url: str) -> str:
    """Equal for every spelling of an endpoint. Credentials and a loopback port are no part of it."""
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
    """How often any Redactor removes each kind of thing inside the block. The things are not kept."""
    token = _tally.set(counts := Counter[str]())
    try:
        yield counts
    finally:
        _tally.reset(token)


def _note(kind: str, times: int) -> None:
    if times and (counts := _tally.get()) is not None:
        counts[kind] += times


def _key(value: str) -> str:
    _note(KEY, value not in ("", REDACTED))
    return REDACTED


class Redactor:
    """Removes keys of the common shapes, home folders, private hosts and the given exact values."""

    def __init__(self, private: Iterable[str] = ()) -> None:
        self._private = sorted({v for v in private if len(v) >= SHORTEST_SECRET}, key=lambda v: (-len(v), v))

    def text(self, text: str) -> str:
        for value in self._private:
            if value in text:
                _note("a private value", text.count(value))
                text = text.replace(value, REDACTED)
        for start, rest, replacement, kind in _RULES:
            if start in text:
                text, times = re.subn(re.escape(start) + rest, replacement, text)
                _note(kind, times)
        for pattern in active_patterns():
            text = REDACTED.join(compiled(pattern).sub(REDACTED, part) for part in text.split(REDACTED))
        return text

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

    def json(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.json(item) for item in value]
        if isinstance(value, dict):
            return {
                self.text(key): _key(item)
                if isinstance(item, str) and is_secret_name(key)
                else self.json(item)
                for key, item in value.items()
            }
        return value
