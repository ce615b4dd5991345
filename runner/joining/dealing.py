"""Deals one entry's tries into runs. The order in which they were imported plays no part."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import inf

from runner.joining.series import Series, Try, source_of
from runner.records.schema import Run

Slot = list[Try]
"""The tries at one task that make one episode. All but the last were lost."""

NEARLY_WHOLE = 0.9
"""A job with this share of the tasks is a run of its own, and lends no episode to another."""


@dataclass(eq=False)
class Share:
    """One attempt of one job."""

    series: Series
    head: Run
    slots: dict[str, Slot] = field(default_factory=dict)
    is_surplus: bool = False
    """Whether it has fewer tasks than the job's attempt before it, as when a job replays some of its own."""

    @property
    def label(self) -> str | None:
        return self.series.label(source_of(self.head).attempt)


@dataclass(eq=False)
class Hand:
    """A run, as far as it is dealt."""

    founder: Share
    slots: dict[str, Slot] = field(default_factory=dict)
    label: str | None = None

    def admits(self, share: Share) -> bool:
        return None in (share.label, self.label) or share.label == self.label

    def has_room_for(self, task: str) -> bool:
        return task not in self.slots or self.slots[task][-1].is_lost

    def take(self, share: Share, task: str) -> None:
        self.slots[task] = [*self.slots.get(task, ()), *share.slots[task]]
        self.label = self.label or share.label


def shares_of(series: Series) -> list[Share]:
    """A job's attempts. Two tries can claim one attempt where a job was resumed after an import."""
    shares = {attempt: Share(series, series.head(attempt)) for attempt in series.heads}
    by_task: dict[str, list[Try]] = defaultdict(list)
    for own in sorted(series.tries, key=lambda own: (own.attempt, _start(own), own.episode.source_id or "")):
        by_task[own.task].append(own)
    for task, tries in by_task.items():
        attempt, slot = 0, Slot()
        for own in tries:
            is_retry = own.attempt == attempt and (slot[-1].is_lost or slot[-1].episode.score is None)
            if not is_retry:
                attempt, slot = max(attempt + 1, own.attempt), Slot()
                if attempt not in shares:
                    shares[attempt] = Share(series, series.head(attempt))
                shares[attempt].slots[task] = slot
            own.attempt = attempt
            slot.append(own)
    # Inspect numbers its epochs itself, so none of them is a replay of another.
    for attempt, share in shares.items() if series.source.format != "inspect" else ():
        share.is_surplus = attempt - 1 in shares and len(share.slots) < len(shares[attempt - 1].slots)
    return [shares[attempt] for attempt in sorted(shares) if shares[attempt].slots or not series.tries]


def deal(shares: list[Share]) -> list[Hand]:
    hands: list[Hand] = []
    for share in _in_order(shares):
        homes = _homes(share, [hand for hand in hands if hand.admits(share)])
        if len(homes) < len(share.slots) or not share.slots:
            hands.append(Hand(share))
        for task in share.slots:
            homes.get(task, hands[-1]).take(share, task)
    _order_attempts(_linked(hands))
    return hands


def _start(own: Try) -> float:
    return own.episode.started_at.timestamp() if own.episode.started_at else inf


def _in_order(shares: list[Share]) -> list[Share]:
    """By the start of their jobs. Without dates the larger job goes first, since a replay is the smaller."""
    starts: dict[Series, float] = {}
    for series in {share.series for share in shares}:
        heads = (head.started_at.timestamp() for head in series.heads.values() if head.started_at)
        starts[series] = min((*heads, *map(_start, series.tries)), default=inf)
    return sorted(
        shares, key=lambda s: (starts[s.series], -len(s.series.tries), s.series.id, source_of(s.head).attempt)
    )


def _homes(share: Share, hands: list[Hand]) -> dict[str, Hand]:
    """The earlier runs that the share's episodes complete. Those that are left make a new run."""
    tasks = list(share.slots)
    planned = share.head.tasks if source_of(share.head).unfinished else ()
    # A job that is still on its way to graded tasks is another attempt, and replays nothing.
    replays = all(any(hand.has_room_for(task) for hand in hands) for task in planned)

    def fits(hand: Hand, task: str) -> bool:
        if task not in hand.slots:
            return True
        lost = hand.slots[task][-1]
        return replays and lost.is_lost and (lost.series is not share.series or share.is_surplus)

    def need(hand: Hand, own: list[str]) -> tuple[int, int]:
        return sum(task in hand.slots for task in own), len(hand.slots)

    if whole := [hand for hand in hands if all(fits(hand, task) for task in tasks)]:
        return dict.fromkeys(tasks, max(whole, key=lambda hand: need(hand, tasks)))
    if all(any(fits(hand, task) for hand in hands) for task in tasks):
        return {t: max((h for h in hands if fits(h, t)), key=lambda hand: need(hand, [t])) for t in tasks}
    for hand in sorted(hands, key=lambda hand: -len(hand.slots)):
        missing = [task for task in tasks if task not in hand.slots]
        if 2 * len(missing) > len(tasks) and len(tasks) < NEARLY_WHOLE * (len(hand.slots) + len(missing)):
            return dict.fromkeys(missing, hand)
    return {}


def _linked(hands: list[Hand]) -> list[Hand]:
    """The unnamed runs that are made of several jobs, and the other attempts of those jobs."""
    jobs = {hand: {slot[0].series for slot in hand.slots.values()} for hand in hands if hand.label is None}
    shared = {series for own in jobs.values() if len(own) > 1 for series in own}
    return [hand for hand, own in jobs.items() if own & shared]


def _order_attempts(hands: list[Hand]) -> None:
    """A task's earliest attempt goes to the first run, as it would if one job had played them all."""
    for task in {task for hand in hands for task in hand.slots}:
        holders = [hand for hand in hands if task in hand.slots]
        slots = [hand.slots[task] for hand in holders]
        if len({slot[0].series for slot in slots}) == 1:
            slots.sort(key=lambda slot: slot[0].attempt)
        elif all(slot[0].episode.started_at for slot in slots):
            slots.sort(key=lambda slot: (_start(slot[0]), slot[0].episode.source_id or ""))
        for hand, slot in zip(holders, slots, strict=True):
            hand.slots[task] = slot
