"""Chooses the metric and filter that are the score."""

import shlex
from collections.abc import Callable
from pathlib import Path

from runner.base.problems import refuse, some
from runner.importers.lm_eval.samples import Document, Reading

_MOST_FLAGS = 8


def name_of(reading: Reading) -> str:
    """As the harness writes it, but for the filter that does nothing."""
    return ",".join(reading).removesuffix(",none")


def choose(
    documents: list[Document], is_score: Callable[[str], bool], wanted: str | None, file: Path, title: str
) -> Reading:
    """Several readings need no choice where they agree on every document."""
    readings = sorted({reading for document in documents for reading in document.values})
    columns = {reading: tuple(d.values.get(reading) for d in documents) for reading in readings}
    usable = [reading for reading in readings if is_score(reading[0]) and _are_fractions(columns[reading])]
    if not usable:
        found = some(map(name_of, readings)) or "none"
        cause = f"has no metric of {title} from 0 to 1 for each document, with higher better (found: {found})"
        raise refuse(file, cause, "Such a task cannot be ranked yet.")
    exact = [reading for reading in usable if wanted in (name_of(reading), ",".join(reading))]
    chosen = exact or [reading for reading in usable if wanted is None or wanted in reading]
    if len({columns[reading] for reading in chosen}) == 1:
        return chosen[0]
    flags = [
        f"--reward {shlex.quote(name_of(reading))} ({mean(columns[reading]):.1%})"
        for reading in chosen or usable
    ]
    cause = f"scores {title} in several ways" if chosen else f"has no score {wanted!r} for {title}"
    raise refuse(file, cause, f"Choose one: {some(flags, _MOST_FLAGS)}.")


def mean(values: tuple[float | None, ...]) -> float:
    return sum(value or 0 for value in values) / len(values)


def _are_fractions(values: tuple[float | None, ...]) -> bool:
    known = [value for value in values if value is not None]
    return bool(known) and all(0 <= value <= 1 for value in known)
