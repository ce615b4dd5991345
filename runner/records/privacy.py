"""Keeps keys, local paths and private hosts out of records and traces."""

import ipaddress
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from runner.records.ids import digest
from runner.records.model import plain_key

REDACTED = "[redacted]"
SHORTEST_SECRET = 6  # Shorter values ("none", "EMPTY") are placeholders and also ordinary words.

_SECRET_NAME = re.compile(
    r"(.*[_.])?(api_?keys?|secrets?|passwords?|passwd|credentials?|authorization|auth|cookie|token"
    r"|(secret|access|private|subscription|license)_key(_id)?)|(.*\.)?env\..*_key"
)
_KEYS = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"sk[-_](?:ant-|or-|proj-|live_)[\w-]{16,}|sk-(?=[\w-]*\d)(?=[\w-]*[A-Za-z0-9]{16})[\w-]{20,}"
    r"|(?:hf|gsk|csk|gh[pousr]|r8|fw|dtn|tgp_v1|wandb_v1)_(?=\w*[A-Z\d])\w{20,}|github_pat_\w{22,}"
    r"|(?:xai|pplx|nvapi|csk|glpat|xox[abprs])-(?=[\w-]*[A-Z\d])[\w-]{20,}"
    r"|AIza[\w-]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}"
    r"|(?<=Bearer )(?=[\w.~+/=-]*\d)[\w.~+/=-]{20,})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
    r"|(?<=://)[^\s/:@\"']{1,100}:[^\s/@\"']{1,200}(?=@)"
)
_HOME = re.compile(r"((?<![\w.-])/home/|(?<![\w.-])/Users/|\b[A-Za-z]:\\+Users\\+)[\w.-]+")
_PRIVATE_HOST = re.compile(
    r"(?<=://)(?:(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+"
    r"|[\w.-]{1,200}\.(?:internal|local|lan|corp|ts\.net))(?![\w-]|\.\w)"
)


def is_secret_name(name: str) -> bool:
    """True for `api_key` and `HF_TOKEN`, false for `max_tokens`."""
    return _SECRET_NAME.fullmatch(plain_key(name)) is not None


def private_part(text: str) -> str | None:
    """What kind of private thing `text` holds, if any."""
    kinds = (("a key", _KEYS), ("a home path", _HOME), ("a private host", _PRIVATE_HOST))
    return next((kind for kind, pattern in kinds if pattern.search(text)), None)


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


class Redactor:
    """Removes keys of the common shapes, home folders, private hosts and the given exact values."""

    def __init__(self, private: Iterable[str] = ()) -> None:
        self._private = sorted({v for v in private if len(v) >= SHORTEST_SECRET}, key=lambda v: (-len(v), v))

    def text(self, text: str) -> str:
        for value in self._private:
            text = text.replace(value, REDACTED)
        return _PRIVATE_HOST.sub(REDACTED, _HOME.sub(r"\1[user]", _KEYS.sub(REDACTED, text)))

    def json(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.json(item) for item in value]
        if isinstance(value, dict):
            return {
                self.text(key): REDACTED if isinstance(item, str) and is_secret_name(key) else self.json(item)
                for key, item in value.items()
            }
        return value
