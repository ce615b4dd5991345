"""A run is stored as `results/<benchmark>/<run id>/run.json`, with its traces beside it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec

from runner.base.files import MB, read_bytes, read_json, write_atomically
from runner.base.problems import InputError, refuse
from runner.records.ids import digest
from runner.records.schema import SCHEMA_VERSION, Episode, Run

RUN_FILE = "run.json"
MAX_RUN_VALUES = 1_000_000
MAX_RUN_BYTES = 500 * MB


class Filed(NamedTuple):
    """This is a run, and where each of its files lies, by the file's name in the run's folder."""

    run: Run
    files: dict[str, Path]


def run_folder(site: Path, benchmark: str, run_id: str) -> Path:
    return site.joinpath("results", benchmark, run_id)


def read_run(path: Path) -> Run:
    data = read_json(path, values=MAX_RUN_VALUES)
    version = data.get("schema_version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > SCHEMA_VERSION:
        cause = f"is {version}, and this Proofboard reads up to {SCHEMA_VERSION}"
        raise refuse(path, cause, "Upgrade Proofboard.", "schema_version")
    if version == str(SCHEMA_VERSION):
        data["schema_version"] = SCHEMA_VERSION
    run = Run.parse(data, path)
    for key, value, folder in (("id", run.id, path.parent), ("benchmark", run.benchmark, path.parent.parent)):
        if value != folder.name:
            remedy = f"Correct it, or move the file to results/{run.benchmark}/{run.id}/{RUN_FILE}."
            cause = f"is {value!r} but the folder is named {folder.name!r}"
            raise refuse(path, cause, remedy, key, code="conflict")
    return run


def serialise(run: Run) -> bytes:
    """Writes one key or episode a line, so that a pull request's diff can be read."""
    head = run.model_dump(mode="json", exclude_defaults=True, exclude={"episodes"})
    lines = [b'  "%s": %s,\n' % (key.encode(), _on_one_line(value)) for key, value in head.items()]
    episodes = ",\n".join(f"    {e.model_dump_json(exclude_defaults=True)}" for e in run.episodes).encode()
    return b'{\n%s  "episodes": [\n%s\n  ]\n}\n' % (b"".join(lines), episodes)


def _on_one_line(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def write_run(site: Path, run: Run, files: Mapping[str, bytes] | None = None) -> None:
    """Writes the run's files first, so that run.json never names one that is not there."""
    folder = run_folder(site, run.benchmark, run.id)
    for name, data in (files or {}).items():
        write_atomically(folder / name, data)
    write_atomically(folder / RUN_FILE, serialise(run))


def stored_runs(site: Path, benchmark: str) -> Iterator[Run]:
    """Yields the runs that can be read. `validate` reports the others."""
    for path in sorted((site / "results" / benchmark).glob(f"[!.]*/{RUN_FILE}")):
        if not (path.is_symlink() or path.parent.is_symlink()):
            with suppress(InputError):
                yield read_run(path)


def with_files(site: Path, run: Run) -> Filed:
    folder = run_folder(site, run.benchmark, run.id)
    paths = (path for path in sorted(folder.rglob("*")) if path.is_symlink() or path.is_file())
    return Filed(run, {p.relative_to(folder).as_posix(): p for p in paths if p != folder / RUN_FILE})


def by_episode(files: Mapping[str, Path]) -> Callable[[Episode], dict[str, Path]]:
    """Returns a function that picks an episode's files: those in its folder, `traces/<task>`."""
    folders: dict[tuple[str, ...], dict[str, Path]] = defaultdict(dict)
    for name, path in files.items():
        folders[tuple(name.split("/")[:2])][name] = path

    def files_of(episode: Episode) -> dict[str, Path]:
        own = (folders[tuple(name.split("/")[:2])] for name in episode.files())
        return {name: path for folder in own for name, path in folder.items()}

    return files_of


def digest_of_files(files: Mapping[str, Path]) -> str | None:
    sums = {name: sha256(read_bytes(path, MAX_RUN_BYTES)).hexdigest() for name, path in files.items()}
    return digest(sums) if sums else None
