"""Completes a run that the runner or a person wrote. This is how the shards of a plan become whole runs."""

from runner.base.problems import refuse
from runner.records.schema import Episode
from runner.records.store import Filed


def completed(stored: Filed, new: Filed) -> Filed:
    """`stored` with the episodes of `new` that it lacks. A stored episode is never replaced."""
    ours, theirs = stored.run, new.run
    shared = ours.task_digests.keys() & theirs.task_digests.keys()
    if theirs.settings != ours.settings or any(
        theirs.task_digests[t] != ours.task_digests[t] for t in shared
    ):
        raise refuse("", f"has the id of the stored run {ours.id}, but other settings or tasks", "Keep one.")
    have = {episode.task: episode for episode in ours.episodes}
    if any(e.task in have and _identity(e) != _identity(have[e.task]) for e in theirs.episodes):
        cause = f"has other attempts at tasks that the stored run {ours.id} already holds"
        raise refuse("", cause, "To keep both, run the plan under another `job`.")
    if not (added := [episode for episode in theirs.episodes if episode.task not in have]):
        return stored
    if not ours.episodes:  # It was only planned.
        ours = ours.model_copy(update={"conditions": theirs.conditions})
    for episode in added:
        episode.conditions = ours.departures(theirs.conditions | (episode.conditions or {}))
    whole = ours.model_copy(
        update={
            "episodes": sorted((*ours.episodes, *added), key=lambda episode: episode.task),
            "tasks": sorted({*ours.tasks, *theirs.tasks}),
            "task_digests": theirs.task_digests | ours.task_digests,
            "reference_digests": theirs.reference_digests | ours.reference_digests,
            "started_at": min(filter(None, (ours.started_at, theirs.started_at)), default=None),
        }
    )
    unwanted = {name for episode in theirs.episodes if episode.task in have for name in episode.files()}
    return Filed(
        whole, {name: path for name, path in new.files.items() if name not in unwanted} | stored.files
    )


def _identity(episode: Episode) -> object:
    """A record that was written by hand may have no ids."""
    return episode.source_id or (episode.score, episode.started_at, episode.seconds)
