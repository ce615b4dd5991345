"""This module reads and grades Harbor's task folders, which are also Terminal-Bench's.

A task needs a network if its `task.toml` asks for one, or if `test.sh` or `solve.sh` seems to download
something. It is refused until the plan sets `network`. Tests write `/logs/verifier/reward.txt`, or named
rewards in `reward.json`. A task's digest is Harbor's `task_checksum` without `__pycache__`, so runs of both
can share a board. Tests that cannot download their tools leave the episode unscored, if they fail alike in a
fresh sandbox.

The trace ends with the last 200 kB of up to ten `.txt` and `.log` files in `/logs/agent`, and
`/logs/verifier/ctrf.json` is kept as the test report.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from runner.base.files import MB, read_text
from runner.base.problems import InputError, Problem, refuse
from runner.failures import EpisodeEnded, Misconfigured, SandboxFailed
from runner.records.settings import Value
from runner.sandboxes.base import File, Files, Result, Sandbox, Spec
from runner.tasks import harbor_files
from runner.tasks.base import Suite, SuiteTask, TaskInstance, VerifierResult, chosen
from runner.tasks.failed_setup import failed_download, has_failed_download, lacks_a_tool
from runner.tasks.harbor_config import REMEDY, HarborConfig, read_config
from runner.tasks.harbor_files import MAX_TASK_BYTES, digest_of
from runner.tasks.remote import page_of
from runner.tasks.variables import filled, references

DESCRIPTION = "a folder of Harbor tasks, each with a task.toml"
MAX_REPORT_BYTES = 10 * MB
MAX_REWARD_BYTES = 100_000

_SOLUTION_TIMEOUT = 3_600
_COMPOSE_FILES = ("docker-compose.yaml", "docker-compose.yml", "compose.yaml", "compose.yml")
_CANARY = re.compile(r"\A(?:\s*(?:<!--[^\n]*canary[^\n]*-->|#[^\n]*canary[^\n]*)[ \t]*\n)+\s*", re.IGNORECASE)
_DOWNLOAD = re.compile(
    rb"^[^#\n]*\b((apt|apt-get|pip3?|npm) (-\S+ )*install|uvx|curl .*https://)", re.MULTILINE
)
_ARCHIVE = "/tmp/proofboard-tests.tar"
_PACK = f'[ -n "$(ls -A /tests)" ] || exit 0; tar -cf {_ARCHIVE} -C / tests || rm -f {_ARCHIVE}; exit 1'
_RESTORE = f"rm -rf /tests && tar -xpf {_ARCHIVE} -C / && rm {_ARCHIVE}"
_CLEAR = "rm -rf /logs/verifier && mkdir -p /tests /logs/verifier && chmod 777 /logs/verifier"


@dataclass(kw_only=True)
class HarborTask(SuiteTask, TaskInstance):
    """Every episode meets it alike, so a copy of the task is its instance."""

    config: HarborConfig
    tests: Files
    solution: Files
    supplied: Mapping[str, str] = field(default_factory=dict, repr=False)
    image_has_tests: bool = False
    image_tests: bytes | None = field(default=None, repr=False)
    """This archive holds the image's own /tests as it was before the agent came, if it could be taken."""
    start_another: Callable[[], Sandbox] | None = field(default=None, repr=False)

    def begin(self, settings: dict[str, Value]) -> Self:
        return replace(self)

    def for_readers(self) -> str:
        return self.instruction

    def supply(self, variables: Mapping[str, str]) -> None:
        self.supplied = variables
        self.spec = replace(self.spec, env=filled(self.config.environment.env, variables))

    def prepare(self, sandbox: Sandbox, start_another: Callable[[], Sandbox]) -> None:
        self.start_another = start_another
        for user in {self.user, self.config.verifier.user} - {None}:
            if (result := sandbox.run(":", 60, user=user)).exit_code:
                raise Misconfigured(f"nothing runs as its user {user}: {result.output.strip()[-300:]}")
        if self.spec.context and "Dockerfile" not in self.spec.context:
            workdir = self.spec.workdir or sandbox.run("pwd", 60).output.strip()
            self._upload(sandbox, workdir, self.spec.context, self.user)
        if sandbox.run(_PACK, 120, user="0").exit_code:
            self.image_has_tests, self.image_tests = True, sandbox.read(_ARCHIVE, MAX_TASK_BYTES)
            sandbox.run(f"rm -f {_ARCHIVE}", 60, user="0")

    def _upload(self, sandbox: Sandbox, folder: str, files: Files, user: str | None) -> None:
        """Files belong to root, so those of a private checkout are opened up for any other user."""
        private = {
            name: file for name, file in files.items() if file.mode is not None and not file.mode & 0o4
        }
        if private and sandbox.run('[ "$(id -u)" = 0 ]', 60, user=user).exit_code:
            modes = {name: file.mode or 0 for name, file in private.items()}
            opened = {name: replace(files[name], mode=m | (m >> 6 & 0o5) * 0o11) for name, m in modes.items()}
            files = {**files, **opened}
        sandbox.put(folder, files)

    def solve(self, sandbox: Sandbox, timeout: float) -> str:
        if "solve.sh" not in self.solution:
            raise Misconfigured(f"the task {self.name} has no solution/solve.sh")
        result = self._run_solution(sandbox, timeout)
        if result.timed_out:
            raise EpisodeEnded("timeout", "AgentTimeout", result.output[-2_000:])
        return result.output

    def _run_solution(self, sandbox: Sandbox, timeout: float) -> Result:
        self._upload(sandbox, "/solution", self.solution, self.user)
        env = filled(self.config.solution.env, self.supplied)
        return sandbox.run("/solution/solve.sh", timeout, env=env, user=self.user)

    def verify(self, sandbox: Sandbox, timeout: float | None, answer: str | None) -> VerifierResult:
        result = self._test(sandbox, timeout)
        if (line := failed_download(result)) and self._cannot_be_graded(timeout):
            message = f"The tests cannot download their tools, even where no agent has been: {line}"
            failure = EpisodeEnded("infrastructure_error", "TestsNotInstalled", message)
            return VerifierResult({}, result.output, failure)
        return result

    def _cannot_be_graded(self, timeout: float | None) -> bool:
        """Tries the task's own solution and its tests in a fresh sandbox.

        Some tests do without what they could not download. So unless a solution ran well and still got no
        points, a tool must be seen to be missing.
        """
        assert self.start_another
        with suppress(SandboxFailed), closing(self.start_another()) as fresh:
            control = replace(self)
            control.prepare(fresh, self.start_another)
            is_solved = False
            if "solve.sh" in self.solution:
                solved = control._run_solution(fresh, self.timeout or _SOLUTION_TIMEOUT)
                is_solved = not (solved.exit_code or solved.timed_out or has_failed_download(solved.output))
            result = control._test(fresh, timeout)
            return bool(failed_download(result)) and (is_solved or lacks_a_tool(result))
        return False

    def _test(self, sandbox: Sandbox, timeout: float | None) -> VerifierResult:
        verifier = self.config.verifier
        if (cleared := self._clear(sandbox)).exit_code:
            return VerifierResult({}, cleared.output, EpisodeEnded("verifier_error", "TestsNotPlaced"))
        self._upload(sandbox, "/tests", self.tests, verifier.user)
        timeout, env = timeout or verifier.timeout_sec, filled(verifier.env, self.supplied)
        result = sandbox.run("/tests/test.sh", timeout, env=env, user=verifier.user)
        ctrf = sandbox.read("/logs/verifier/ctrf.json", MAX_REPORT_BYTES)
        try:
            if result.timed_out:
                raise EpisodeEnded("verifier_error", "VerifierTimeout")
            return VerifierResult(_rewards(sandbox), result.output, ctrf=ctrf)
        except EpisodeEnded as failure:
            return VerifierResult({}, result.output, failure, ctrf=ctrf)

    def _clear(self, sandbox: Sandbox) -> Result:
        """Undoes whatever the agent did where the tests and their verdict go."""
        if self.image_tests:
            sandbox.put("/", {_ARCHIVE: File(self.image_tests)})
        first = _RESTORE if self.image_tests else ":" if self.image_has_tests else "rm -rf /tests"
        return sandbox.run(f"{first} && {_CLEAR}", 120, user="0")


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
    for path in filter(Path.exists, (folder / "environment" / name for name in _COMPOSE_FILES)):
        raise refuse(path, "is not supported: a task gets one container", REMEDY)
    context = harbor_files.environment(folder)
    tests, solution = (harbor_files.uploaded(folder, name) for name in ("tests", "solution"))
    if "test.sh" not in tests:
        raise refuse(folder, "has no tests/test.sh", "Add it, and keep it out of .harborignore.")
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
    )
    downloads = spec.network and _DOWNLOAD.search(tests["test.sh"].data) is not None
    solves_online = _DOWNLOAD.search(solution.get("solve.sh", File()).data) is not None
    asks = environment.network_mode == "public" or environment.allow_internet is True
    category = config.metadata.get("category")
    return HarborTask(
        name=str(config.task.get("name") or folder.name),
        digest=digest_of(folder),
        category=str(category) if category else None,
        instruction=read_instruction(folder),
        url=page_of(folder),
        spec=spec,
        user=config.agent.user,
        timeout=config.agent.timeout_sec,
        downloads=downloads,
        needs_network=spec.network and (asks or downloads or solves_online),
        asks_for=[
            one for table in (environment, config.verifier, config.solution) for one in references(table.env)
        ],
        config=config,
        tests=_with_script(tests, "test.sh"),
        solution=_with_script(solution, "solve.sh"),
    )


def read_instruction(folder: Path) -> str:
    return _CANARY.sub("", read_text(folder / "instruction.md").replace("\r\n", "\n"))


def _with_script(files: dict[str, File], name: str) -> Files:
    """A script must run even if it was saved on Windows or lost its executable bit."""
    if name not in files:
        return files
    return files | {name: File(files[name].data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"), True)}
