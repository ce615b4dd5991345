"""Brings each SOURCE of `import` within reach, fetched or unpacked if need be, and searches it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import click

from generator.base.workers import progress
from runner.base.problems import InputError, Problem, printable
from runner.importers import archives, remote
from runner.importers.search import Job, find_jobs


@dataclass
class Sources:
    scratch: Path
    problems: list[Problem]
    _names: dict[Path, str] = field(default_factory=dict)

    def open(self, source: str) -> tuple[Path, Path]:
        """Returns what to search, and the file or folder that it came as."""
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
        if not remote.is_remote(source):
            return Path(source)
        click.echo(f"Fetching {printable(source)}", err=True)
        folder = self.scratch / str(len(self._names))
        self._names[folder] = source
        copy = remote.fetch(source, folder, self.problems)
        self._names[copy] = source
        return copy

    def as_named(self, problem: Problem) -> Problem:
        """Names the problem's file as the user knows it, and not by its temporary folder."""
        path = Path(problem.file)
        for copy, source in reversed(self._names.items()):
            if path.is_relative_to(copy):
                inside = path.relative_to(copy).parts
                return replace(problem, file="/".join((source.rstrip("/"), *inside)))
        return problem


def search(places: list[tuple[Path, Path]], problems: list[Problem]) -> list[Job]:
    """Finds the jobs in what `Sources.open` returned."""
    jobs = []
    for root, origin in places:
        try:
            jobs += find_jobs(root, origin, problems)
        except InputError as error:
            problems += error.problems
    return jobs
