"""Holds every try of some entries once, however often it was imported."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain, count

from runner.base.problems import refuse, some
from runner.joining.lookalikes import is_anonymous, run_in_name, same_tries
from runner.joining.merging import merge
from runner.joining.series import Series, Try, source_of
from runner.records.schema import Run, score_of

SHORTEST_UNIQUE_ID = 16
"""A shorter id, such as a row number, is taken to be unique only within its job."""


class KnownTries:
    def __init__(self, stored: dict[str, Series], rewards: set[str]) -> None:
        """`rewards` are those that the benchmark's stored runs are scored by."""
        self.series = stored
        self._usual_reward = next(iter(rewards)) if len(rewards) == 1 else None
        self._by_key: dict[Hashable, list[Try]] = defaultdict(list)
        self._by_label: dict[Hashable, dict[Series, None]] = defaultdict(dict)
        self._ids = set(stored)
        # A try is indexed only once another may be the same.
        self._waiting = [own for series in stored.values() for own in series.tries]
        for series in stored.values():
            self._index_series(series)

    def twins(self, new: Series) -> dict[Try, list[Try]]:
        """Finds, for each try of `new` that is known already, the tries that are the same."""
        if new.id in self.series:
            _renumber(new, self.series[new.id])
        has_ids = any(own.episode.source_id or own.episode.regrade_ids for own in new.tries)
        found = self._twins_by_key(new) if has_ids or new.id in self._ids else {}
        if is_anonymous(new) and new.id in self.series:
            _refuse_contradictions(found)
        labels = list(map(new.label, new.heads)) if is_anonymous(new) else []
        alike = (self._by_label[_recorded(new), label] for label in ([None] if None in labels else labels))
        for other in dict.fromkeys(chain.from_iterable(alike)):
            if other.id != new.id and other.tries:
                for own, twin in same_tries(new, other).items():
                    found.setdefault(own, [twin])
        return found

    def _twins_by_key(self, new: Series) -> dict[Try, list[Try]]:
        self._index_waiting()
        times = Counter((own.task, own.episode.source_id) for own in new.tries)
        found = {}
        for own in new.tries:
            is_repeated = times[own.task, own.episode.source_id] > 1
            if known := [k for k in self._known(own) if k.attempt == own.attempt or not is_repeated]:
                found[own] = known
        return found

    def add(self, new: Series, twins: dict[Try, list[Try]]) -> None:
        """Moves the tries out of `new`."""
        others = list(dict.fromkeys(known.series for same in twins.values() for known in same))
        is_leaving = {other: _gives_way(other, new) for other in others}
        series = self._open(new, others)
        for own in list(new.tries):
            if own not in twins:
                own.series, series.tries[own] = series, None
                self._waiting.append(own)
                continue
            self._index_waiting()
            known, *doubles = twins[own]
            was_regrade, is_regrade = bool(known.episode.regrade_ids), bool(own.episode.regrade_ids)
            merge(known, own)
            for double in doubles:  # A regrade that came before what it graded stands as a try of its own.
                if double.episode.source_id in (own.episode.regrade_ids or ()):
                    double.series.tries.pop(double, None)
                    merge(known, double)
            if known.series is series:
                known.attempt = max(known.attempt, own.attempt)
            elif not is_regrade and (was_regrade or is_leaving.get(known.series)):
                del known.series.tries[known]
                known.series, known.attempt, series.tries[known] = series, own.attempt, None
            self._index(known)
        for other in others:
            if not other.tries:
                self.series.pop(other.id, None)
            elif any(known.series is other for same in twins.values() for known in same):
                other.supplied |= new.supplied
                other.reward = new.reward or other.reward
        if new.tries and not series.tries:
            self.series.pop(series.id, None)
        new.tries.clear()

    def rescore(self, metrics: set[str]) -> None:
        """Scores every try by the reward that was chosen for its job. `metrics` rank, and are no scores."""
        for series in self.series.values():
            # A table's score is not among its rewards, so it stays as it was read.
            for own in series.tries if series.source.format != "table" else ():
                if series.reward != own.reward and own.episode.rewards:
                    _score_by(own, series.reward, series.reward in metrics)

    def close(self) -> None:
        """Frees the episodes at once. A series and its tries refer to each other, which would keep them."""
        for series in self.series.values():
            series.tries.clear()

    def _open(self, new: Series, others: list[Series]) -> Series:
        """Returns the known series for `new`, which keeps what earlier imports of these tries were told."""
        if (series := self.series.get(new.id)) is None:
            series = self.series[new.id] = Series(new.id)
            self._ids.add(new.id)
            for other in others:
                series.supplied |= other.supplied
                series.reward = series.reward or other.reward
            has_usual = (self._usual_reward in (own.episode.rewards or ()) for own in new.tries)
            if new.source.format != "table" and any(has_usual):
                series.reward = series.reward or self._usual_reward
        is_fuller = len(new.tries) >= len(series.tries)
        is_rescored = series.heads and new.graded > series.graded
        for attempt, head in new.heads.items():
            series.heads[attempt] = _one_head(series.heads.get(attempt, head), head, is_fuller)
            if is_rescored:  # Another judge is another setting.
                series.heads[attempt].settings = head.settings
        series.supplied |= new.supplied
        series.reward = new.reward or series.reward
        self._index_series(series)
        return series

    def _index_series(self, series: Series) -> None:
        """A run with a label can be the same only as one with that label. A run with none can be any."""
        for label in (None, *map(series.label, series.heads)):
            self._by_label[_recorded(series), label][series] = None

    def _known(self, own: Try) -> list[Try]:
        found = (known for key in _keys(own) for known in self._by_key.get(key, ()))
        same = [k for k in dict.fromkeys(found) if k in k.series.tries and _may_be_one(k, own)]
        name, place = own.episode.source_id, (own.series.id, own.attempt)
        return sorted(same, key=lambda k: (k.episode.source_id != name, (k.series.id, k.attempt) != place))

    def _index_waiting(self) -> None:
        for own in self._waiting:
            self._index(own)
        self._waiting.clear()

    def _index(self, own: Try) -> None:
        for key in _keys(own):
            if own not in self._by_key[key]:
                self._by_key[key].append(own)


