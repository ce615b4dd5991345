"""Brings each SOURCE of `import` within reach: fetched if it is remote, and unpacked if it is an archive."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import click

from generator.workers import progress
from runner.importers import archives
from runner.records.problems import Problem, printable


@dataclass
class Sources:
    scratch: Path
    problems: list[Problem]
    _names: dict[Path, str] = field(default_factory=dict)

    def open(self, source: str) -> tuple[Path, Path]:
        """What to search, and the file or folder that it came as."""
        origin = self._fetch(source) if ":" in source else Path(source)
        if not archives.is_archive(origin):
            return origin, origin
        root = self.scratch / str(len(self._names))
        root.mkdir()
        self._names[root] = source
        with progress(f"Unpacking {origin.name}", origin.stat().st_size) as advance:
            archives.unpack(origin, root, self.problems, advance)
        return root, origin

    def _fetch(self, source: str) -> Path:
        from runner.importers import remote

        if not remote.is_remote(source):
            return Path(source)
        click.echo(f"Fetching {printable(source)}", err=True)
        folder = self.scratch / str(len(self._names))
        self._names[folder] = source
        copy = remote.fetch(source, folder, self.problems)
        self._names[copy] = source
        return copy

    def as_named(self, problem: Problem) -> Problem:
        """The problem with its file as the user knows it, not in a temporary folder."""
        path = Path(problem.file)
        for copy, source in reversed(self._names.items()):
            if path.is_relative_to(copy):
                inside = path.relative_to(copy).parts
                return replace(problem, file="/".join((source.rstrip("/"), *inside)))
        return problem
