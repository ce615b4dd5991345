"""Works out what one benchmark's runs become when new ones arrive. It changes nothing on disk."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from runner.base.problems import InputError, errors_in, refuse, warning
from runner.importers import IMPORTERS
from runner.importers.ingest import Arrival
from runner.joining.assembly import assemble
from runner.joining.dealing import Hand, Share, deal, shares_of
from runner.joining.pool import Pool
from runner.joining.records import completed
from runner.joining.series import Series, can_be_taken_apart, take_apart
from runner.records import store
from runner.records.copies import Fingerprint, find_copies, fingerprint
from runner.records.schema import Episode, Run
from runner.records.store import Filed
from runner.records.task_list import Vote, vote_of

Grouping = Callable[[list[Run]], Sequence[Hashable]]
"""Gives equal keys to runs that may be joined: those of one entry, as the maintainer has curated it."""

Newcomers = list[tuple[Arrival, list[Filed]]]


@dataclass
class Settlement:
    stored: dict[str, Filed] = field(default_factory=dict)
    """The stored runs that the new ones can bear on, by id. The others stay as they are."""
    runs: dict[str, Filed] = field(default_factory=dict)
    """What those and the new runs become."""
    sources: dict[str, str] = field(default_factory=dict)
    """For each run that holds something of this import, the first source that it came from."""
    votes: list[Vote] = field(default_factory=list)
    """Of all the benchmark's runs."""


def settle(
    site: Path, benchmark: str, stored: Iterable[Run], new: Newcomers, grouping: Grouping
) -> Settlement:
    done, prints, rewards = Settlement(), list[Fingerprint](), set[str]()
    is_near = _nearness([filed.run for _, runs in new for filed in runs], grouping)
    for run in stored:
        prints.append(fingerprint(run))
        rewards.update(source.reward for source in run.sources() if source.reward)
        if not is_near(run) and run.benchmark == benchmark:
            done.votes.append(vote_of(run))
        elif done.stored.setdefault(run.id, store.with_files(site, run)).run is not run:
            cause = f"holds the run {run.id}, and so does a benchmark that shares its tasks"
            raise refuse(f"results/{run.benchmark}", cause, "Delete one of the two.")
    done.runs = {name: filed for name, filed in done.stored.items() if not can_be_taken_apart(filed.run)}
    parts = (filed for name, filed in done.stored.items() if name not in done.runs)
    pool = Pool(take_apart(parts, are_stored=True), rewards)
    bare = _pour(new, pool, done, prints)
    pool.rescore()
    hands = [hand for shares in _by_entry(pool, done, grouping) for hand in deal(shares)]
    _assemble(hands, done)
    done.sources |= {name: source for name, source in bare.items() if name in done.runs}
    for name, (run, files) in done.runs.items():
        if run.benchmark != benchmark:
            done.runs[name] = Filed(run.model_copy(update={"benchmark": benchmark}), files)
        done.votes.append(vote_of(run))
    return done


def _nearness(new: list[Run], grouping: Grouping) -> Callable[[Run], bool]:
    """Returns a test for the stored runs that could share an episode or an entry with a new one."""

    def marks(run: Run) -> set[Hashable]:
        supplied = (run.source and run.source.supplied) or ()
        name = "agent" if "agent" in run.settings and "agent" not in supplied else "model"
        return {run.id, *run.other_ids(), (name, None if name in supplied else run.settings.get(name))}

    known = {mark for run in new for mark in marks(run)}
    entries = set(grouping(new))
    return lambda run: bool(marks(run) & known) or grouping([run])[0] in entries


def _pour(new: Newcomers, pool: Pool, done: Settlement, prints: list[Fingerprint]) -> dict[str, str]:
    """Adds each job's runs. Returns the sources of those that hold no episode, by run id."""
    alike: dict[str, list[Fingerprint]] = defaultdict(list)
    for own in prints:
        alike[own.key].append(own)
    bare: dict[str, str] = {}
    for arrival, runs in new:
        try:
            _pour_job(arrival, runs, pool, done, alike)
            bare |= {run.id: arrival.job.source for run, _ in runs if not run.episodes}
        except InputError as error:
            arrival.report(error.problems)
    return bare


