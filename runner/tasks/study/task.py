"""A study's task, and what one episode of it is given at a revision and a tier."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from runner.base.files import MB
from runner.experiments.lab import Lab
from runner.failures import EpisodeEnded
from runner.records.reference import Reference
from runner.records.settings import Value
from runner.sandboxes.base import File, Files, Sandbox, Spec
from runner.tasks.base import Verdict
from runner.tasks.study.config import TaskConfig
from runner.tasks.study.environment import WORKSPACE, below
from runner.tasks.study.sources import Source

SOURCE_FOLDER, SKILL_FILE, CHECKS = "source", "SKILL.md", "/checks"
TIMEOUT, CHECK_TIMEOUT = 1_800, 300
MAX_WORKSPACE_BYTES = 200 * MB
_ARCHIVE = "/tmp/.workspace.tar.gz"


@dataclass(frozen=True)
class Release:
    """The library at one revision."""

    library: str
    source: Source
    spec: Spec
    skill: str | None
    skill_in_prompt: bool

    def at(self, tier: Value) -> tuple[str, Files]:
        """What the prompt opens with, and what the workspace holds."""
        opening = f"The library {self.library} is installed."
        if tier == "clone":
            return f"{opening} Its source is in {SOURCE_FOLDER}/.", below(SOURCE_FOLDER, self.source.files)
        if tier == "skill" and self.skill:
            pointer = (
                f"\n{self.skill.strip()}" if self.skill_in_prompt else f" {SKILL_FILE} says how to use it."
            )
            return opening + pointer, {SKILL_FILE: File(self.skill.encode())}
        return opening, {}


@dataclass
class StudyTask:
    name: str
    digest: str
    category: str | None
    graded: bool
    config: TaskConfig
    inputs: Files
    check_files: Files
    releases: dict[str, Release]
    reference: Reference | None = None
    downloads: bool = False

    def begin(self, settings: dict[str, Value]) -> "_Exercise":
        release = self.releases[str(settings["library_revision"])]
        opening, files = release.at(settings["tier"])
        hints = list(self.config.hints) if settings.get("hints", True) else []
        instruction = f"{opening}\n\n{self.config.prompt}"
        return _Exercise(self, instruction, release.spec, {**files, **self.inputs}, hints)


@dataclass
class _Exercise:
    task: StudyTask
    instruction: str
    spec: Spec
    workspace: Files
    hints: list[str]
    user: str | None = None
    timeout: float | None = TIMEOUT
    lab: Lab | None = None
    _start_another: Callable[[], Sandbox] | None = None
    _solved: str | None = None
    _last_verdict: Verdict | None = None

    def prepare(self, sandbox: Sandbox, start_another: Callable[[], Sandbox]) -> None:
        self._start_another = start_another
        if self.workspace:
            sandbox.put(WORKSPACE, self.workspace)

    def solve(self, sandbox: Sandbox, timeout: float) -> str:
        if not (solution := self.task.config.solution):
            raise EpisodeEnded("agent_error", "NoSolution", "The task gives no `solution`.")
        sandbox.put("/solution", {"solve.sh": File(solution.encode())})
        result = sandbox.run(". /solution/solve.sh", timeout)
        if result.timed_out:
            raise EpisodeEnded("timeout", "AgentTimeout", result.output[-2_000:])
        self._solved = result.output
        return result.output

    def hint(self, sandbox: Sandbox, timeout: float | None, answer: str | None) -> str | None:
        if not self.hints:
            return None
        verdict = self.verify(sandbox, timeout, answer)
        if verdict.rewards == {"reward": 0}:
            return self.hints.pop(0)
        self._last_verdict = verdict
        return None

    def verify(self, sandbox: Sandbox, timeout: float | None, answer: str | None) -> Verdict:
        config, answer = self.task.config, answer or self._solved
        if self._last_verdict:
            return self._last_verdict
        if config.check:
            return self._check(config.check, sandbox, timeout or CHECK_TIMEOUT, answer or "")
        return Verdict({"reward": float(config.accepts(answer))} if config.graded else {}, "")

    def _check(self, script: str, sandbox: Sandbox, timeout: float, answer: str) -> Verdict:
        """In another sandbox, on a copy: the agent may carry on, and may have left a process watching."""
        assert self._start_another
        sandbox.run(f"rm -rf {_ARCHIVE}; tar -czf {_ARCHIVE} -C {WORKSPACE} .", timeout)
        archive = sandbox.read(_ARCHIVE, MAX_WORKSPACE_BYTES)
        sandbox.run(f"rm -f {_ARCHIVE}", 60)
        if archive is None:
            cause = f"The workspace is gone, or packs to over {MAX_WORKSPACE_BYTES // MB} MB."
            return Verdict({}, "", EpisodeEnded("verifier_error", "WorkspaceUnreadable", cause))
        with closing(self._start_another()) as other:
            other.put("/", {_ARCHIVE.lstrip("/"): File(archive)})
            other.run(f"tar -xzf {_ARCHIVE} --no-same-owner", timeout)
            other.put(CHECKS, {**self.task.check_files, ".answer": File(answer.encode(errors="replace"))})
            result = other.run(f"set -e\n{script}", timeout, env={"ANSWER_FILE": f"{CHECKS}/.answer"})
        if result.timed_out:
            return Verdict({}, result.output, EpisodeEnded("verifier_error", "VerifierTimeout"))
        return Verdict({"reward": float(result.exit_code == 0)}, result.output)
