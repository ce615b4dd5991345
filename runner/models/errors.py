"""This module decides whose fault a failed request is, and so whether it is made again."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from runner.failures import EpisodeEnded, Misconfigured
from runner.models.base import Usage

_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low|billing_error", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|not a valid model|(invalid|unknown) model|model \S+ (does not exist|not found)", re.I
)
_BAD_KEY = re.compile(r"invalid_api_key|authentication_error|(incorrect|invalid|valid) api key", re.I)
_OVERFLOW = re.compile(
    r"context[ _](length|window|size|limit|exceeded)|(prompt|input) is too long|maximum model length", re.I
)
_FILTERED = re.compile(
    r"content[ _](filter|policy|management)|usage polic|(cyber|bio)_policy|moderation|flagged", re.I
)
# llama.cpp answers 500 to a tool call that the model wrote badly.
_BAD_CALL = re.compile(r"failed to parse (tool call|input at pos)|tool_use_failed", re.I)


class ProviderFailed(Exception):
    """Neither the agent nor the plan is at fault, so another try may work."""

    def __init__(
        self, kind: str, message: str, retry_after: float | None = None, usage: Usage | None = None
    ) -> None:
        super().__init__(kind, message)
        self.kind, self.message, self.retry_after = kind, message, retry_after
        self.usage = usage or Usage()


def failure(status: int, text: str, headers: Mapping[str, str], usage: Usage | None = None) -> Exception:
    """Returns the exception that an error means. One inside a reply or a stream has the status 200."""
    message = f"HTTP {status}: {text}"
    if status == 402 or _NO_CREDIT.search(text):
        return Misconfigured(f"The provider's account has no credit left. {message}")
    if status == 401 or (status == 400 and _BAD_KEY.search(text)):
        # Providers quote parts of a wrong key, which no redaction would find.
        return Misconfigured(f"The provider refused the key (HTTP {status}). Check the key's variable.")
    if 300 <= status < 400:
        return Misconfigured(f"The endpoint redirects (HTTP {status}). Give its final address.")
    if status == 429:
        return ProviderFailed("RateLimited", message, retry_after(headers), usage)
    if status in (404, 405) or (status < 500 and _NO_MODEL.search(text)):
        return Misconfigured(f"The endpoint has no such model or path. Check both. {message}")
    if status == 413 or (status <= 500 and _OVERFLOW.search(text)):
        return EpisodeEnded("limit", "ContextOverflow", message)
    if status < 500 and _FILTERED.search(text):
        return EpisodeEnded("refusal", "ContentFilter", message)
    if status == 403:
        return Misconfigured(f"The key may not use this model. {message}")
    if _BAD_CALL.search(text) or (400 <= status < 500 and status not in (408, 409)):
        return EpisodeEnded("agent_error", "BadRequest", message)
    return ProviderFailed("ProviderError", message, retry_after(headers), usage)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Returns the seconds to wait, from a number or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return None