def _pour_job(
    arrival: Arrival, runs: list[Filed], pool: Pool, done: Settlement, alike: dict[str, list[Fingerprint]]
) -> None:
    """A job that is refused adds nothing."""
    source = arrival.job.source
    parts = (filed for filed in runs if can_be_taken_apart(filed.run))
    twins = {own: pool.twins(own, _is_anonymous(own)) for own in take_apart(parts, are_stored=False).values()}
    known = {f"{own.id}-{n}" for own in twins if twins[own] or own.id in pool.series for n in own.heads}
    _refuse_copies([run for run, _ in runs if run.id not in known and run.id not in done.runs], alike)
    for filed in (filed for filed in runs if not can_be_taken_apart(filed.run)):
        earlier = done.runs.get(filed.run.id)
        done.runs[filed.run.id] = completed(earlier, filed) if earlier else filed
        done.sources.setdefault(filed.run.id, source)
    tries = [own for series in twins for own in series.tries]
    originals = [same[0] for found in twins.values() for same in found.values()]
    is_regrade = any(own.episode.graded_at for own in (*tries, *originals))
    if tries and len(originals) == len(tries) and all(own.arrivals for own in originals) and not is_regrade:
        arrival.report([warning("", f"is a copy of {originals[0].arrivals[0]}", "It counts once.")])
    for own in tries:
        own.arrivals.append(source)
    for series, found in twins.items():
        pool.add(series, found)


def _is_anonymous(series: Series) -> bool:
    return series.source.format in IMPORTERS and IMPORTERS[series.source.format].is_anonymous


def _refuse_copies(runs: list[Run], alike: dict[str, list[Fingerprint]]) -> None:
    """For runs that share no id with a stored one. A build would refuse those that are copies even so."""
    prints = [fingerprint(run) for run in runs]
    others = dict.fromkeys(other for own in prints for other in alike[own.key])
    folders = {own.folder for own in prints}
    if copies := [
        problem for problem in errors_in(find_copies([*others, *prints])) if problem.file in folders
    ]:
        raise InputError(replace(copies[0], file="", remedy="To replace that run, delete its folder first."))
    for own in prints:
        alike[own.key].append(own)


def _by_entry(pool: Pool, done: Settlement, grouping: Grouping) -> Iterable[list[Share]]:
    shares = [share for series in pool.series.values() for share in shares_of(series)]
    stand_ins = []
    for share in shares:  # A rule that names a stored run goes on to cover each of its parts.
        homes = {own.home for slot in share.slots.values() for own in slot if own.home}
        ids = [name for home in homes for name in (home, *done.stored[home].run.former_ids)]
        stand_ins.append(share.head.model_copy(update={"former_ids": ids}))
    groups: dict[Hashable, list[Share]] = defaultdict(list)
    for key, share in zip(grouping(stand_ins), shares, strict=True):
        groups[key].append(share)
    return groups.values()


def _assemble(hands: list[Hand], done: Settlement) -> None:
    ids = {hand.founder.head.id for hand in hands} | done.runs.keys()
    heirs: dict[str, str] = {}
    for hand in hands:
        tries = [own for slot in hand.slots.values() for own in slot]
        run, files = assemble(hand)
        homes = [home for home in dict.fromkeys(own.home for own in tries) if home]
        inherited = [home for home in homes if home == run.id or home not in ids]
        inherited = [home for home in inherited if heirs.setdefault(home, run.id) == run.id]
        former = {name for home in inherited for name in (home, *done.stored[home].run.former_ids)}
        run.former_ids = sorted(former - ids - {part.id for part in run.parts})
        if arrivals := [source for own in tries for source in own.arrivals]:
            done.sources[run.id] = arrivals[0]
        stored = done.stored.get(run.id)
        if (
            stored
            and not arrivals
            and _by_task(stored.run) == run.episodes
            and stored.run.settings == run.settings
        ):
            done.runs[run.id] = stored
        else:
            done.runs[run.id] = Filed(
                run, files | {n: p for h in inherited for n, p in _loose(done.stored[h])}
            )


def _by_task(run: Run) -> list[Episode]:
    return sorted(run.episodes, key=lambda episode: episode.task)


def _loose(stored: Filed) -> Iterable[tuple[str, Path]]:
    """The files that belong to no episode, such as a README."""
    return ((name, path) for name, path in stored.files.items() if not name.startswith("traces/"))
