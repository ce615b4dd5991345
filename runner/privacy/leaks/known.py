"""Values that are known to be private, such as the keys and hosts in a job's configuration."""

import re
from collections.abc import Iterable, Iterator

from runner.privacy.leaks.base import KNOWN, WORD_START, Leak, is_random
from runner.privacy.leaks.names import is_stand_in

SHORTEST_SECRET = 6  # Shorter values ("none", "EMPTY") are placeholders and also ordinary words.

_PUBLIC_HOST = re.compile(
    r"(api\.|www\.|router\.)?(huggingface\.co|hf\.co|github\.com|pypi\.org|openai\.com|anthropic\.com|x\.ai"
    r"|openrouter\.ai|deepseek\.com|mistral\.ai|groq\.com|together\.(ai|xyz)|fireworks\.ai|wandb\.ai)"
    r"|generativelanguage\.googleapis\.com|registry\.npmjs\.org|files\.pythonhosted\.org|example\.com"
)


class Known:
    """A job's password may be `postgres` and its key `ollama`, and those words must stay in its traces."""

    def __init__(self, values: Iterable[str]) -> None:
        self._patterns = {value: pattern for value in sorted(set(values)) if (pattern := _pattern(value))}

    def find(self, text: str) -> Iterator[Leak]:
        if self._patterns:
            unwrapped = text.replace("\r", "").replace("\n", "")
            for value, pattern in self._patterns.items():
                if value in unwrapped or ("\n" in value and value in text):
                    yield from (Leak(*found.span(), KNOWN) for found in re.finditer(pattern, text))


def _pattern(value: str) -> str | None:
    if len(value) < SHORTEST_SECRET or _PUBLIC_HOST.fullmatch(value):
        return None
    exact = re.escape(value)
    if value.startswith(("/", "~")):
        return exact
    if len(value) >= 12 and is_random(value):
        return r"(?:\r?\n)?".join(map(re.escape, value))
    if is_stand_in(value):
        return None
    if re.fullmatch(r"[A-Za-z][a-z]{,14}|[A-Z]{,15}", value) and not is_random(value):
        return rf"(?<=://){exact}(?![\w.-])"
    return rf"{WORD_START}{exact}(?![A-Za-z0-9])"
