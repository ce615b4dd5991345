"""Keeps Proofboard's own templates compiled between builds, as Python keeps .pyc files.

It holds only our code, never a site's templates or data. A build works the same without it.
"""

import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from generator.base.shipped import TEMPLATES
from runner.base.files import write_atomically
from runner.base.folders import user_cache
from runner.records.ids import digest


class TemplateCache(jinja2.BytecodeCache):
    """Jinja notices a changed template or Python, but not a change to itself or to its `options`."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._compiler = [jinja2.__version__, options]

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        """Empty for a template that is not ours."""
        is_ours = filename and Path(filename) == TEMPLATES / name
        return digest([filename, self._compiler], 32) if is_ours else ""

    def load_bytecode(self, bucket: Bucket) -> None:
        if file := _file(bucket):
            with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
                bucket.bytecode_from_string(file.read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        if file := _file(bucket):
            with suppress(OSError):
                write_atomically(file, bucket.bytecode_to_string())


def _file(bucket: Bucket) -> Path | None:
    return cache / "templates" / bucket.key if bucket.key and (cache := user_cache()) else None
