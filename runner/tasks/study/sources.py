"""A library's files at one revision. They are only ever data on the host."""

from dataclasses import dataclass

from runner.base.files import MB
from runner.sandboxes.base import Files

MAX_SOURCE_BYTES = 500 * MB
TOO_LARGE = f"holds over {MAX_SOURCE_BYTES // MB} MB", "Study a smaller part of the library."


@dataclass(frozen=True)
class Source:
    commit: str
    """For a package, the digest of its archive."""
    files: Files


def is_inside(name: str) -> bool:
    """Whether a path from an archive stays in its folder, and out of git's own."""
    return {"", ".", "..", ".git"}.isdisjoint(name.lower().split("/"))
