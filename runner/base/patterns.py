"""Compiles the patterns that users write. RE2 matches in linear time, so none of them can hang."""

from functools import lru_cache
from typing import Annotated, Any

import re2
from pydantic import AfterValidator, Field

MAX_PATTERN_LENGTH = 1_000
MAX_PROGRAM_SIZE = 5_000
"""This counts RE2's instructions, each of which may be tried at each character."""


@lru_cache(1024)  # A site's patterns are applied to every text in every trace.
def compiled(pattern: str) -> Any:
    """`^` and `$` match at each line. Raises ValueError(cause, remedy)."""
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        program = re2.compile(f"(?m){pattern}", options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        remedy = "Write it in RE2's syntax, which has no look-around and no back-references."
        raise ValueError(f"is not a pattern ({cause.replace('(?m)', '', 1)[:100]})", remedy) from None
    if program.programsize > MAX_PROGRAM_SIZE:
        raise ValueError("repeats too much to be matched quickly", "Use * or + in place of large counts.")
    return program


def is_found(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text.encode(errors="replace")) is not None


def _checked(pattern: str) -> str:
    compiled(pattern)
    return pattern


Pattern = Annotated[str, Field(min_length=1, max_length=MAX_PATTERN_LENGTH), AfterValidator(_checked)]
