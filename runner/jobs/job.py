"""A plan at work on one site: which episodes are left, and the loop that plays and saves them."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import astuple, dataclass, field
from pathlib import Path

from runner.agents.log import spend
from runner.base.problems import Problem, warning
from runner.jobs.episode import Order, Played, Refused
from runner.jobs.ledger import Ledger
from runner.jobs.matrix import Entry
from runner.jobs.places import Place
from runner.plan import Plan
from runner.records.ids import digest
from runner.records.rates import Rates
from runner.records.schema import Episode, Run
from runner.tasks.base import SuiteTask

MOST_ERRORS_IN_A_ROW = 10
"""Then an entry is set aside: in an outage, going on would only fill its runs with unscored episodes."""
_ERRORS = ("agent_error", "infrastructure_error", "verifier_error")


@dataclass
class Tally:
    planned: int = 0
    done: int = 0
    passed: int = 0
    errors: int = 0
    spend_usd: float = 0
    """Reported or estimated, with retries."""


@dataclass
class Job:
    file: Path
    plan: Plan
    tasks: list[SuiteTask]
    ledger: Ledger
    rates: dict[str, Rates | None]
    """By entry id."""
    shard: tuple[int, int] = (1, 1)
    retry_errors: bool = False
    problems: list[Problem] = field(default_factory=list)

    def _slots(self) -> Iterator[tuple[Entry, Run, SuiteTask, Episode | None]]:
        """This shard's episodes, each with what is saved of it. A run's tasks are dealt out in turn."""
        number, shards = self.shard
        for entry, run in self.ledger.runs:
            saved, first = {episode.task: episode for episode in run.episodes}, int(digest(run.id), 16)
            for position, task in enumerate(self.tasks, first):
                if position % shards == number - 1:
                    yield entry, run, task, saved.get(task.name)

    def _is_done(self, episode: Episode | None) -> bool:
        return episode is not None and not (self.retry_errors and episode.outcome == "infrastructure_error")

    def tallies(self) -> dict[str, Tally]:
        tallies = {entry.id: Tally() for entry, _ in self.ledger.runs}
        for entry, _, _, episode in self._slots():
            tallies[entry.id].planned += 1
            if episode:
                self._count(tallies[entry.id], entry, episode, self._is_done(episode))
        return tallies

    def _count(self, tally: Tally, entry: Entry, episode: Episode, done: bool = True) -> None:
        tally.spend_usd += sum(
            spend(part, self.rates[entry.id]) for part in (episode, *(episode.retries or ()))
        )
        if done:
            tally.done += 1
            tally.passed += episode.score == 1
            tally.errors += episode.outcome in _ERRORS

    def total(self) -> Tally:
        return Tally(*map(sum, zip(*map(astuple, self.tallies().values()), strict=True)))

    def work(
        self, place: Place, secrets: dict[str, str], tell: Callable[[Order, Episode, Tally], None]
    ) -> None:
        """Plays what is left. Only this thread saves, so an episode that a cluster reran is kept once."""
        plan, total = self.plan, self.total()
        waiting = deque(
            Order(
                run_id=run.id,
                attempt=run.source.attempt if run.source else 1,
                entry=entry,
                task=task,
                mounts=plan.mounts,
                retry=plan.retry,
                rates=self.rates[entry.id],
                hardware=place.hardware,
                secrets=secrets,
            )
            for entry, run, task, episode in self._slots()
            if not self._is_done(episode)
        )
        running: dict[Future[Played | Refused], Order] = {}
        set_aside: set[str] = set()
        errors_in_a_row: Counter[str] = Counter()

        def refuse(order: Order, refusal: Refused) -> None:
            if (subject := _subjects(order)[refusal.scope]) not in set_aside:
                set_aside.add(subject)
                remedy = "Once that is mended, the same command carries on."
                self.problems.append(Problem(str(self.file), refusal.reason.rstrip("."), remedy, subject))

        while waiting or running:
            while waiting and len(running) < plan.concurrency:
                if plan.max_spend_usd and total.spend_usd >= plan.max_spend_usd:
                    cause = f"is reached at ${total.spend_usd:.2f}; episodes not started: {len(waiting):,}"
                    self.problems.append(warning(self.file, cause, "Raise it to carry on.", "max_spend_usd"))
                    waiting.clear()
                elif set_aside.isdisjoint(_subjects(order := waiting.popleft()).values()):
                    running[place.submit(order)] = order
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                order, result = running.pop(future), _result_of(future)
                if isinstance(result, Refused):
                    refuse(order, result)
                    continue
                self._count(total, order.entry, result.episode)
                self.ledger.save(order.run_id, result)
                tell(order, result.episode, total)
                failed = result.episode.outcome == "infrastructure_error"
                errors_in_a_row[order.entry.id] = errors_in_a_row[order.entry.id] + 1 if failed else 0
                if errors_in_a_row[order.entry.id] >= MOST_ERRORS_IN_A_ROW:
                    cause = f"{MOST_ERRORS_IN_A_ROW} episodes in a row ended in an infrastructure error"
                    refuse(order, Refused("entry", f"{cause}; --retry-errors plays those again"))


def _subjects(order: Order) -> dict[str, str]:
    """What a refusal of each scope sets aside, as a message names it."""
    task = f"task {order.task.name} in {order.entry.limits.sandbox}"
    return {"job": "job", "entry": f"entry {order.entry.id}", "task": task}


def _result_of(future: Future[Played | Refused]) -> Played | Refused:
    try:
        return future.result()
    except Exception as error:  # The cluster went away, or the episode killed one worker after another.
        return Refused("task", f"its episode was lost ({type(error).__name__}: {str(error)[:300]})")
