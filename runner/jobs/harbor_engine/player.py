"""Plays each episode as a Harbor job of one trial, so that our schedule decides what is played and when."""

import json
import re
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from runner.agents.spending import Prices, spend
from runner.base.files import write_atomically
from runner.base.folders import work_file
from runner.base.problems import InputError, refuse
from runner.failures import Misconfigured
from runner.importers.harbor.agents import version_of
from runner.importers.harbor.files import Trial, read_trial
from runner.jobs.episode import NotPlayed, PlannedEpisode, PlayResult
from runner.jobs.harbor_engine import program, trials
from runner.jobs.harbor_engine.entries import HarborEntry
from runner.jobs.harbor_engine.environment import Environment
from runner.jobs.harbor_engine.suite import Task
from runner.jobs.ledger import Ledger
from runner.plan import Plan
from runner.privacy.redaction import Redactor, is_secret_name
from runner.records.ids import digest, slug
from runner.records.schema import Attempt, Retry

MOST_TASKS_TO_INSTALL_IN = 3
_UNCOUNTED = "uncounted"
"""This file names a job's entry until what its trial spent is in the ledger."""
_MAY_PASS = re.compile(
    r"\w*(RateLimit|InternalServer|Overloaded|Unavailable|Connection|Stalled|StartTimeout)\w*"
)


@dataclass
class Player:
    site: Path
    file: Path
    plan: Plan
    tasks: list[Task]
    environment: Environment

    def check(self, entries: list[HarborEntry], needs_keys: bool) -> None:
        """Harbor checks the agents, their settings and keys, the tasks and the sandbox."""
        groups: dict[str, list[HarborEntry]] = {}
        for entry in entries:
            groups.setdefault(digest([entry.shared, self.environment.of(entry)], 32), []).append(entry)
        for group in groups.values():
            with tempfile.TemporaryDirectory() as folder:
                more = {"skip_credential_checks": not needs_keys}
                if said := self._run(Path(folder), group, self.tasks, more, "--dry-run"):
                    raise refuse(self.file, f"is refused by Harbor ({said})", "Nothing was played.")

    def installed_version(self, entry: HarborEntry) -> str | None:
        """Has Harbor install the agent, which calls no model. If an image is broken, the next is tried."""
        for task in self.tasks[:MOST_TASKS_TO_INSTALL_IN]:
            trial = self._trial(self._new_folder(entry, task), entry, task, install_only=True)
            if not (said := trials.failure_of(trial, Redactor(self._private))):
                return version_of(trial)
        raise Misconfigured(f"Harbor could not set up {entry.agent} ({said})")

    def play(self, planned: PlannedEpisode) -> PlayResult:
        """The retries are ours, since Harbor's own would delete what the earlier tries cost."""
        entry, task, retries = planned.entry, planned.task, list[Retry]()
        assert isinstance(entry, HarborEntry)
        assert isinstance(task, Task)
        while True:
            (folder := self._new_folder(entry, task)).joinpath(_UNCOUNTED).write_text(entry.id)
            try:
                trial = self._trial(folder, entry, task)
            except Misconfigured as error:
                return NotPlayed("task", str(error))
            result = trials.played(trial, entry.settings, self.plan.reward, self._private)
            episode = result.episode
            dollars = spend(episode, planned.prices)
            may_go_on = not (planned.on_spend and dollars) or planned.on_spend(dollars)
            (folder / _UNCOUNTED).unlink()
            if episode.outcome == "cancelled":
                return NotPlayed("task", "its trial was stopped from outside")
            may_pass = episode.outcome == "infrastructure_error" and _MAY_PASS.fullmatch(episode.error or "")
            if not (may_pass and may_go_on) or len(retries) == planned.retry.attempts:
                return replace(result, episode=episode.model_copy(update={"retries": retries or None}))
            retries.append(Retry(**{name: getattr(episode, name) for name in Attempt.model_fields}))
            time.sleep(planned.retry.delay(len(retries)))

    def count_stopped(self, entries: list[HarborEntry], prices: dict[str, Prices], ledger: Ledger) -> None:
        """Notes what the trials that were cut off had spent, which Harbor wrote down as it stopped."""
        settings = {entry.id: entry.settings for entry in entries}
        for mark in self._jobs().glob(f"*/{_UNCOUNTED}"):
            if (own := mark.read_text()) in settings and (trial := _trial_in(mark.parent)):
                episode = trials.played(trial, settings[own], None, set()).episode
                ledger.charge(own, ledger.open_ticket(), spend(episode, prices[own]))
                mark.unlink()

    @property
    def _private(self) -> set[str]:
        supplied = (
            value for name, value in self.environment.for_tasks.items() if is_secret_name(f"env.{name}")
        )
        return {*self.environment.keys.values(), *supplied, str(self.site.resolve())} - {""}

    def _jobs(self) -> Path:
        """Harbor's files can hold keys. Only this user can read them, and git passes over them."""
        folder = work_file(self.site, f"harbor-{digest([self.plan.benchmark, self.plan.job])}").resolve()
        if not folder.is_dir():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(folder / ".gitignore", b"*\n")
        return folder

    def _new_folder(self, entry: HarborEntry, task: Task) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{entry.id}-{slug(task.name)[:60]}-", dir=self._jobs()))

    def _trial(self, folder: Path, entry: HarborEntry, task: Task, **more: Any) -> Trial:
        said = self._run(folder, [entry], [task], more)
        if trial := _trial_in(folder):
            return trial
        raise Misconfigured(f"Harbor played no trial ({said or 'it wrote no result'})")

    def _run(
        self, folder: Path, entries: list[HarborEntry], tasks: list[Task], more: dict[str, Any], *flags: str
    ) -> str:
        """Returns Harbor's last words if it failed. The entries differ only in their agents."""
        variables, of_key = self.environment.of(entries[0])
        config = entries[0].shared | {"job_name": "job", "jobs_dir": str(folder), "quiet": True}
        config["agents"] = [entry.config | of_key for entry in entries]
        config["tasks"] = [{"path": str(task.folder)} for task in tasks]
        (file := folder / "harbor.json").write_text(json.dumps(config | more, indent=1), encoding="utf-8")
        # A task may read only the variables that this file names. Their values stay off the disk.
        names = {*self.plan.variables, *(name for task in tasks for name in task.reads)}
        (allowed := folder / "variables").write_text("".join(f"{name}\n" for name in sorted(names)))
        arguments, log = (
            ["run", "--config", str(file), "--env-file", str(allowed), *flags],
            folder / "harbor.log",
        )
        failed = program.run(arguments, log, variables, self.file.parent)
        return Redactor(self._private).text(program.last_words(log)) if failed else ""


def _trial_in(folder: Path) -> Trial | None:
    for file in folder.glob("job/*/result.json"):
        with suppress(InputError):
            return read_trial(str(file.parent))
    return None
