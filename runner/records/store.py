"""Runs on disk: `results/<benchmark>/<run id>/run.json`, with its traces beside it."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from runner.records.files import read_json, write_atomically
from runner.records.light import is_light, parse_lightly
from runner.records.problems import refuse
from runner.records.schema import SCHEMA_VERSION, Run

RUN_FILE = "run.json"
MAX_RUN_VALUES = 1_000_000


def run_folder(site: Path, benchmark: str, run_id: str) -> Path:
    return site.joinpath("results", benchmark, run_id)


def read_run(path: Path, *, lightly: bool = False) -> Run:
    data = read_json(path, values=MAX_RUN_VALUES)
    version = data.get("schema_version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > SCHEMA_VERSION:
        cause = f"is {version}, and this Proofboard reads up to {SCHEMA_VERSION}"
        raise refuse(path, cause, "Upgrade Proofboard.", "schema_version")
    if version == str(SCHEMA_VERSION):
        data["schema_version"] = SCHEMA_VERSION
    run = (parse_lightly if lightly else Run.parse)(data, path)
    for key, value, folder in (("id", run.id, path.parent), ("benchmark", run.benchmark, path.parent.parent)):
        if value != folder.name:
            remedy = f"Correct it, or move the file to results/{run.benchmark}/{run.id}/{RUN_FILE}."
            raise refuse(path, f"is {value!r} but the folder is named {folder.name!r}", remedy, key)
    return run


def serialise(run: Run) -> bytes:
    """One key or episode a line, so that a pull request's diff can be read."""
    head = run.model_dump(mode="json", exclude_defaults=True, exclude={"episodes"})
    lines = [b'  "%s": %s,\n' % (key.encode(), _on_one_line(value)) for key, value in head.items()]
    episodes = b"    " + b",\n    ".join(episode_lines(run)) if run.episodes else b""
    return b'{\n%s  "episodes": [\n%s\n  ]\n}\n' % (b"".join(lines), episodes)


def _on_one_line(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def episode_lines(run: Run) -> list[bytes]:
    """Each episode as a JSON object, without the keys that hold their defaults."""
    if is_light(run):
        return list(map(msgspec.json.encode, run.episodes))
    return [episode.model_dump_json(exclude_defaults=True).encode() for episode in run.episodes]


def write_run(site: Path, run: Run, files: Mapping[str, bytes] | None = None) -> None:
    """Writes the run's files first, so that run.json never names one that is not there."""
    folder = run_folder(site, run.benchmark, run.id)
    for name, data in (files or {}).items():
        write_atomically(folder / name, data)
    write_atomically(folder / RUN_FILE, serialise(run))
