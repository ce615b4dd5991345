"""Finds Harbor's files and reads the fields that we use. Nothing else in them is ever looked at."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from runner.base.files import MAX_JSON_BYTES, decode, read_bytes
from runner.base.problems import InputError, Problem, refuse, warning
from runner.importers.base import Folder, is_hidden
from runner.importers.common import tolerating, with_zone

T = TypeVar("T")

_COPY_AGAIN = "Copy it again from the job."


class Timing(Struct):
    started_at: datetime | None = None
    finished_at: datetime | None = None


class ModelUsage(Struct):
    n_output_tokens: int | None = None


class Usage(Struct):
    n_input_tokens: int | None = None
    n_cache_tokens: int | None = None
    n_output_tokens: int | None = None
    cost_usd: float | None = None
    model_usage: dict[str, ModelUsage] | None = None


class Verdict(Struct):
    rewards: dict[str, float | None] | None = None


class Failure(Struct):
    exception_type: str = "Exception"
    exception_message: Any = None


class ModelInfo(Struct):
    name: str | None = None
    provider: str | None = None


class AgentInfo(Struct):
    name: str | None = None
    version: str | None = None
    model_info: ModelInfo | None = None


class Phase(Struct, kw_only=True):
    """This is what a whole trial and one step of a multi-step trial have in common."""

    step_name: str = ""
    agent_result: Usage | None = None
    verifier_result: Verdict | None = None
    exception_info: Failure | None = None
    agent_execution: Timing | None = None
    verifier: Timing | None = None


class SourceTrial(Struct):
    """This is the trial that a regrade graded again."""

    action: str = "regrade"
    trial_id: str | None = None


class Trial(Phase, kw_only=True):
    task_name: Annotated[str, Meta(pattern=r"\S", max_length=500)]
    id: str | None = None
    task_id: Any = None
    trial_uri: str | None = None
    source: str | None = None
    task_checksum: str | None = None
    config: dict[str, Raw] = {}
    agent_info: AgentInfo | None = None
    step_results: list[Phase] | None = None
    reward_valid: bool | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None
    folder: str = msgspec.field(default="", name="(set on reading)")
    regrade_of: SourceTrial | None = msgspec.field(default=None, name="(also set on reading)")


class _Derived(Struct):
    source_trial: SourceTrial | None = None


class PlannedTask(Struct):
    name: str | None = None
    path: str | None = None
    source: str | None = None


class PlannedTrial(Struct):
    task: PlannedTask


class Release(Struct):
    version: str | None = None


class Lock(Struct):
    harbor: Release | None = None
    trials: list[PlannedTrial] = []


class Eval(Struct):
    n_errors: int | None = None
    metrics: list[dict[str, Any]] = []
    reward_stats: dict[str, dict[str, list[Raw]]] | None = None


class Stats(Struct):
    evals: dict[str, Eval] = {}
    n_input_tokens: int | None = None
    n_output_tokens: int | None = None


class Summary(Struct):
    id: str | None = None
    finished_at: datetime | None = None
    n_total_trials: int | None = None
    stats: Stats | None = None


class _Signature(Struct):
    task_name: str | None = None
    task: dict[str, Raw] | None = None


class HarborJob(Struct):
    path: Path
    config: dict[str, Any]
    summary: Summary | None
    lock: Lock | None
    trials: list[Trial]
    """They are in order of start time, then trial id."""
    unread: list[PlannedTask]
    """These are the tasks of trials that are unfinished or damaged."""

    @property
    def is_unfinished(self) -> bool:
        return bool(self.unread) or (self.summary is not None and self.summary.finished_at is None)


def read(path: str, shape: type[T]) -> T:
    data = read_bytes(path, MAX_JSON_BYTES)
    try:
        try:
            return msgspec.json.decode(data, type=shape)
        except msgspec.DecodeError:
            # The file may have another encoding, or hold NaN as Python writes it.
            tidy = json.loads(decode(data, path), parse_constant=lambda _: None)
            return msgspec.json.decode(json.dumps(tidy), type=shape, strict=False)
    except RecursionError:
        raise refuse(path, "is nested too deeply to be a Harbor file", _COPY_AGAIN) from None
    except (ValueError, msgspec.MsgspecError) as error:
        raise refuse(path, f"cannot be read as Harbor wrote it ({error})", _COPY_AGAIN) from None


def _subfolders(folder: Path | str) -> list[str]:
    with os.scandir(folder) as entries:
        return [e.path for e in entries if e.is_dir() and not is_hidden(e.name)]


def _is_trial(folder: Path | str) -> bool:
    for name in ("config.json", "result.json"):
        with suppress(InputError):
            signature = read(os.path.join(folder, name), _Signature)
            if signature.task is not None or signature.task_name is not None:
                return True
    return False


def find(folder: Folder) -> Iterator[Path]:
    """A job is any folder that holds trials, whether or not its own files came along."""
    if folder.is_top and not folder.is_one_file and _is_trial(folder.path):
        yield folder.take_all()
    elif any(_is_trial(f"{folder.path}/{name}") for name in folder.folders):
        if "config.json" in folder.files:
            folder.take_all()
        folder.folders = [name for name in folder.folders if not _is_trial(f"{folder.path}/{name}")]
        yield folder.path


def read_job(path: Path, report: list[Problem]) -> HarborJob:
    def optional(name: str, shape: type[T]) -> T | None:
        if not alone and os.path.exists(file := f"{path}/{name}"):
            with tolerating(report, "The trials were imported without it."):
                return read(file, shape)
        return None

    alone = _is_trial(path)
    trials, unread, running = [], [], []
    for folder in [str(path)] if alone else sorted(_subfolders(path)):
        try:
            trials.append(read_trial(folder))
        except InputError as error:
            if os.path.lexists(folder + "/result.json"):
                if not any(map(_is_trial, _subfolders(folder))):  # Otherwise it is a job of its own.
                    report.extend(error.problems)
            elif _is_trial(folder):
                running.append(folder)
            with suppress(InputError):
                unread.append(read(folder + "/config.json", PlannedTrial).task)
    if running:
        others = f", nor have {len(running) - 1:,} more trials" if len(running) > 1 else ""
        remedy = "Import again once it has finished."
        report.append(warning(running[0], f"has no result.json{others}", remedy))
    latest = datetime.max.replace(tzinfo=UTC)
    trials.sort(key=lambda t: (with_zone(t.started_at) if t.started_at else latest, t.id or t.folder))
    config = optional("config.json", dict[str, Any]) or {}
    summary, lock = optional("result.json", Summary), optional("lock.json", Lock)
    return HarborJob(path, config, summary, lock, trials, unread)


def read_trial(folder: str) -> Trial:
    trial = read(file := f"{folder}/result.json", Trial)
    trial.folder = folder
    try:
        origin = msgspec.json.decode(trial.config.get("source_trial", b"null"), type=SourceTrial | None)
    except msgspec.DecodeError as error:
        raise refuse(file, str(error), _COPY_AGAIN, "config.source_trial") from None
    if origin and origin.action == "regrade":
        if not origin.trial_id:
            # A config may name the original only by its path. Harbor then writes the id into the lock.
            with suppress(InputError):
                origin = read(f"{folder}/lock.json", _Derived).source_trial or origin
        trial.regrade_of = origin
    return trial
