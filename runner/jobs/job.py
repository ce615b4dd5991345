"""A job is a plan at work on one site. It plays and saves the episodes that are left, within its limits."""

from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from runner.agents.spending import Prices, spend
from runner.base.problems import Problem, count, warning
from runner.jobs.budget import Budget
from runner.jobs.episode import NotPlayed, PlannedEpisode, PlayedEpisode, PlayResult
from runner.jobs.executors import Executor
from runner.jobs.job_runs import JobRuns
from runner.jobs.ledger import Ledger
from runner.jobs.matrix import Entry
from runner.jobs.rewards import grade
from runner.jobs.schedule import Schedule, Slot
from runner.plan import Plan
from runner.records.schema import Episode
from runner.tasks.base import SuiteTask

MOST_LOST_IN_A_ROW = 3
"""After these an entry is set aside, since an outage would only fill its runs with unscored episodes."""
_ERRORS = ("agent_error", "infrastructure_error", "verifier_error")


@dataclass
class Tally:
    planned: int = 0
    done: int = 0
    passed: int = 0
    errors: int = 0
    spend_usd: float = 0
    """This is reported or estimated, and includes retries and episodes that were cut off."""


OnSaved = Callable[[PlannedEpisode, Episode, Tally], None]


@dataclass
class Job:
    file: Path
    entries: list[Entry]
    schedule: Schedule
    prices: dict[str, Prices]
    """The keys are entry ids."""
    ledger: Ledger
    problems: list[Problem] = field(default_factory=list)
    _set_aside: set[str] = field(default_factory=set)
    _played: dict[str, list[Episode]] = field(default_factory=lambda: defaultdict(list))

    @property
    def plan(self) -> Plan:
        return self.schedule.plan

    @property
    def tasks(self) -> list[SuiteTask]:
        return self.schedule.tasks

    @property
    def records(self) -> JobRuns:
        return self.schedule.records

    def tallies(self) -> dict[str, Tally]:
        unsaved = self.ledger.unsaved()
        tallies = {entry.id: Tally(spend_usd=unsaved.get(entry.id, 0)) for entry in self.entries}
        for slot in self.schedule.slots():
            tallies[slot.entry.id].planned += 1
            if slot.saved:
                self._count(tallies[slot.entry.id], slot.entry, slot.saved, slot.is_done)
        return tallies

    def _count(self, tally: Tally, entry: Entry, episode: Episode, done: bool = True) -> None:
        tally.spend_usd += self._cost(entry, episode)
        if done:
            tally.done += 1
            tally.passed += episode.score == 1
            tally.errors += episode.outcome in _ERRORS

    def _cost(self, entry: Entry, episode: Episode) -> float:
        return sum(spend(one, self.prices[entry.id]) for one in (episode, *(episode.retries or ())))

    def total(self) -> Tally:
        return Tally(*map(sum, zip(*map(astuple, self.tallies().values()), strict=True)))

    def work(self, executor: Executor, secrets: dict[str, str], on_saved: OnSaved) -> None:
        """Plays what is left. Only this thread saves, so an episode that a cluster reran is kept once."""
        try:
            for slots in self.schedule.rounds():
                self._play(deque(slots), executor, secrets, on_saved)
        finally:
            self.records.close()
            self._report_losses()

    def _play(
        self, waiting: deque[Slot], executor: Executor, secrets: dict[str, str], on_saved: OnSaved
    ) -> None:
        total, budget = self.total(), self._budget()
        running: dict[Future[PlayResult], tuple[PlannedEpisode, str]] = {}
        while waiting or running:
            while waiting and len(running) < self.plan.concurrency:
                if not self._set_aside.isdisjoint(_subjects(waiting[0]).values()):
                    waiting.popleft()
                elif ticket := budget.open(waiting[0].entry.id):
                    on_spend = partial(budget.charge, waiting[0].entry.id, ticket)
                    planned = self._planned(waiting.popleft(), on_spend, executor.hardware, secrets)
                    running[executor.submit(planned)] = planned, ticket
                elif running:
                    break
                else:
                    self._set_aside.add("budget")
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                (planned, ticket), result = running.pop(future), _result_of(future)
                budget.close(ticket)
                if isinstance(result, NotPlayed):
                    self._give_up(planned, result)
                    continue
                entry, episode = planned.entry, result.episode
                if self.records.rank_by:
                    grade(episode, self.plan.reward, self.records.rank_by)
                self._count(total, entry, episode)
                self._save(planned, result)
                budget.count(
                    entry.id, self._cost(entry, episode), is_whole=not _is_lost(episode), ticket=ticket
                )
                total.spend_usd = budget.spent
                on_saved(planned, episode, total)
        if "budget" in self._set_aside and "job" not in self._set_aside:
            self._set_aside.add("job")
            cause = f"is reached at ${budget.spent:.2f}, since more might pass ${budget.cap:.2f}"
            cause += f"; episodes left: {total.planned - total.done:,}"
            self.problems.append(warning(self.file, cause, "Raise it to carry on.", "max_spend_usd"))

    def _budget(self) -> Budget:
        """The shards of a plan cannot see each other's spending, so each has an equal part of its cap."""
        cap = self.plan.max_spend_usd and self.plan.max_spend_usd / self.schedule.shard[1]
        budget = Budget(cap, self.ledger, (entry.id for entry in self.entries))
        for entry, _, _, saved, _ in self.schedule.slots():
            if saved:
                budget.count(entry.id, self._cost(entry, saved), is_whole=not _is_lost(saved))
        return budget

    def _planned(
        self, slot: Slot, on_spend: Callable[[float], bool], hardware: str | None, secrets: dict[str, str]
    ) -> PlannedEpisode:
        return PlannedEpisode(
            run_id=slot.run.id,
            attempt=slot.attempt,
            entry=slot.entry,
            task=slot.task,
            mounts=self.plan.mounts,
            retry=self.plan.retry,
            prices=self.prices[slot.entry.id],
            on_spend=on_spend,
            hardware=hardware,
            variables=self.plan.variables,
            reward=self.plan.reward,
            secrets=secrets,
        )

    def _save(self, planned: PlannedEpisode, result: PlayedEpisode) -> None:
        self.records.save(planned.run_id, result)
        (played := self._played[planned.entry.id]).append(result.episode)
        if sum(map(_is_lost, played[-MOST_LOST_IN_A_ROW:])) == MOST_LOST_IN_A_ROW:
            self._set_aside.add(_subjects(planned)["entry"])
        if self.plan.max_spend_usd and _hides_its_cost(result.episode, planned.prices):
            reason = "its model reports no tokens and no cost, so `max_spend_usd` cannot be kept"
            self._give_up(planned, NotPlayed("entry", reason))

    def _give_up(self, planned: PlannedEpisode, refusal: NotPlayed) -> None:
        if refusal.scope == "budget":
            self._set_aside.add("budget")
        elif (subject := _subjects(planned)[refusal.scope]) not in self._set_aside:
            self._set_aside.add(subject)
            remedy = "Once that is mended, the same command carries on."
            self.problems.append(Problem(str(self.file), refusal.reason.rstrip("."), remedy, subject))

    def _report_losses(self) -> None:
        """A loss is an error where it stopped the entry, or where the entry has nothing else to show."""
        for entry_id, played in self._played.items():
            if lost := [episode for episode in played if _is_lost(episode)]:
                place, said = f"entry {entry_id}", lost[-1].error_message or lost[-1].error or ""
                is_stopped = place in self._set_aside
                cause = f"{count(len(lost), 'episode')} got no score, through no fault of the agent"
                cause += f"{', so the entry is set aside' if is_stopped else ''}: {said[:1_000].rstrip('. ')}"
                make = Problem if is_stopped or len(lost) == len(played) else warning
                remedy = "Once that is mended, --retry-errors plays them again."
                self.problems.append(make(str(self.file), cause, remedy, place))


def _is_lost(episode: Episode) -> bool:
    return episode.outcome == "infrastructure_error"


def _hides_its_cost(episode: Episode, prices: Prices) -> bool:
    """An episode that went wrong may have used nothing, and a model that is free needs no count."""
    used = (episode.cost_usd, episode.input_tokens, episode.output_tokens)
    if prices is None or episode.outcome != "finished" or used != (None, None, None):
        return False
    rates = prices.rates(None, episode.started_at or datetime.now(UTC))
    return not rates or bool(rates.input or rates.output)


def _subjects(own: PlannedEpisode | Slot) -> dict[str, str]:
    """Returns what a refusal of each scope sets aside, as a message names it."""
    task = f"task {own.task.name} in {own.entry.limits.sandbox}"
    return {"job": "job", "budget": "budget", "entry": f"entry {own.entry.id}", "task": task}


def _result_of(future: Future[PlayResult]) -> PlayResult:
    try:
        return future.result()
    except Exception as error:  # The cluster went away, or the episode killed one worker after another.
        return NotPlayed("task", f"its episode was lost ({type(error).__name__}: {str(error)[:300]})")
