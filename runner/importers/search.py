"""Finds the jobs of every format in a tree of folders."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from runner.base.problems import Problem, refuse
from runner.importers import IMPORTERS
from runner.importers.archives import SUFFIXES
from runner.importers.base import Folder, is_hidden


@dataclass(frozen=True)
class Job:
    format: str
    path: Path
    source: str
    """This is the job's path inside what was imported."""
    root: Path
    origin: Path
    """This is what the user named. It differs from `root` where an archive was unpacked."""

    def as_named(self, problem: Problem) -> Problem:
        """Returns the problem with its file as the user knows it, not in a temporary folder."""
        path = Path(problem.file)
        if not path.is_relative_to(self.root):
            return problem
        return replace(problem, file=str(self.origin / path.relative_to(self.root)))


def find_jobs(root: Path, origin: Path, report: list[Problem] | None = None) -> list[Job]:
    """Walks the tree once for all formats. What is passed over goes into `report`."""
    if not root.exists():
        raise refuse(origin, "does not exist", "Check the path.")
    passed_over: list[Problem] = []
    found = dict.fromkeys(
        (name, path)
        for folder in _walk(root, passed_over)
        for name, kind in IMPORTERS.items()
        for path in kind.importer.find(folder)
    )
    if report is not None:
        report += map(Job("", root, "", root, origin).as_named, passed_over)
    if not found:
        formats = ", ".join(kind.description for kind in IMPORTERS.values())
        remedy = f"It reads {formats}: a file, a tree of folders, or an archive ({', '.join(SUFFIXES[:4])})."
        raise refuse(origin, "holds no results that Proofboard can read", remedy)
    return [Job(name, path, _source(path, root, origin), root, origin) for name, path in found]


def _walk(root: Path, report: list[Problem]) -> Iterator[Folder]:
    """Goes on only into the folders that no format took."""
    if root.is_file():
        yield Folder(root.parent, [root.name], [], report, is_top=True, is_one_file=True)
        return
    pending, seen = [root], set()
    while pending:
        path = pending.pop()
        try:
            info = path.stat()
            if (info.st_dev, info.st_ino) in seen:
                continue
            seen.add((info.st_dev, info.st_ino))
            with os.scandir(path) as listing:
                entries = [entry for entry in listing if not is_hidden(entry.name)]
            files = sorted(entry.name for entry in entries if entry.is_file())
            folders = sorted(entry.name for entry in entries if entry.is_dir())
        except OSError as error:
            report.append(Problem(str(path), f"cannot be searched ({error.strerror})", "Check its rights."))
            continue
        folder = Folder(path, files, folders, report, is_top=path is root)
        yield folder
        pending += (path / name for name in reversed(folder.folders))


def _source(path: Path, root: Path, origin: Path) -> str:
    if path == root or not path.is_relative_to(root):
        return origin.resolve().name
    return path.relative_to(root).as_posix()
