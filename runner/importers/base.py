"""What an importer is given, and what it hands back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from runner.records.problems import Problem
from runner.records.reference import Reference
from runner.records.schema import Run
from runner.records.settings import Value
from runner.records.study import Study


@dataclass(frozen=True)
class Options:
    """What the user tells us because the source does not."""

    settings: dict[str, Value] = field(default_factory=dict)
    benchmark: str | None = None
    reward: str | None = None
    answers: Path | None = None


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
    join: Callable[[Run], Run] | None = None
    """For what may be one part of a run: adds it to the stored run, which it would otherwise replace."""


class Importer(Protocol):
    DESCRIPTION: str
    """What it reads, for the message when nothing is found."""

    def find(self, root: Path) -> Iterator[Path]:
        """Each job of this format at or below `root`."""

    def convert(self, job: Path, source: str, options: Options, report: list[Problem]) -> Iterator[Converted]:
        """The runs in one job. A part that cannot be read goes into `report` and the rest goes on."""
