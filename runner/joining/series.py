"""Takes runs apart into what each job played."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from runner.records.schema import Attempt, Episode, Run, Source
from runner.records.settings import Value, canonical
from runner.records.store import Filed, by_episode

_LOST = ("infrastructure_error", "verifier_error", "cancelled")


@dataclass(eq=False)
class Try:
    """One execution of a task. It becomes an episode of a run, or one of an episode's retries."""

    episode: Episode
    series: "Series"
    attempt: int
    task_digest: str | None = None
    reference_digest: str | None = None
    files: dict[str, Path] = field(default_factory=dict)
    reward: str | None = None
    """The reward that its score was taken from, where the user chose one."""
    home: str | None = None
    """The id of the stored run that it stands in."""
    arrivals: list[str] = field(default_factory=list)
    """The sources of this import that hold it."""

    @property
    def task(self) -> str:
        return self.episode.task

    @property
    def graded(self) -> float:
        """When it was last graded again, or 0."""
        return self.episode.graded_at.timestamp() if self.episode.graded_at else 0

    @property
    def is_lost(self) -> bool:
        return self.episode.outcome in _LOST and not self.episode.score


@dataclass(eq=False)
class Series:
    """All the attempts that one job made with one set of settings."""

    id: str
    """What the ids of its runs share. They end in the number of the attempt."""
    heads: dict[int, Run] = field(default_factory=dict)
    """For each attempt, its run with neither episodes nor supplied settings."""
    supplied: dict[str, Value] = field(default_factory=dict)
    reward: str | None = None
    tries: dict[Try, None] = field(default_factory=dict)
    """A set that keeps its order."""

    @property
    def first(self) -> Run:
        return self.heads[min(self.heads)]

    @property
    def source(self) -> Source:
        return source_of(self.first)

    @property
    def graded(self) -> float:
        return max((own.graded for own in self.tries), default=0)

    def label(self, attempt: int) -> str | None:
        """The source's own name for a run. Older records of tables have it only in their job's name."""
        source = source_of(self.heads.get(attempt, self.first))
        return source.run or (
            (source.job or "").partition("/")[2] or None if source.format == "table" else None
        )

    def head(self, attempt: int) -> Run:
        """The run of one attempt, with the supplied settings and with no episodes."""
        own = self.heads.get(attempt, self.first)
        supplied = sorted(self.supplied.keys() - own.settings.keys()) or None
        told = {"attempt": attempt, "supplied": supplied, "reward": self.reward}
        return own.model_copy(
            update={
                "id": f"{self.id}-{attempt}",
                "settings": canonical(self.supplied | own.settings),
                "source": source_of(own).model_copy(update=told),
            }
        )


def source_of(head: Run) -> Source:
    assert head.source, "Only runs that have a source are taken apart."
    return head.source


def can_be_taken_apart(run: Run) -> bool:
    """A run that the runner or a person wrote is whole as it is, and known by its id alone."""
    ids = [part.id for part in run.parts] or [run.id]
    return bool(run.source) and all(
        source.format != "proofboard" and own.endswith(f"-{source.attempt}")
        for own, source in zip(ids, run.sources(), strict=True)
    )


def take_apart(runs: Iterable[Filed], *, are_stored: bool) -> dict[str, Series]:
    found: dict[str, Series] = {}
    for run, files in runs:
        places = []
        for head in _heads(run):
            source, name = source_of(head), head.id.rpartition("-")[0]
            series = found.setdefault(name, Series(name, reward=source.reward))
            supplied = {key: value for key, value in head.settings.items() if key in (source.supplied or ())}
            series.supplied |= supplied
            head.settings = {key: value for key, value in head.settings.items() if key not in supplied}
            series.heads.setdefault(source.attempt, head)
            places.append((series, source.attempt))
        files_of = by_episode(files)
        for episode in run.episodes:
            digests = run.task_digests.get(episode.task), run.reference_digests.get(episode.task)
            for part, played in _tries_in(episode):
                series, attempt = places[part]
                own = Try(played, series, attempt, *digests, files_of(played), series.reward)
                own.home = run.id if are_stored else None
                series.tries[own] = None
    return found


def _heads(run: Run) -> list[Run]:
    bare = run.model_copy(update={"episodes": [], "parts": [], "former_ids": []})
    bare.task_digests, bare.reference_digests = {}, {}
    return [bare.model_copy(update=dict(part)) for part in run.parts] or [bare]


def _tries_in(episode: Episode) -> Iterator[tuple[int, Episode]]:
    """Each with the position of its part. A retry that has no part was the harness's own, and stays one."""
    if episode.part is None and not episode.retries:
        yield 0, episode
        return
    own = []
    for retry in episode.retries or ():
        if retry.part is None:
            own.append(retry)
            continue
        facts = {name: getattr(retry, name) for name in (*Attempt.model_fields, "score", "source_id")}
        yield retry.part, Episode(task=episode.task, retries=own or None, **facts)
        own = []
    yield episode.part or 0, episode.model_copy(update={"retries": own or None, "part": None})
