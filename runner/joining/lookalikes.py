"""Knows a file's episodes again under another name, for formats in which nothing has an id."""

from runner.joining.series import Series, Try

Slot = tuple[str | int, str]
"""A run's name or else its attempt, and a task."""

_FACTS = ("score", "outcome", "input_tokens", "output_tokens", "cost_usd", "seconds", "started_at")
ENOUGH_EPISODES = 10
"""Fewer scores than this can agree with another run's by chance."""


def facts_of(own: Try) -> tuple[object, ...]:
    return tuple(getattr(own.episode, name) for name in _FACTS)


def same_tries(new: Series, known: Series) -> dict[Try, Try]:
    """Each try of `new` with its twin in `known`. It is empty where the two hold different episodes."""
    if new.first.settings != known.first.settings:
        return {}
    ours, theirs = _by_slot(new), _by_slot(known)
    twins = {ours[slot]: theirs[slot] for slot in ours if slot in theirs}
    is_same_file = _is_same_file(new, known)
    is_read_anew = is_same_file and new.reward != known.reward
    if not twins or not (is_read_anew or all(facts_of(a) == facts_of(b) for a, b in twins.items())):
        return {}
    if is_same_file or len({facts_of(own)[2:] for own in twins}) >= 3:  # Such usage does not recur.
        return twins
    if new.supplied != known.supplied:
        return {}
    smaller, larger = sorted((ours, theirs), key=len)
    attempts = {attempt for attempt, _ in smaller}
    is_whole_runs = smaller.keys() == {slot for slot in larger if slot[0] in attempts}
    is_excerpt = len(twins) == len(smaller) >= ENOUGH_EPISODES
    return twins if new.label(min(new.heads)) or is_whole_runs or is_excerpt else {}


def _by_slot(series: Series) -> dict[Slot, Try]:
    return {(series.label(own.attempt) or own.attempt, own.task): own for own in series.tries}


def _is_same_file(new: Series, known: Series) -> bool:
    if new.source.origin and known.source.origin:
        return new.source.origin == known.source.origin
    return new.source.path == known.source.path
