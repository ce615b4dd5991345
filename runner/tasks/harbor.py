"""This module reads and grades Harbor's task folders, which are also Terminal-ExperimentTools's."""

import json
import math
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dirhash import dirhash

from runner.base.files import MB, read_bytes, read_text
from runner.base.problems import InputError, Problem, refuse
from runner.failures import EpisodeEnded, Misconfigured
from runner.records.settings import Value
from runner.sandboxes.base import File, Files, Sandbox, Spec
from runner.tasks.base import Suite, SuiteTask, TaskInstance, VerifierResult, chosen
from runner.tasks.harbor_config import REMEDY, HarborConfig, read_config

DESCRIPTION = "a folder of Harbor tasks, each with a task.toml"
MAX_TASK_BYTES = 500 * MB
MAX_REWARD_BYTES = 100_000

_COMPOSE_FILES = ("docker-compose.yaml", "docker-compose.yml", "compose.yaml", "compose.yml")
_CANARY = re.compile(r"\A(?:\s*(?:<!--[^\n]*canary[^\n]*-->|#[^\n]*canary[^\n]*)[ \t]*\n)+\s*", re.IGNORECASE)
_DOWNLOAD = re.compile(
    rb"^[^#\n]*\b((apt|apt-get|pip3?|npm) (-\S+ )*install|uvx|curl .*https://)", re.MULTILINE
)
# Whatever the agent put where the tests and their verdict go is removed first.
_CLEAR = "rm -rf /tests /logs/verifier; mkdir -p /tests /logs/verifier; chmod 777 /logs/verifier"


@dataclass(kw_only=True)
class HarborTask(SuiteTask, TaskInstance):
    """Every episode meets it alike, so the task is its own instance."""

    config: HarborConfig
    tests: Files
    solution: Files

    def begin(self, settings: dict[str, Value]) -> Self:
        return self

    def solve(self, sandbox: Sandbox, timeout: float) -> str:
        if "solve.sh" not in self.solution:
            raise Misconfigured(f"the task {self.name} has no solution/solve.sh")
        sandbox.put("/solution", self.solution)
        result = sandbox.run("/solution/solve.sh", timeout, env=self.config.solution.env, user=self.user)
        if result.timed_out:
            raise EpisodeEnded("timeout", "AgentTimeout", result.output[-2_000:])
        return result.output

    def verify(self, sandbox: Sandbox, timeout: float | None, answer: str | None) -> VerifierResult:
        verifier = self.config.verifier
        sandbox.run(_CLEAR, 60, user="0")
        sandbox.put("/tests", self.tests)
        timeout = timeout or verifier.timeout_sec
        result = sandbox.run("/tests/test.sh", timeout, env=verifier.env, user=verifier.user)
        try:
            if result.timed_out:
                raise EpisodeEnded("verifier_error", "VerifierTimeout")
            return VerifierResult(_rewards(sandbox), result.output)
        except EpisodeEnded as failure:
            return VerifierResult({}, result.output, failure)


def _rewards(sandbox: Sandbox) -> dict[str, float]:
    """Reads reward.json, or failing that reward.txt."""
    as_json = sandbox.read("/logs/verifier/reward.json", MAX_REWARD_BYTES)
    data = as_json if as_json is not None else sandbox.read("/logs/verifier/reward.txt", MAX_REWARD_BYTES)
    if data is None:
        raise EpisodeEnded("verifier_error", "RewardFileMissing", "The tests wrote no reward file.")
    try:
        written = json.loads(data) if as_json is not None else {"reward": data}
        rewards = {key: float(value) for key, value in written.items()}
        if rewards and all(map(math.isfinite, rewards.values())):
            return rewards
    except (ValueError, TypeError, AttributeError, RecursionError, OverflowError):
        pass
    start = data[:100].decode(errors="replace")
    raise EpisodeEnded("verifier_error", "RewardFileInvalid", f"It holds {start!r}.")


def read(folder: Path, only: list[str]) -> Suite | None:
    found = [folder] if (folder / "task.toml").exists() else [p.parent for p in folder.glob("*/task.toml")]
    if not (folders := {path.name: path for path in sorted(found)}):
        return None
    problems: list[Problem] = []
    tasks: list[SuiteTask] = []
    for name in chosen(folders, only, folder):
        try:
            tasks.append(_read_task(folders[name].resolve()))
        except InputError as error:
            problems += error.problems
    repeated = (name for name, times in Counter(task.name for task in tasks).items() if times > 1)
    problems += (Problem(str(folder), f"has several tasks named {name}", "Rename one.") for name in repeated)
    if problems:
        raise InputError(*problems)
    return Suite(tasks)


def _read_task(folder: Path) -> HarborTask:
    config = read_config(folder / "task.toml")
    environment = config.environment
    context, tests, solution = (_files(folder, name) for name in ("environment", "tests", "solution"))
    for name in filter(context.__contains__, _COMPOSE_FILES):
        raise refuse(folder / "environment" / name, "is not supported: a task gets one container", REMEDY)
    if "test.sh" not in tests:
        raise refuse(folder, "has no tests/test.sh", "Add it; it must write /logs/verifier/reward.txt.")
    if "Dockerfile" not in context and not environment.docker_image:
        raise refuse(folder, "has neither environment/Dockerfile nor a docker_image", "Add one of the two.")
    spec = Spec(
        context,
        image=environment.docker_image,
        build_timeout=environment.build_timeout_sec,
        cpus=environment.cpus,
        memory_mb=environment.memory_mb or environment.memory or Spec.memory_mb,
        network=environment.network_mode != "no-network" and environment.allow_internet is not False,
        workdir=environment.workdir,
        env=environment.env,
    )
    category = config.metadata.get("category")
    return HarborTask(
        name=str(config.task.get("name") or folder.name),
        # This is Harbor's `task_checksum`, so that imported runs and ours can share a benchmark.
        digest=dirhash(folder, "sha256", ignore=["__pycache__/"]),
        category=str(category) if category else None,
        instruction=_CANARY.sub("", read_text(folder / "instruction.md").replace("\r\n", "\n")),
        spec=spec,
        user=config.agent.user,
        timeout=config.agent.timeout_sec,
        downloads=spec.network and _DOWNLOAD.search(tests["test.sh"].data) is not None,
        config=config,
        tests=_with_script(tests, "test.sh"),
        solution=_with_script(solution, "solve.sh"),
    )


def _files(task: Path, name: str) -> dict[str, File]:
    files, room = {}, MAX_TASK_BYTES
    for path in [task / name, *sorted((task / name).rglob("*"))]:
        if path.is_symlink() and (path.is_dir() or not path.resolve().is_relative_to(task)):
            raise refuse(path, "is a link to a folder, or out of the task", "Replace it with a copy.")
        if path.is_file() and "__pycache__" not in path.parts:
            if (room := room - path.stat().st_size) < 0:
                cause = f"holds over {MAX_TASK_BYTES // MB} MB"
                raise refuse(task / name, cause, "Put large files in an image.")
            file = File(read_bytes(path, MAX_TASK_BYTES), os.access(path, os.X_OK))
            files[path.relative_to(task / name).as_posix()] = file
    return files


def _with_script(files: dict[str, File], name: str) -> Files:
    """A script must run even if it was saved on Windows or lost its executable bit."""
    if name not in files:
        return files
    return files | {name: File(files[name].data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"), True)}
