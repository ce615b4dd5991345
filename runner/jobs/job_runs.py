"""A job's runs are kept on disk. Each episode is saved as it ends, and is then never played again."""

from contextlib import AbstractContextManager
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from runner.base.files import write_atomically
from runner.base.folders import changing, locked, site_lock
from runner.base.problems import refuse, some
from runner.jobs.episode import PlayedEpisode
from runner.jobs.matrix import Entry
from runner.plan import Plan
from runner.records import store
from runner.records.benchmark import ListedTask, benchmarks_folder, find_benchmark, read_benchmark
from runner.records.ids import digest, run_id
from runner.records.reference import add_references, check_references
from runner.records.schema import SCHEMA_VERSION, Attempt, Retry, Run, Source
from runner.records.settings import Value
from runner.records.study import Study, update_study
from runner.records.task_list import following_text, vote_of
from runner.tasks.base import SuiteTask
from runner.tools.confinement import check_exposure

FORMAT = "proofboard"


class JobRuns:
    def __init__(
        self, site: Path, plan: Plan, entries: list[Entry], tasks: list[SuiteTask], attempt: int = 0
    ) -> None:
        """`attempt` chooses one run of each entry. By default there are all that the plan asks for."""
        self._site, self._plan, self._tasks = site, plan, tasks
        self._digests = {task.name: task.digest for task in tasks}
        self._references = [task.reference for task in tasks if task.reference]
        self._conditions: dict[str, Value] = {
            "harness": FORMAT,
            "harness_version": version("proofboard"),
            "concurrency": plan.concurrency,
            "max_retries": plan.retry.attempts,
        }
        self._check_benchmark()
        if self._references and any("sandbox" in entry.settings for entry in entries):
            check_exposure(site, Path(plan.tasks), plan.mounts)
        attempts = [attempt] if attempt else range(1, plan.runs + 1)
        self.runs = [(entry, self._open(entry, n)) for n in attempts for entry in entries]
        """Every first run comes before any second one, so a job that stops early leaves whole runs."""
        self._by_id = {run.id: run for _, run in self.runs}

    def _check_benchmark(self) -> None:
        """Refuses runs that would not count, before anything is spent on them."""
        check_references(self._site, self._plan.benchmark, self._references)
        if (path := find_benchmark(self._site, self._plan.benchmark)) is None:
            return
        described = read_benchmark(path)
        listed = described.digests
        remedy = "Another version is another benchmark: give the plan a new `benchmark`, or {} this file."
        if described.is_pinned and (unlisted := sorted(self._digests.keys() - listed.keys())):
            raise refuse(path, f"does not list {some(unlisted)}", remedy.format("edit"))
        if changed := [name for name, own in self._digests.items() if listed.get(name) not in (None, own)]:
            accept = "add `accept_changed_tasks: true` to"
            raise refuse(path, f"has other contents for {some(changed)}", remedy.format(accept))

    def _open(self, entry: Entry, attempt: int) -> Run:
        plan = self._plan
        own_id = run_id(f"{FORMAT}/{plan.job}", entry.settings, attempt)
        path = store.run_folder(self._site, plan.benchmark, own_id) / store.RUN_FILE
        tables = {reference.instance: reference.digest for reference in self._references}
        if not path.exists():
            return Run(
                schema_version=SCHEMA_VERSION,
                benchmark=plan.benchmark,
                id=own_id,
                settings=entry.settings,
                labels={name: label for name, label in plan.labels.items() if name in entry.settings},
                source=Source(format=FORMAT, job=plan.job, attempt=attempt),
                tasks=list(self._digests),
                task_digests=self._digests,
                reference_digests=tables,
                episodes=[],
            )
        run = store.read_run(path)
        digests = run.task_digests | self._digests
        if changed := [e.task for e in run.episodes if digests.get(e.task) != run.task_digests.get(e.task)]:
            raise refuse(path, f"ran other contents of {some(changed)}", "Give the plan a new `benchmark`.")
        run.tasks, run.task_digests = sorted({*run.tasks, *self._digests}), digests
        run.reference_digests |= tables
        return run

    def begin(self, study: Study | None = None) -> None:
        """Brings the benchmark's file up to date, and clears away what a killed runner half wrote."""
        with changing(self._site):
            self._list_tasks()
        add_references(self._site, self._plan.benchmark, self._references)
        for own_id in self._by_id:
            for draft in store.run_folder(self._site, self._plan.benchmark, own_id).rglob(".*.tmp"):
                draft.unlink()
        if study:
            update_study(self._site, self._plan.benchmark, study)
            for run in self._by_id.values():
                if not run.episodes:  # A study's page shows which episodes are missing.
                    store.write_run(self._site, run)

    def _list_tasks(self) -> None:
        """The planned runs have a say in the task list, as they will once they are played."""
        site, name = self._site, self._plan.benchmark
        families = {reference.instance: reference.family for reference in self._references}
        known = {
            t.name: ListedTask(name=t.name, category=t.category, family=families.get(t.name), graded=t.graded)
            for t in self._tasks
        }
        others = (run for run in store.stored_runs(site, name) if run.id not in self._by_id)
        path = find_benchmark(site, name)
        if text := following_text(path, map(vote_of, chain(others, self._by_id.values())), known, {}):
            write_atomically(path or benchmarks_folder(site) / f"{name}.yaml", text.encode())

    def hardware(self) -> str | None:
        """Returns the hardware of the first saved episode, which its run or the episode itself records."""
        saved = (run.conditions | (e.conditions or {}) for _, run in self.runs for e in run.episodes)
        return next((str(conditions["hardware"]) for conditions in saved if "hardware" in conditions), None)

    def save(self, own_id: str, played: PlayedEpisode, is_retry: bool = True) -> None:
        """An episode that is saved already was an earlier try, or else an earlier state of this one."""
        run, episode = self._by_id[own_id], played.episode
        conditions = self._conditions | {"hardware": played.hardware}
        if not run.episodes:
            run.conditions = conditions
            store.write_run(self._site, run)  # A kill must not leave traces with no record beside them.
        episode.conditions = run.departures(conditions)
        for earlier in (e for e in run.episodes if is_retry and e.task == episode.task):
            thrown_away = Retry(**{name: getattr(earlier, name) for name in Attempt.model_fields})
            episode.retries = [*(earlier.retries or ()), thrown_away, *(episode.retries or ())]
        others = [e for e in run.episodes if e.task != episode.task]
        run.episodes = sorted([*others, episode], key=lambda e: e.task)
        run.started_at = min(filter(None, (run.started_at, episode.started_at)), default=None)
        run.finished_at = datetime.now(UTC) if len(run.episodes) == len(run.tasks) else None
        store.write_run(self._site, run, played.files)


def exclusive(site: Path, plan: Plan) -> AbstractContextManager[None]:
    """Two runners on one job would each overwrite what the other saved."""

    def give_up() -> None:
        remedy = "Wait for it. To run shards side by side, give each a site of its own."
        raise refuse(site, f"the job {plan.job!r} is already running here", remedy)

    return locked(site_lock(site, f"job-{digest([plan.benchmark, plan.job])}"), if_held=give_up)
