"""Takes runs apart into what each job played."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from runner.records.schema import Attempt, Episode, Run, Source, score_of
from runner.records.settings import Value, canonical
from runner.records.store import Filed, by_episode

_FACTS: Callable[[Episode], tuple[object, ...]] = attrgetter(
    "score", "outcome", "input_tokens", "output_tokens", "cost_usd", "seconds", "started_at"
)
_LOST = ("infrastructure_error", "verifier_error", "cancelled")


@dataclass(eq=False, slots=True)
class Try:
    """A try is one execution of a task. It becomes an episode of a run, or one of an episode's retries."""

    task: str
    episode: Episode
    series: "Series"
    attempt: int
    task_digest: str | None = None
    reference_digest: str | None = None
    files: dict[str, Path] = field(default_factory=dict)
    reward: str | None = None
    """Its score was taken from this reward, where the user chose one."""
    home: str | None = None
    """It stands in the stored run of this id."""
    arrivals: list[str] = field(default_factory=list)
    """These sources of the present import hold it."""

    @property
    def graded(self) -> float:
        """Returns when it was last graded again, or 0."""
        return self.episode.graded_at.timestamp() if self.episode.graded_at else 0

    @property
    def facts(self) -> tuple[object, ...]:
        return _FACTS(self.episode)

    @property
    def is_graded(self) -> bool:
        """It has a score, or a value of the metric that stands in place of one."""
        return self.episode.score is not None or self.reward in (self.episode.rewards or ())

    def measures_like(self, other: "Try") -> bool:
        ours, theirs = self.episode.rewards or {}, other.episode.rewards or {}
        return all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())

    def agrees_with(self, other: "Try") -> bool:
        """Two tables agree where one only lacks some of the other's columns."""
        ours, theirs = self.facts, other.facts
        is_alike = ours == theirs or all(a == b or None in (a, b) for a, b in zip(ours, theirs, strict=True))
        return (
            is_alike
            and ours[0] == theirs[0]
            and self.is_graded == other.is_graded
            and self.measures_like(other)
        )

    @property
    def is_lost(self) -> bool:
        return self.episode.outcome in _LOST and not self.episode.score


@dataclass(eq=False)
class Series:
    """A series is all the attempts that one job made with one set of settings."""

    id: str
    """The ids of its runs begin with this, and end in the number of the attempt."""
    heads: dict[int, Run] = field(default_factory=dict)
    """This has each attempt's run, with neither episodes nor supplied settings."""
    supplied: dict[str, Value] = field(default_factory=dict)
    reward: str | None = None
    tries: dict[Try, None] = field(default_factory=dict)
    """This is a set that keeps its order."""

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
        """Returns the source's name for a run. Older records of tables have it only in their job's name."""
        source = source_of(self.heads.get(attempt) or self.first)
        return source.run or (
            (source.job or "").partition("/")[2] or None if source.format == "table" else None
        )

    def head(self, attempt: int) -> Run:
        """Returns the run of one attempt, with the supplied settings and with no episodes."""
        own = self.heads.get(attempt) or self.first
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
    return bool(run.source and not run.reported) and all(
        source.format != "proofboard" and own.endswith(f"-{source.attempt}")
        for own, source in zip(ids, run.sources(), strict=True)
    )


def take_apart(runs: Iterable[Filed], *, are_stored: bool) -> dict[str, Series]:
    found: dict[str, Series] = {}
    for run, files in runs:
        places = []
        for head in _heads(run):
            source, name = source_of(head), head.id.rpartition("-")[0]
            series = found.setdefault(name, Series(name, reward=source.reward or _reward_of(run)))
            supplied = {key: value for key, value in head.settings.items() if key in (source.supplied or ())}
            series.supplied |= supplied
            head.settings = {key: value for key, value in head.settings.items() if key not in supplied}
            series.heads.setdefault(source.attempt, head)
            places.append((series, source.attempt))
        files_of, home = by_episode(files), run.id if are_stored else None
        task_digests, reference_digests = run.task_digests, run.reference_digests
        # Older records have no digests, so nobody can tell which of their files were deleted by hand.
        is_unknown = any(not episode.files_digest and episode.files() for episode in run.episodes)
        for episode in run.episodes:
            if is_unknown and not episode.files_digest:
                episode = episode.model_copy(update={"files_digest": "unknown"})
            task = episode.task
            digests = task_digests.get(task), reference_digests.get(task)
            for part, played in _tries_in(episode):
                series, attempt = places[part]
                own = files_of(played) if files else {}
                series.tries[Try(task, played, series, attempt, *digests, own, series.reward, home)] = None
    return found


def _reward_of(run: Run) -> str | None:
    """Older records of Harbor jobs do not name the reward that was chosen, but their scores show it."""
    graded = [(episode.score, episode.rewards) for episode in run.episodes if episode.rewards]
    if source_of(run).format != "harbor" or all(score == score_of(rewards) for score, rewards in graded):
        return None
    names = sorted({name for _, rewards in graded for name in rewards})
    return next((name for name in names if all(score == score_of(own, name) for score, own in graded)), None)


def _heads(run: Run) -> list[Run]:
    bare = run.model_copy(update={"episodes": [], "parts": [], "former_ids": []})
    bare.task_digests, bare.reference_digests = {}, {}
    return [bare.model_copy(update=dict(part)) for part in run.parts] or [bare]


def _tries_in(episode: Episode) -> Iterator[tuple[int, Episode]]:
    """Yields each with the position of its part. A retry with no part was the harness's, and stays one."""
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
