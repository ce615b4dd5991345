"""A reference table holds the true utility of every configuration of one experiment task.

A site keeps them as `content/benchmarks/<id>/references/<task>.json`, in WhatWorkedBench's shape.
"""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated, Self

from pydantic import Field, model_validator

from runner.base.files import MAX_CONTENT_BYTES, read_json, write_atomically
from runner.base.model import Model, OneOrMore
from runner.base.problems import refuse, some
from runner.records.benchmark import benchmarks_folder
from runner.records.ids import digest, safe_name
from runner.records.schema import Mask, Name, Score

MAX_OPTIONS = 10
SAME = 1e-9
"""Utilities that differ by less are equal."""

Rules = Mapping[str, list[str]]
"""This maps an option to the cases in which it does nothing: `{"F": ["A=0 B=1", "D=0"]}`."""


def masks_of(options: int) -> list[str]:
    """Lists the masks in order of index. A mask's index is the mask read as a binary number."""
    return [format(index, f"0{options}b") for index in range(2**options)]


def representatives(options: int, inactive: Rules) -> list[int]:
    """Maps each index to the one with every inactive option off. Raises ValueError(cause, remedy)."""
    letters = ascii_uppercase[:options]
    bit = {letter: 1 << (options - 1 - position) for position, letter in enumerate(letters)}
    cases = []
    for option, written in inactive.items():
        for case in written:
            terms = [re.fullmatch(f"([{letters}])=([01])", t) for t in _terms(case.upper())]
            if option.upper() not in bit or not terms or not all(terms):
                remedy = f"Name options from A to {letters[-1]}, as in E: C=0."
                raise ValueError(f"says that {option} is inactive when {case!r}", remedy)
            cases.append((bit[option.upper()], [(bit[term[1]], term[2] == "1") for term in terms if term]))

    def representative(index: int) -> int:
        for option, terms in cases:
            if index & option and all(bool(index & other) == is_on for other, is_on in terms):
                return representative(index & ~option)
        return index

    return [representative(index) for index in range(2**options)]


def _terms(case: str) -> list[str]:
    return re.sub(r"\s*=\s*", "=", case).replace(",", " ").split()


class Reference(Model):
    instance: Name
    family: Name
    truth: dict[Mask, Score] = Field(min_length=2)
    inactive: dict[str, Annotated[list[Name], OneOrMore]] | None = None
    factors: dict[str, str] | None = None
    """This says what each option does, by its letter."""

    @property
    def options(self) -> int:
        return len(next(iter(self.truth)))

    @cached_property
    def utilities(self) -> list[float]:
        """Lists the utilities in order of their masks' index."""
        return [self.truth[mask] for mask in masks_of(self.options)]

    @cached_property
    def digest(self) -> str:
        return digest(self.utilities, 16)

    def broken_by(self, inactive: Rules) -> list[str]:
        """Returns the masks whose utility is not their representative's."""
        pairs = zip(masks_of(self.options), representatives(self.options, inactive), strict=True)
        return [mask for mask, other in pairs if abs(self.truth[mask] - self.utilities[other]) > SAME]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not 2 <= self.options <= MAX_OPTIONS:
            raise ValueError(f"has masks of {self.options} digits", f"Use 2 to {MAX_OPTIONS} options.")
        if odd := sorted(self.truth.keys() ^ set(masks_of(self.options))):
            remedy = f"Give one utility for each of the {2**self.options} masks of {self.options} digits."
            raise ValueError(f"is not a whole table ({some(odd)})", remedy)
        if broken := self.broken_by(self.inactive or {}):
            raise ValueError(f"has an inactive option that matters in {some(broken)}", "Correct `inactive`.")
        return self


def references_folder(site: Path, benchmark_id: str) -> Path:
    return benchmarks_folder(site) / benchmark_id / "references"


def read_reference(path: Path) -> Reference:
    """Other keys are ignored, because WhatWorkedBench's files may have more."""
    data = read_json(path, MAX_CONTENT_BYTES)
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if key.lower() in Reference.model_fields}
    return Reference.parse(data, path)


def write_reference(folder: Path, reference: Reference) -> None:
    text = json.dumps(reference.model_dump(exclude_none=True), indent=1)
    write_atomically(_file(folder, reference), text.encode() + b"\n")


def check_references(site: Path, benchmark_id: str, references: Iterable[Reference]) -> None:
    """Refuses tables that differ from those that the site's benchmark already has."""
    for reference in references:
        path = _file(references_folder(site, benchmark_id), reference)
        if path.exists() and read_reference(path).digest != reference.digest:
            remedy = "Another version is another benchmark: give these runs a new one."
            cause = f"is another table than these runs have for {reference.instance}"
            raise refuse(path, cause, remedy, code="conflict")


def add_references(site: Path, benchmark_id: str, references: Iterable[Reference]) -> None:
    """A table that the site already has is never replaced."""
    folder = references_folder(site, benchmark_id)
    for reference in references:
        if not _file(folder, reference).exists():
            write_reference(folder, reference)


def _file(folder: Path, reference: Reference) -> Path:
    return folder / f"{safe_name(reference.instance)}.json"
