"""Runs on disk: `results/<benchmark>/<run id>/run.json`, with its traces beside it."""

import json
from collections.abc import Mapping
from pathlib import Path

from runner.records.files import read_json, write_atomically
from runner.records.problems import refuse
from runner.records.schema import SCHEMA_VERSION, Run

RUN_FILE = "run.json"
MAX_RUN_VALUES = 1_000_000
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def run_folder(site: Path, benchmark: str, run_id: str) -> Path:
    return site / "results" / benchmark / run_id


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
            raise refuse(path, f"is {value!r} but the folder is named {folder.name!r}", remedy, key)
    return run


def serialise(run: Run) -> bytes:
    """One key or episode a line, so that a pull request's diff can be read."""
    head = run.model_dump(mode="json", exclude_defaults=True, exclude={"episodes"})
    lines = [f'  "{key}": {_as_json(value)},\n' for key, value in head.items()]
    episodes = episodes_json(run, start=b"    {", between=b",\n")
    return b'{\n%s  "episodes": [\n%s\n  ]\n}\n' % ("".join(lines).encode(), episodes)


def episodes_json(run: Run, start: bytes, between: bytes, with_defaults: bool = False) -> bytes:
    """The episodes as JSON objects that open with `start`, without nulls that can be left out.

    One call and a replacement are twice as fast as a call for each episode. That is safe because
    `task` is an episode's first key, and in JSON text a quotation mark is always escaped.
    """
    listed = run.__pydantic_serializer__.to_json(
        run, include={"episodes"}, exclude_defaults=not with_defaults, exclude_none=with_defaults
    )
    inside = listed.removeprefix(b'{"episodes":[{').removesuffix(b"]}")
    return start + inside.replace(b'},{"task":', b'}%s%s"task":' % (between, start)) if run.episodes else b""


def write_run(site: Path, run: Run, files: Mapping[str, bytes] | None = None) -> None:
    """Writes the run's files first, so that run.json never names one that is not there."""
    folder = run_folder(site, run.benchmark, run.id)
    for name, data in (files or {}).items():
        write_atomically(folder / name, data)
    write_atomically(folder / RUN_FILE, serialise(run))
