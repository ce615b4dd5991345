"""Jobs written by Harbor (https://github.com/harbor-framework/harbor), up to release 0.26."""

from collections.abc import Iterator
from pathlib import Path

from runner.base.problems import Problem
from runner.importers.base import Converted, Options
from runner.importers.harbor.files import find

__all__ = ["convert", "find"]


def convert(job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
    from runner.importers.harbor import runs  # Every search asks `find`, which needs none of this.

    return runs.convert(job, source, options, report)
