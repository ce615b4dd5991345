"""Knows a file's episodes again under another name, for formats in which nothing has an id."""

import posixpath
from collections import defaultdict

from runner.importers import IMPORTERS
from runner.importers.common import NUMBERED_RUN
from runner.joining.runs import DraftRun
from runner.joining.series import Series, Try

ENOUGH_EPISODES = 10
"""A smaller part of a run is kept even where it agrees with another run, since it may do so by chance."""


def is_anonymous(series: Series) -> bool:
    return series.source.format in IMPORTERS and IMPORTERS[series.source.format].is_anonymous


def run_in_name(series: Series) -> dict[str, str]:
    """Returns {"seed": "2"} for a file such as m-seed2.csv, if it holds one run and has no label for it."""
    if not is_anonymous(series) or len(series.heads) > 1 or series.label(min(series.heads)):
        return {}
    source = series.source
    name = source.job if source.format == "table" else posixpath.basename(source.path or "")
    return dict(NUMBERED_RUN.findall((name or "").lower()))


def _are_named_apart(one: Series, other: Series) -> bool:
    """A deterministic agent writes the same rows to run1.csv and run2.csv, and neither is a copy."""
    ours, theirs = run_in_name(one), run_in_name(other)
    return any(ours[word] != theirs[word] for word in ours.keys() & theirs.keys())


def same_tries(new: Series, known: Series) -> dict[Try, Try]:
    """Pairs each try of `new` with its twin in `known`, where the two files hold the same episodes."""
    if _are_named_apart(new, known):
        return {}
    ours, theirs = ({(s.label(t.attempt) or t.attempt, t.task): t for t in s.tries} for s in (new, known))
    twins = {ours[slot]: theirs[slot] for slot in ours if slot in theirs}
    is_same_file = _is_same_file(new, known)
    is_read_anew = is_same_file and new.reward != known.reward
    is_read_anew = is_read_anew and all(own.measures_like(twin) for own, twin in twins.items())
    if not twins or not (is_read_anew or all(own.agrees_with(twin) for own, twin in twins.items())):
        return {}
    # Episodes that used three different amounts alike did not do so by chance.
    if is_same_file or min(len({own.facts[2:] for own in side}) for side in (twins, twins.values())) >= 3:
        return twins
    is_same_run = new.label(min(new.heads)) or ours.keys() == theirs.keys()
    return twins if is_same_run and new.supplied == known.supplied else {}


def _is_same_file(new: Series, known: Series) -> bool:
    if new.source.origin and known.source.origin:
        return new.source.origin == known.source.origin
    return new.source.path == known.source.path


def without_excerpts(drafts: list[DraftRun]) -> list[DraftRun]:
    """Drops the runs of a file if each of them stands in other files too, as in a later and longer export."""
    jobs = {draft: {own.series for own in draft.tries} for draft in drafts}
    files = {draft: {series.source.path for series in own} for draft, own in jobs.items()}
    by_file: dict[str | None, list[DraftRun]] = defaultdict(list)
    for draft in drafts:
        for file in files[draft] if all(map(is_anonymous, jobs[draft])) else ():
            by_file[file].append(draft)
    kept = dict.fromkeys(drafts)

    def worth(own: list[DraftRun]) -> tuple[int, int, int]:
        tries = [one for draft in own for one in draft.tries]
        return len(tries), sum(draft.label is not None for draft in own), sum(bool(one.home) for one in tries)

    for own in sorted(by_file.values(), key=worth) if len(by_file) > 1 else ():
        twins: dict[DraftRun, DraftRun] = {}
        for draft in own:
            free = (
                other for other in kept if not files[other] & files[draft] and other not in twins.values()
            )
            if draft in kept and (twin := next((other for other in free if _holds(other, draft)), None)):
                twins[draft] = twin
        is_new = any(one.arrivals for pair in twins.items() for draft in pair for one in draft.tries)
        for draft, twin in twins.items() if is_new and len(twins) == len(own) else ():
            del kept[draft]
            for task, slot in draft.slots.items():
                twin.slots[task][-1].arrivals += slot[-1].arrivals
                twin.slots[task][-1].home = twin.slots[task][-1].home or slot[-1].home
    return list(kept)


def _holds(whole: DraftRun, part: DraftRun) -> bool:
    if None not in (whole.label, part.label) and whole.label != part.label:
        return False
    is_within = len(part.slots) >= min(ENOUGH_EPISODES, len(whole.slots)) and all(
        task in whole.slots and is_anonymous(slot[-1].series) and slot[-1].agrees_with(whole.slots[task][-1])
        for task, slot in part.slots.items()
    )
    return is_within and not _are_named_apart(whole.first.series, part.first.series)
