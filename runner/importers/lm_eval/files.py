"""Finds an evaluation's files: its results, and each task's samples, which share a time stamp."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jiter

from runner.base.files import check_values
from runner.base.problems import refuse
from runner.importers.base import Folder

_STAMP = re.compile(r"_(\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d(\.\d+)?)$")
_SAMPLES = re.compile(
    r'\s*\[?\s*\{(?=\s*"doc_id"\s*:.*"(doc"\s*:\s*\{|filter"|filtered_resps"|doc_hash"))', re.DOTALL
)
_RESULTS = re.compile(r'\s*\{\s*"results"\s*:\s*\{\s*"[^"]+"\s*:\s*\{[^{}]*"(alias|\w+,[\w -]+)"\s*:')


def find(folder: Folder) -> Iterator[Path]:
    """A results file stands for all its samples. A samples file that is named, or has none, stands alone."""
    jobs = [folder.take(name) for name in folder.ending_in(".json") if _RESULTS.match(folder.head(name))]
    for name in _samples_in(folder):
        path = folder.take(name)
        results = None if folder.is_one_file else results_beside(path)
        if results and results.name in folder.files:
            folder.take(results.name)
        jobs.append(results or path)
    yield from dict.fromkeys(jobs)


def _samples_in(folder: Folder) -> list[str]:
    return [
        name
        for name in folder.ending_in(".jsonl", ".json")
        if (name.startswith("samples_") and stamp_of(Path(name))) or _SAMPLES.match(folder.head(name))
    ]


def files_of(job: Path) -> tuple[Path | None, list[Path]]:
    """Returns the results file, if there is one, and the samples files that `job` stands for."""
    beside = Folder(job.parent, sorted(path.name for path in job.parent.iterdir() if path.is_file()), [], [])
    samples = [job.parent / name for name in _samples_in(beside)]
    if job in samples:
        return results_beside(job), [job]
    return job, [path for path in samples if results_beside(path) == job]


def results_beside(samples: Path) -> Path | None:
    """Samples without a time stamp belong to the folder's results, if it has only one such file."""
    stamp = stamp_of(samples)
    named = samples.parent.glob(f"*_{stamp}.json" if stamp else "results*.json")
    found = [path for path in named if not path.name.startswith(("samples_", ".")) and path != samples]
    return found[0] if len(found) == 1 else None


def stamp_of(path: Path) -> str | None:
    match = _STAMP.search(path.stem)
    return match[1] if match else None


def task_of(samples: Path, known: list[str]) -> str | None:
    """Early releases named the file after the model's arguments, and then the task."""
    stem = _STAMP.sub("", samples.stem)
    if stem.startswith("samples_") and (stamp_of(samples) or not known):
        return stem.removeprefix("samples_")
    endings = [task for task in known if f"_{stem}".endswith(f"_{task}")]
    return max(endings, key=len, default=known[0] if len(known) == 1 else None)


def parse(data: bytes, path: Path, place: str = "") -> Any:
    """The harness writes NaN for a figure that it could not compute."""
    check_values(data, path)
    try:
        return jiter.from_json(data, allow_inf_nan=True, cache_mode="keys")
    except ValueError as error:
        cause = f"is not valid JSON ({str(error).partition(' at line')[0]})"
        raise refuse(path, cause, "Copy the file again from the harness's output.", place) from None
