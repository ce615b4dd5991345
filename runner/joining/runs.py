"""Sorts one entry's tries into runs. The order in which they were imported plays no part."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

from runner.joining.series import Series, Try, source_of
from runner.records.schema import Attempt, Episode, Part, Retry, Run
from runner.records.store import Filed

Slot = list[Try]
"""A slot holds the tries at one task that make one episode. All but the last were lost."""

NEARLY_WHOLE = 0.9
"""A job with this share of the tasks is a run of its own, and lends no episode to another."""


@dataclass(eq=False)
class JobAttempt:
    """This is one attempt of one job."""

    series: Series
    head: Run
    slots: dict[str, Slot] = field(default_factory=dict)
    is_surplus: bool = False
    """It is surplus if it has fewer tasks than the attempt before, as when a job replays some of its own."""

    @cached_property
    def label(self) -> str | None:
        return self.series.label(source_of(self.head).attempt)


@dataclass(eq=False)
class DraftRun:
    """This is a run while it is being put together."""

    first: JobAttempt
    slots: dict[str, Slot] = field(default_factory=dict)
    label: str | None = None

    @property
    def tries(self) -> list[Try]:
        return [own for slot in self.slots.values() for own in slot]

    def admits(self, part: JobAttempt) -> bool:
        return None in (part.label, self.label) or part.label == self.label

    def has_room_for(self, task: str) -> bool:
        return task not in self.slots or self.slots[task][-1].is_lost

    def take(self, part: JobAttempt, task: str) -> None:
        self.slots[task] = [*self.slots.get(task, ()), *part.slots[task]]
        self.label = self.label or part.label


def attempts_of(series: Series) -> list[JobAttempt]:
    """Splits a job into its attempts. In a job that was resumed, two tries can claim one attempt."""
    attempts = {attempt: JobAttempt(series, series.head(attempt)) for attempt in series.heads}
    by_task: dict[str, list[Try]] = defaultdict(list)
    for own in series.tries:
        by_task[own.task].append(own)
    for task, tries in by_task.items():
        attempt = 0
        slot: Slot = []
        for own in sorted(tries, key=_place_in_job) if len(tries) > 1 else tries:
            is_retry = own.attempt == attempt and (slot[-1].is_lost or not slot[-1].is_graded)
            if not is_retry:
                attempt, slot = max(attempt + 1, own.attempt), []
                if attempt not in attempts:
                    attempts[attempt] = JobAttempt(series, series.head(attempt))
                attempts[attempt].slots[task] = slot
            own.attempt = attempt
            slot.append(own)
    # Inspect numbers its epochs itself, so none of them is a replay of another.
    for attempt, part in attempts.items() if series.source.format != "inspect" else ():
        part.is_surplus = attempt - 1 in attempts and len(part.slots) < len(attempts[attempt - 1].slots)
    return [attempts[attempt] for attempt in sorted(attempts) if attempts[attempt].slots or not series.tries]


def sort_into_runs(attempts: list[JobAttempt]) -> list[DraftRun]:
    drafts: list[DraftRun] = []
    for part in _in_order(attempts):
        homes = _homes(part, [draft for draft in drafts if draft.admits(part)])
        if len(homes) < len(part.slots) or not part.slots:
            drafts.append(DraftRun(part))
        for task in part.slots:
            homes.get(task, drafts[-1]).take(part, task)
    _order_attempts(_linked(drafts))
    return drafts


def _place_in_job(own: Try) -> tuple[int, float, bool, str]:
    """Where the times do not tell, a try without a score is taken to have come first."""
    return own.attempt, _start(own), own.is_graded, own.episode.source_id or ""


def _start(own: Try) -> float:
    return own.episode.started_at.timestamp() if own.episode.started_at else inf


def _in_order(attempts: list[JobAttempt]) -> list[JobAttempt]:
    """Sorts by the start of the jobs. Without dates the larger goes first, since a replay is the smaller."""
    starts: dict[Series, float] = {}
    for series in {part.series for part in attempts}:
        heads = (head.started_at.timestamp() for head in series.heads.values() if head.started_at)
        starts[series] = min((*heads, *map(_start, series.tries)), default=inf)
    return sorted(
        attempts,
        key=lambda s: (starts[s.series], -len(s.series.tries), s.series.id, source_of(s.head).attempt),
    )


def _homes(part: JobAttempt, drafts: list[DraftRun]) -> dict[str, DraftRun]:
    """Finds the earlier runs that this attempt's episodes complete. Those that are left make a new run."""
    tasks = list(part.slots)
    planned = part.head.tasks if source_of(part.head).unfinished else ()
    # A job that is still on its way to graded tasks is another attempt, and replays nothing.
    replays = all(any(draft.has_room_for(task) for draft in drafts) for task in planned)

    def fits(draft: DraftRun, task: str) -> bool:
        if task not in draft.slots:
            return True
        lost = draft.slots[task][-1]
        return replays and lost.is_lost and (lost.series is not part.series or part.is_surplus)

    def need(draft: DraftRun, own: list[str]) -> tuple[int, int]:
        """A replay goes to the run that it brings closest to being whole."""
        replayed = sum(task in draft.slots for task in own)
        return replayed, sum(not (replayed and slot[-1].is_lost) for slot in draft.slots.values())

    if whole := [draft for draft in drafts if all(fits(draft, task) for task in tasks)]:
        return dict.fromkeys(tasks, max(whole, key=lambda draft: need(draft, tasks)))
    if all(any(fits(draft, task) for draft in drafts) for task in tasks):
        return {t: max((h for h in drafts if fits(h, t)), key=lambda draft: need(draft, [t])) for t in tasks}
    for draft in sorted(drafts, key=lambda draft: -len(draft.slots)):
        missing = [task for task in tasks if task not in draft.slots]
        if 2 * len(missing) > len(tasks) and len(tasks) < NEARLY_WHOLE * (len(draft.slots) + len(missing)):
            return dict.fromkeys(missing, draft)
    return {}


