"""A site can add its own patterns of private text to those that Proofboard knows."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from pydantic import Field

from runner.base.model import Excerpt, OneOrMore
from runner.base.patterns import MAX_PATTERN_LENGTH, Pattern, compiled
from runner.base.problems import refuse
from runner.base.yaml_files import read_yaml
from runner.records.benchmark import SUFFIXES

VARIABLE = "PROOFBOARD_REDACT"
MOST_PATTERNS = 200

Patterns = Annotated[list[Pattern], Field(max_length=MOST_PATTERNS), OneOrMore]

_active: tuple[str, ...] = ()


class _SiteFile(Excerpt):
    redact: Patterns = []


@contextmanager
def site_patterns(site: Path) -> Iterator[None]:
    """Inside the block every Redactor, in any thread, also applies the site's patterns."""
    before = active_patterns()
    use_patterns((*_from_file(site), *_from_environment()))
    try:
        yield
    finally:
        use_patterns(before)


def active_patterns() -> tuple[str, ...]:
    return _active


def use_patterns(patterns: tuple[str, ...]) -> None:
    """A worker process calls this with the patterns of the process that started it."""
    global _active
    _active = patterns


def _from_file(site: Path) -> Iterator[str]:
    for path in sorted((site / "content").glob("*")):
        if path.stem.lower() == "site" and path.suffix.lower() in SUFFIXES:
            if not path.resolve().is_relative_to(site.resolve()):
                remedy = "Replace it with the file."
                raise refuse(path, "is a link that leads out of the site", remedy, code="link")
            yield from _SiteFile.parse(read_yaml(path), path).redact


def _from_environment() -> Iterator[str]:
    """These patterns may be secret themselves, so no message quotes one."""
    for number, line in enumerate(os.environ.get(VARIABLE, "").splitlines(), 1):
        if not (pattern := line.strip()):
            continue
        if number > MOST_PATTERNS or len(pattern) > MAX_PATTERN_LENGTH:
            remedy = f"Give up to {MOST_PATTERNS} lines of up to {MAX_PATTERN_LENGTH:,} characters."
            raise refuse(VARIABLE, "is too long", remedy, f"line {number}", code="too-large")
        try:
            compiled(pattern)
        except ValueError as error:
            raise refuse(VARIABLE, "is not a usable pattern", error.args[1], f"line {number}") from None
        yield pattern
