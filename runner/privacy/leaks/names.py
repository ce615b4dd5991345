"""Tells whether a name says that its value is secret, and whether that value is only a placeholder."""

import re
from functools import lru_cache
from typing import Literal

from runner.base.model import plain_key
from runner.privacy.leaks.base import KEY, PASSWORD, REDACTED, is_random

Secrecy = Literal["password", "secret", "perhaps"]
"""A password may be any text. A secret has no spaces. What is perhaps one must also look random."""

VARIANTS = "prod|production|dev|test|staging|live|old|new|backup|value|b64|base64"
"""`DB_PASSWORD_PROD` is as secret as `DB_PASSWORD`."""

_PASSWORD = re.compile(
    r".*pass_?(word|wd|phrase|code)s?|(.+_)?(db|pg|mysql|redis|smtp|admin|root|user)_?(pass|pwd?)|sshpass"
)
_SECRET = re.compile(
    r".*(secrets?|api_?keys?|secret_key_base"
    r"|(secret|access|private|subscription|licen[cs]e|account|master|encryption|signing|auth)_?key(_id)?"
    r"|(auth|access|refresh|api|bearer|bot|session|private|github|gitlab|gh|hf|hub|slack|npm|vault)_?token)"
)
_PERHAPS = re.compile(
    r".*token|(.*_)?(auth|authorization|credentials?|creds|cookie|pass|pwd|(github|gh|gitlab|azure|devops)_pat|jwt|sig"
    r"|amz_signature|client_key_data|(openai|anthropic|azure|wandb|app|client|service|functions)_?key)"
)
_VARIANT = re.compile(rf"(_({VARIANTS}))?_?\d*$")
_VARIABLE = re.compile(r".*_key|(.*_)?(token|secret|password|api_?key)_.*")
_ABOUT_ONE = re.compile(r"_(ids?|name|file|path|dir|ur[il]|arn|type|header|prefix|re|regex|pattern|chars)$")
_NOT_SECRET = re.compile(
    r"(.*_)?((eos|bos|pad|unk|sep|cls|mask|stop|start|end|page|next|continuation|per|first|last)_?token"
    r"|(public|pub|gpg|cache|primary|foreign|sort|partition|idempotency|object|s3)_?key|public_?key_?token"
    r"|(has|is|use|show|hide|ask|require|no|allow|reset|forgot)_(\w+_)?(password|secret|api_key))"
)
_PLACEHOLDER = re.compile(
    r"(?is)\$\{.*|\$\(.*|\$(?-i:[A-Z_][A-Z_\d]*|[a-z_]+|\d)(\W.*)?|%(\(\w+\))?[a-z]|%\w+%|.*\{[\w.\[\]'\"()]*\}.*|\{\{.*"
    r"|<.*>|\[.*\]|\W*|(\w+[-_])*(x{3,}|\*{3,})[-_x*]*|.{0,12}(\.\.\.|…).{0,4}"
    r"|(.*[-_ ])?(your|placeholder|dummy|redacted|here)([-_ ].*)?|(sk-)?(no|not)[-_ ].*|changeme"
    r"|none|null|nil|empty|true|false|yes|no|on|off|undefined|unset|required|optional|string|str|text|example"
    r"|include|omit|same-origin|\d{1,3}|(~|\.{0,2})(/[a-z_.][a-z\d_.-]*)+/?|[\w./-]+\.(json|pem|txt|key|ya?ml)"
    r"|(https?://|urn:).*|os\.environ.*|env[:.].*|sha256:[0-9a-f]+"
)
_SAYS_SECRET = re.compile(r"(?i)pass_?(word|wd|phrase)|secret|token|key|credential")


@lru_cache(4096)  # This is asked of every key in every trace.
def secrecy(name: str) -> Secrecy | None:
    plain = _VARIANT.sub("", plain_key(name.rpartition(".")[2]).strip("_"))
    if _NOT_SECRET.fullmatch(plain):
        return None
    if name in ("--token", "?token", "TOKEN"):
        return "secret"
    if _PASSWORD.fullmatch(plain):
        return "password"
    if _SECRET.fullmatch(plain) or plain_key(name).endswith("api.key"):
        return "secret"
    if name.isupper() and plain.endswith(("_token", "_pwd")):
        return "secret"
    is_variable = name.isupper() and _VARIABLE.fullmatch(plain) and not _ABOUT_ONE.search(plain)
    return "perhaps" if is_variable or _PERHAPS.fullmatch(plain) else None


def is_placeholder(value: str) -> bool:
    """Returns True for `$API_KEY`, `<password>`, `your-key-here`, `None` and a file's path."""
    return bool(_PLACEHOLDER.fullmatch(value[:200]))


def kind_of_value(name: str, value: str) -> str | None:
    """Tells what the literal text `value` is, given that it goes by `name`."""
    if not (level := secrecy(name)) or REDACTED in value:
        return None
    value = re.sub(r"^(?i:bearer|basic|token) ", "", value)
    if is_placeholder(value) and not (re.search(r"[A-Za-z\d]{16}", value) and _is_key(value)):
        return None
    if _is_key(value) and len(value) >= (16 if level == "perhaps" else 10):
        return KEY
    if level == "perhaps":
        is_mixed = re.fullmatch(r"(?=.*\d.*\d)(?=.*[A-Za-z])[\w.~+/=%-]{10,}", value) and is_random(value)
        return PASSWORD if is_mixed else None
    if re.fullmatch(r"[A-Za-z_ .:-]+", value) and _names_a_secret(name, value):
        return None
    return PASSWORD if level == "password" or (" " not in value and len(value) >= 6) else None


def _is_key(value: str) -> bool:
    if " " in value or value.startswith(("http://", "https://", "${", "$(", "sha256:", "urn:")):
        return False
    return is_random(re.sub(r"[^\w./-]", "", value)) and not re.fullmatch(r"\$?[A-Z\d]*(_[A-Z\d]+)+", value)


def _names_a_secret(name: str, value: str) -> bool:
    """A value may only name a secret, as in `PASSWORD = "password"` or `api_key="OPENAI_API_KEY"`."""
    if plain_key(value) in plain_key(name) and _SAYS_SECRET.search(value):
        return len(value) > 6 or plain_key(value) == plain_key(name)
    is_variable = value.isupper() and "_" in value
    words = [found[0].lower() for found in _SAYS_SECRET.finditer(value)]
    return bool(words) and (is_variable or (" " in value.strip() and any(w in name.lower() for w in words)))