def _linked(drafts: list[DraftRun]) -> list[DraftRun]:
    """Finds the unnamed runs that are made of several jobs, and the other attempts of those jobs."""
    jobs = {
        draft: {slot[0].series for slot in draft.slots.values()} for draft in drafts if draft.label is None
    }
    shared = {series for own in jobs.values() if len(own) > 1 for series in own}
    return [draft for draft, own in jobs.items() if own & shared]


def _order_attempts(drafts: list[DraftRun]) -> None:
    """A task's earliest attempt goes to the first run, as it would if one job had played them all."""
    for task in {task for draft in drafts for task in draft.slots}:
        holders = [draft for draft in drafts if task in draft.slots]
        slots = [draft.slots[task] for draft in holders]
        if len({slot[0].series for slot in slots}) == 1:
            slots.sort(key=lambda slot: slot[0].attempt)
        elif all(slot[0].episode.started_at for slot in slots):
            slots.sort(key=lambda slot: (_start(slot[0]), slot[0].episode.source_id or ""))
        for draft, slot in zip(holders, slots, strict=True):
            draft.slots[task] = slot


def assemble(draft: DraftRun) -> Filed:
    """Makes the record, which has the id and the settings of its earliest job."""
    slots = [draft.slots[task] for task in sorted(draft.slots)]
    places = {(own.series.id, own.attempt): own.series for slot in slots for own in slot}
    found = {place: series.head(place[1]) for place, series in places.items()}
    heads = dict(sorted(found.items(), key=lambda pair: (str(pair[1].started_at), pair[0])))
    positions = {place: position for position, place in enumerate(heads)}
    lead, parts = draft.first.head, list(heads.values())
    standing = [slot[-1] for slot in slots]
    planned = {task for head in (lead, *parts) for task in head.tasks}
    update: dict[str, object] = {
        "episodes": [_episode(slot, positions) for slot in slots],
        "task_digests": {own.task: own.task_digest for own in standing if own.task_digest},
        "reference_digests": {own.task: own.reference_digest for own in standing if own.reference_digest},
    }
    if planned and not planned | draft.slots.keys() <= set(lead.tasks):
        update["tasks"] = sorted(planned | draft.slots.keys())
    if any(head.id != lead.id for head in parts):
        update |= {
            "parts": [Part(**{name: getattr(head, name) for name in Part.model_fields}) for head in parts],
            "started_at": min((head.started_at for head in parts if head.started_at), default=None),
            "finished_at": max((head.finished_at for head in parts if head.finished_at), default=None),
        }
    files = {name: path for own in standing for name, path in own.files.items()}
    return Filed(lead.model_copy(update=update), files)


def _episode(slot: Slot, positions: dict[tuple[str, int], int]) -> Episode:
    *lost, last = slot
    part = positions[last.series.id, last.attempt]
    if not (lost or part):
        return last.episode
    retries: list[Retry] = []
    for own in lost:
        facts = {name: getattr(own.episode, name) for name in (*Attempt.model_fields, "score", "source_id")}
        retries += (*(own.episode.retries or ()), Retry(**facts, part=positions[own.series.id, own.attempt]))
    retries += last.episode.retries or ()
    return last.episode.model_copy(update={"retries": retries or None, "part": part or None})
