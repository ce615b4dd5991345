"""A family of workflows is made of one pipeline with six options, and some sources of real data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from runner.records.reference import Rules

SEED = 20260907
"""This is WhatWorkedBench's seed for splits and noise, so that our tables equal its tables."""

Array = NDArray[Any]
Data = TypeVar("Data")


@dataclass(frozen=True)
class Source(Generic[Data]):
    """`load` is given the path of each of `files`, which lie in the user's folder of sources.

    `suites` names the shipped suites that have the source, by their number of options.
    """

    name: str
    title: str
    credit: str
    licence: str
    load: Callable[..., Data]
    suites: tuple[int, ...] = (4,)
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Family(Generic[Data]):
    name: str
    pipeline: Callable[..., float]
    """It takes the data and options A to F, and returns the utility. Agents read its source alone."""
    options: Mapping[str, str]
    """This says what each of the pipeline's options does, in order."""
    utility: str
    describe: Callable[[Data], dict[str, Any]]
    """It returns what an agent is told of the data, which must not depend on any configuration's result."""
    sources: list[Source[Data]]
    inactive: Rules = field(default_factory=dict)


def quartiles(values: Array) -> list[float]:
    """Returns the least value, the three quartiles and the greatest, to four digits."""
    return [float(f"{value:.4g}") for value in np.percentile(values, [0, 25, 50, 75, 100])]
