"""What a family of workflows is made of: sources of real data, and one pipeline with six options."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from runner.records.reference import Rules

SEED = 20260907
"""WhatWorkedBench's seed for splits and noise. With it, our tables are its tables."""

Array = NDArray[Any]
Data = TypeVar("Data")


@dataclass(frozen=True)
class Source(Generic[Data]):
    name: str
    title: str
    credit: str
    licence: str
    load: Callable[..., Data]
    """Takes the path of each of `files`."""
    suites: tuple[int, ...] = (4,)
    """The shipped suites that it is in, by their number of options."""
    files: tuple[str, ...] = ()
    """What it reads from the user's folder of sources."""


@dataclass(frozen=True)
class Family(Generic[Data]):
    name: str
    pipeline: Callable[..., float]
    """From the data and options A to F to the utility. Agents read its source, so it stands alone."""
    options: Mapping[str, str]
    """What each of the pipeline's options does, in order."""
    utility: str
    describe: Callable[[Data], dict[str, Any]]
    """What an agent is told of the data. It must not depend on any configuration's result."""
    sources: list[Source[Data]]
    inactive: Rules = field(default_factory=dict)


def quartiles(values: Array) -> list[float]:
    """From the least to the greatest, to four digits."""
    return [float(f"{value:.4g}") for value in np.percentile(values, [0, 25, 50, 75, 100])]