def _keys(own: Try) -> Iterator[Hashable]:
    if own.episode.source_id is None:
        yield own.series.id, own.task, own.attempt
    for name in filter(None, (own.episode.source_id, *(own.episode.regrade_ids or ()))):
        yield (
            (own.task, name)
            if len(name) >= SHORTEST_UNIQUE_ID
            else (own.series.source.job or own.series.id, own.task, name)
        )


def _renumber(new: Series, known: Series) -> None:
    """Two tables of one name may list their trials in another order, or hold other ones."""
    taken = {label: n for n in known.heads if (label := known.label(n))}
    if not (taken and all(map(new.label, new.heads))):
        return
    unused = count(max(known.heads) + 1)
    numbers = {n: taken.get(new.label(n) or "") or next(unused) for n in sorted(new.heads)}
    new.heads = {numbers[n]: head for n, head in new.heads.items()}
    for own in new.tries:
        own.attempt = numbers[own.attempt]


def _recorded(series: Series) -> Hashable:
    return tuple(series.first.settings.items())


def _may_be_one(known: Try, new: Try) -> bool:
    """What the sources tell apart stays apart, even under one id."""
    if known.series.id == new.series.id:
        return True
    ours, theirs = known.series.first.settings, new.series.first.settings
    if any(ours[name] != theirs[name] for name in {"agent", "model"} & ours.keys() & theirs.keys()):
        return False
    if known.episode.regrade_ids or new.episode.regrade_ids or known.graded != new.graded:
        return True
    # A later release may read other settings from the very same job.
    jobs = {(own.series.source.job, posixpath.basename(own.series.source.path or "")) for own in (known, new)}
    differing = {name for name, _ in ours.items() ^ theirs.items()} - {"agent_version"}
    start = new.episode.started_at
    return len(jobs) == 1 or (start is not None and start == known.episode.started_at and not differing)


def _gives_way(known: Series, new: Series) -> bool:
    """A try that two jobs hold belongs to the larger. Of equal ones, the stored one keeps its run ids."""
    if len(new.tries) != len(known.tries):
        return len(new.tries) > len(known.tries)
    if run_in_name(new) and not run_in_name(known):
        return True  # Only this name tells it from the next run.
    is_told_otherwise = known.supplied | new.supplied != known.supplied
    is_read_otherwise = known.first.settings != new.first.settings
    return is_read_otherwise or (is_told_otherwise and new.source.origin is not None)


def _one_head(known: Run, new: Run, is_fuller: bool) -> Run:
    """Stored text wins, since the maintainer may have scrubbed it."""
    kept = {name: value for name, value in known.settings.items() if name != "agent_version" or not is_fuller}
    ours, theirs = source_of(known), source_of(new)
    source = {"unfinished": ours.unfinished and theirs.unfinished}
    source |= {name: getattr(ours, name) or getattr(theirs, name) for name in ("folder", "run")}
    return known.model_copy(
        update={
            "settings": new.settings | kept,
            "conditions": new.conditions | known.conditions,
            "labels": new.labels | known.labels,
            "source": ours.model_copy(update=source),
            "started_at": min(filter(None, (known.started_at, new.started_at)), default=None),
            "finished_at": max(filter(None, (known.finished_at, new.finished_at)), default=None),
            "tasks": sorted({*known.tasks, *new.tasks}) if set(new.tasks) - set(known.tasks) else known.tasks,
        }
    )


def _refuse_contradictions(twins: dict[Try, list[Try]]) -> None:
    """Many tables are named results.csv, so one may complete a stored run but never changes a grade."""
    for own, (known, *_) in twins.items():
        if known.reward != own.reward and known.is_graded and own.is_graded and own.measures_like(known):
            return
    changed = sorted(
        {
            own.task
            for own, (known, *_) in twins.items()
            if not own.agrees_with(known) and own.is_graded and known.is_graded
        }
    )
    if changed:
        stored = next(iter(twins.values()))[0]
        run = stored.home or stored.series.first.id
        cause = f"differs in {some(changed)} from the stored run {run}, from a file of the same name"
        raise refuse("", cause, "For another run, rename the file. To replace it, delete its folder first.")


def _score_by(own: Try, reward: str | None, is_metric: bool) -> None:
    def score(rewards: dict[str, float] | None) -> float | None:
        return None if is_metric else score_of(rewards or {}, reward)

    stages = [stage.model_copy(update={"score": score(stage.rewards)}) for stage in own.episode.stages or ()]
    update = {"score": score(own.episode.rewards), "stages": stages or None}
    own.episode, own.reward = own.episode.model_copy(update=update), reward
