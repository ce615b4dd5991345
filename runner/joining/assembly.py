"""Puts a dealt run together as a record."""

from runner.joining.dealing import Hand, Slot
from runner.records.schema import Attempt, Episode, Part, Retry
from runner.records.store import Filed


def assemble(hand: Hand) -> Filed:
    """It has the id and the settings of its earliest job."""
    slots = [hand.slots[task] for task in sorted(hand.slots)]
    places = {(own.series.id, own.attempt): own.series for slot in slots for own in slot}
    found = {place: series.head(place[1]) for place, series in places.items()}
    heads = dict(sorted(found.items(), key=lambda pair: (str(pair[1].started_at), pair[0])))
    positions = {place: position for position, place in enumerate(heads)}
    lead, parts = hand.founder.head, list(heads.values())
    standing = [slot[-1] for slot in slots]
    planned = {task for head in (lead, *parts) for task in head.tasks}
    update: dict[str, object] = {
        "episodes": [_episode(slot, positions) for slot in slots],
        "task_digests": {own.task: own.task_digest for own in standing if own.task_digest},
        "reference_digests": {own.task: own.reference_digest for own in standing if own.reference_digest},
    }
    if planned and not planned | hand.slots.keys() <= set(lead.tasks):
        update["tasks"] = sorted(planned | hand.slots.keys())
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
