"""What an importer is given, and what it hands back. Searching needs no pydantic, so this imports none."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from runner.base.problems import Problem

if TYPE_CHECKING:
    from runner.records.reference import Reference
    from runner.records.schema import Run
    from runner.records.settings import Value
    from runner.records.study import Study

HEAD_BYTES = 4096


@dataclass(frozen=True)
class Options:
    """What the user tells us because the source does not."""

    settings: dict[str, Value] = field(default_factory=dict)
    benchmark: str | None = None
    reward: str | None = None
    answers: Path | None = None
    tasks: Path | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """A table's headings, by the role that `--column` gives them."""


@dataclass(frozen=True)
class Dataset:
    """What a source says of its benchmark, for a new benchmark file."""

    title: str
    version: str | None = None
    references: tuple[Reference, ...] = ()
    study: Study | None = None
    ungraded: frozenset[str] = frozenset()
    """The tasks that have no grader."""


@dataclass
class Converted:
    run: Run
    dataset: Dataset
    files: dict[str, bytes]
    """Traces and verifier output, by their path in the run's folder."""
    reading: str = ""
    """A short sentence on how the source was read, such as which column was scored."""


@dataclass
class Folder:
    """One stop of the search for jobs. What a format takes is neither entered nor shown to another."""

    path: Path
    files: list[str]
    folders: list[str]
    report: list[Problem]
    is_top: bool = False
    is_one_file: bool = False
    """The user named a file, so that nothing beside it is listed."""

    def take(self, name: str) -> Path:
        (self.files if name in self.files else self.folders).remove(name)
        return self.path / name

    def take_all(self) -> Path:
        self.files, self.folders = [], []
        return self.path

    def ending_in(self, *suffixes: str) -> list[str]:
        return [name for name in self.files if name.lower().endswith(suffixes)]

    def head(self, name: str, size: int = HEAD_BYTES) -> str:
        """How a file begins, to tell its format without reading it all."""
        try:
            with (self.path / name).open("rb") as file:
                data = file.read(size)
        except OSError as error:
            cause = f"cannot be read ({error.strerror})"
            self.report.append(Problem(str(self.take(name)), cause, "Check its rights."))
            return ""
        return data.decode(json.detect_encoding(data), errors="replace")


class Importer(Protocol):
    def find(self, folder: Folder) -> Iterator[Path]:
        """Takes each job of this format from `folder`. The folders that are left are searched later."""

    def convert(self, job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
        """The runs in one job. A part that cannot be read goes into `report` and the rest goes on."""


@dataclass(frozen=True)
class Format:
    module: str
    description: str
    """What it reads, for the message when nothing is found."""
    signs: str
    """A pattern for names. The module is loaded and asked only in a folder that holds such a name."""
    is_anonymous: bool = False
    """Whether a job has no id but its file's name, so that a copy is known only by what it holds."""

    @property
    def importer(self) -> Importer:
        return cast(Importer, import_module(f"runner.importers.{self.module}"))

    def find(self, folder: Folder) -> list[Path]:
        names = (*folder.files, *folder.folders)
        is_likely = any(map(re.compile(self.signs, re.IGNORECASE).fullmatch, names))
        return list(self.importer.find(folder)) if is_likely else []
