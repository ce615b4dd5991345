"""A run's record holds facts only. Totals, ranks and prices are computed when a site is built."""

from collections import Counter
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from runner.base.model import Model
from runner.base.problems import some
from runner.records.ids import Id
from runner.records.settings import Settings

SCHEMA_VERSION = 1
MOST_OPINIONS, LONGEST_EXPLANATION = 100, 2_000

OutcomeName = Literal[
    "finished",
    "timeout",
    "limit",
    "refusal",
    "agent_error",
    "infrastructure_error",
    "verifier_error",
    "cancelled",
]
OUTCOMES: tuple[OutcomeName, ...] = get_args(OutcomeName)


def _in_utc(moment: datetime) -> datetime:
    # pydantic reads a bare number such as 20260301 as seconds since 1970.
    if not 1990 <= moment.year < 9999:
        remedy = "Write a time as 2026-03-01T14:30:00Z, or leave out one that is unknown."
        raise ValueError(f"is in the year {moment.year}", remedy)
    if moment.tzinfo is UTC:
        return moment
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _inside_the_run(path: str) -> str:
    path = path.replace("\\", "/")
    if path.startswith("/") or ":" in path or ".." in path.split("/"):
        raise ValueError(f"is {path!r}, which leaves the run's folder", "Give a path inside that folder.")
    return path


Moment = Annotated[datetime, AfterValidator(_in_utc)]
Name = Annotated[str, Field(min_length=1, max_length=500)]
Score = Annotated[float, Field(ge=0, le=1)]
Tokens = Annotated[int, Field(ge=0, le=10**15)]
Amount = Annotated[float, Field(ge=0, le=1e12)]
Mask = Annotated[str, Field(pattern=r"^[01]{1,16}$")]
RunFile = Annotated[Name, AfterValidator(_inside_the_run)]
WebLink = Annotated[str, Field(pattern=r"^https?://[^\s]+$", max_length=2_000)]


class Requests(Model):
    """The tokens of an episode's requests that went to one model, at about one time and of about one size."""

    helper_model: Name | None = Field(None, description="Null for the entry's own model.")
    at: Moment = Field(description="The start of the half hour in which they were answered.")
    longest_input: Tokens = Field(description="The input tokens of the longest of them.")
    input_tokens: Tokens | None = None
    cached_tokens: Tokens | None = None
    cache_write_tokens: Tokens | None = None
    output_tokens: Tokens | None = None


class Attempt(Model):
    """How a try at a task ended and what it used. Unknown is null, never 0."""

    outcome: OutcomeName = Field("finished", description="Apart from the score: a timeout can have passed.")
    error: Name | None = Field(None, description="The kind of error, such as an exception's type.")
    error_message: str | None = Field(None, max_length=10_000)
    input_tokens: Tokens | None = Field(None, description="Includes cache reads and writes.")
    cached_tokens: Tokens | None = Field(None, description="The part of the input read from a cache.")
    cache_write_tokens: Tokens | None = Field(None, description="The part of the input written to a cache.")
    output_tokens: Tokens | None = Field(None, description="Includes reasoning.")
    reasoning_tokens: Tokens | None = Field(None, description="The part of the output spent on reasoning.")
    cost_usd: Amount | None = Field(None, description="Only where the harness or provider reported it.")
    seconds: Amount | None = Field(None, description="The agent's own time, without setup and verifier.")
    started_at: Moment | None = None
    requests: list[Requests] | None = Field(None, description="The tokens again, split by what sets a price.")

    @model_validator(mode="after")
    def _parts_fit_their_totals(self) -> Self:
        cache = (self.cached_tokens or 0) + (self.cache_write_tokens or 0)
        if self.input_tokens is not None and cache > self.input_tokens:
            raise ValueError("has more cached tokens than input tokens", "Count the cache in input_tokens.")
        if self.output_tokens is not None and (self.reasoning_tokens or 0) > self.output_tokens:
            raise ValueError("has more reasoning than output tokens", "Count reasoning in output_tokens.")
        if not self.requests:
            return self
        for name in ("input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens"):
            if sum(getattr(group, name) or 0 for group in self.requests) != (getattr(self, name) or 0):
                raise ValueError(f"has requests that do not add up to its {name}", "Correct or remove them.")
        return self


class Retry(Attempt):
    """A try that was played again, because it was lost or its task has changed."""

    score: Score | None = None
    source_id: Name | None = None
    task_digest: Name | None = Field(
        None, description="The version that it played, where that is an older one."
    )
    trace: RunFile | None = None
    verifier_output: RunFile | None = None
    test_report: RunFile | None = None
    part: int | None = Field(None, ge=0, description="Its position in the run's `parts`.")


class GraderUsage(Model):
    """What a model that graded the episode used. It is no part of the agent's tokens or cost."""

    input_tokens: Tokens | None = None
    output_tokens: Tokens | None = None
    cost_usd: Amount | None = None


class Stage(Model):
    """One part of a task that is given and graded in parts."""

    name: Name
    score: Score | None = None
    rewards: dict[str, float] | None = None
    error: Name | None = None
    trace: RunFile | None = None
    verifier_output: RunFile | None = None
    test_report: RunFile | None = None


class Opinion(Model):
    """What an outside judge, which is a model, said of an episode on one check. It changes no score."""

    check: str = Field(pattern=r"^[a-z0-9_]{1,60}$", description="What was judged, such as reward_hacking.")
    flagged: bool = Field(description="Whether the judge found fault.")
    explanation: str | None = Field(None, max_length=LONGEST_EXPLANATION)
    judge: Name | None = Field(None, description="The judge's model, where it is known.")
    step: Name | None = Field(None, description="The step of the trace that it points to.")
    judged_at: Moment | None = None
    digest: Name | None = Field(None, description="Of the opinion as imported, so that edits are kept.")


class Measurement(Model):
    mask: Mask = Field(description="One digit an option, A first; 1 is on.")
    utility: float


class Experiment(Model):
    """What an agent measured and predicted. Its metrics are recomputed from this and the reference."""

    measurements: list[Measurement] = Field(description="In order of purchase, the two free anchors first.")
    predictions: dict[Mask, float] | None = Field(None, description="Null where none was delivered.")


class Withheld(Model):
    """What was worked out from a private task's files before they were left out. Only a stand-in has it."""

    play: int | None = Field(None, description="Equal for one episode that is filed under two versions.")
    process: dict[Name, Tokens | Amount] | None = Field(
        None, description="The numbers of the `process` view."
    )
    markers: dict[Name, bool] = {}
    flags: list[Name] = []
    grades: dict[Name, dict[Name, bool | int | float]] = Field(
        {}, description="An experiment's, by inference."
    )


class _Graded(Model):
    task: Name
    score: Score | None = Field(description="From 0 to 1; null where the episode got no grade.")


class Episode(Attempt, _Graded):
    """One attempt at one task."""

    rewards: dict[str, float] | None = Field(None, description="The raw rewards, and all other metrics.")
    source_id: Name | None = Field(None, description="The episode's id in the harness that ran it.")
    answer: str | None = Field(None, max_length=100_000, description="The agent's final answer.")
    trace: RunFile | None = Field(None, description="An ATIF file, relative to run.json.")
    trace_url: WebLink | None = Field(None, description="The trace in an outside viewer.")
    verifier_output: RunFile | None = Field(None, description="A text file, relative to run.json.")
    test_report: RunFile | None = Field(None, description="A CTRF file, relative to run.json.")
    stages: list[Stage] | None = None
    files_digest: Name | None = Field(None, description="Of its files as imported, so that edits are kept.")
    retries: list[Retry] | None = Field(None, description="Earlier tries that were thrown away.")
    grader: GraderUsage | None = None
    opinions: list[Opinion] | None = Field(None, max_length=MOST_OPINIONS)
    graded_at: Moment | None = Field(None, description="When it was graded again. The latest grade holds.")
    regrade_ids: list[Name] | None = Field(None, description="The harness's ids for its regrades.")
    part: int | None = Field(None, ge=0, description="Its position in the run's `parts`.")
    experiment: Experiment | None = None
    withheld: Withheld | None = None
    settings: Settings | None = Field(None, description="Only those that departed from the run's.")
    conditions: Settings | None = Field(None, description="Only those that departed from the run's.")

    def files(self) -> list[str]:
        """Returns the files in the run's folder that this episode names."""
        names = [self.trace, self.verifier_output, self.test_report]
        for part in (*(self.stages or ()), *(self.retries or ())):
            names += part.trace, part.verifier_output, part.test_report
        return list(filter(None, names))


class Source(Model):
    """Where a run came from."""

    format: Name
    path: Name | None = Field(None, description="The job's path inside what was imported.")
    job: Name | None = Field(None, description="The job's id in its harness.")
    attempt: int = Field(1, ge=1, description="Which of the job's attempts at each task this run holds.")
    supplied: list[Name] | None = Field(None, description="Settings that the source did not record.")
    run: Name | None = Field(None, description="The source's own name for the run, as in a table's column.")
    folder: Name | None = Field(None, description="The name of the local folder that held the tasks.")
    reward: Name | None = Field(None, description="The reward that was chosen as the score.")
    unfinished: bool = Field(False, description="Whether the job had stopped short, or was still running.")
    merged_from: Id | None = Field(None, description="Its benchmark before that became part of another.")
    origin: Name | None = Field(None, description="A digest of where a file lay, to know it again.")


class Part(Model):
    """One job's share in a run that several jobs make up. Its keys are those that its own run would have."""

    id: Id
    settings: Settings
    conditions: Settings = {}
    labels: dict[Name, Name] = {}
    source: Source
    started_at: Moment | None = None
    finished_at: Moment | None = None
    url: WebLink | None = None
    tasks: list[Name] = []


class Reported(Model):
    """A result that a source gives for a whole benchmark, with no episodes behind it."""

    score: Score | None = None
    rewards: dict[str, float] | None = Field(None, description="Its other metrics.")
    standard_error: Amount | None = Field(None, description="Of the metric that ranks the benchmark.")
    cost_usd: Amount | None = Field(None, description="For one run of all tasks.")

    @model_validator(mode="after")
    def _has_a_value(self) -> Self:
        if self.score is None and not self.rewards:
            raise ValueError("has no score and no other metric", "Give one.")
        return self


class Run(Model):
    """One attempt at every task of a benchmark, with one set of settings."""

    schema_version: Literal[1]
    benchmark: Id = Field(description="The name of the folder above the run's.")
    id: Id = Field(description="The name of the run's folder.")
    settings: Settings = Field(description="All that can change a result. Equal settings make one entry.")
    conditions: Settings = Field({}, description="Shown, but no part of the entry: hardware, concurrency.")
    labels: dict[Name, Name] = Field({}, description="The submitter's words for settings, by setting name.")
    source: Source | None = None
    started_at: Moment | None = None
    finished_at: Moment | None = None
    url: WebLink | None = Field(
        None, description="The run in an outside viewer, or a reported result's source."
    )
    reported: Reported | None = Field(None, description="A record with this has no episodes.")
    tasks: list[Name] = Field([], description="The tasks planned, so that missing ones show.")
    task_digests: dict[Name, Name] = {}
    reference_digests: dict[Name, Name] = {}
    parts: list[Part] = Field([], description="The jobs that make it up, where there are several.")
    former_ids: list[Id] = Field([], description="Of stored runs that have become this one.")
    episodes: list[Episode]

    def other_ids(self) -> list[str]:
        """Returns the ids that old links and curation may know it by."""
        return sorted({*self.former_ids, *(part.id for part in self.parts)} - {self.id})

    def sources(self) -> list[Source]:
        return [part.source for part in self.parts] or ([self.source] if self.source else [])

    def departures(self, conditions: Settings) -> Settings | None:
        """Returns what an episode that was played under `conditions` stores of them."""
        return {
            name: value for name, value in conditions.items() if self.conditions.get(name) != value
        } or None

    @model_validator(mode="after")
    def _is_one_run(self) -> Self:
        if not self.settings.keys() & {"agent", "model"}:
            raise ValueError("has neither an agent nor a model in its settings", "Name at least one.")
        if self.reported and (self.episodes or self.tasks):
            raise ValueError("has a reported result beside its episodes or tasks", "Keep one of the two.")
        tasks = [episode.task for episode in self.episodes]
        if len(set(tasks)) < len(tasks):
            repeated = some(task for task, times in Counter(tasks).items() if times > 1)
            raise ValueError(f"has several episodes of {repeated}", "Put each attempt in a run of its own.")
        if self.tasks and (unplanned := set(tasks).difference(self.tasks)):
            raise ValueError(f"has unplanned episodes of {some(sorted(unplanned))}", "Add them to `tasks`.")
        for episode in (episode for episode in self.episodes if episode.part or episode.retries):
            for played in (episode, *(episode.retries or ())):
                if (played.part or 0) >= max(1, len(self.parts)):
                    raise ValueError(f"has no part {played.part} for {episode.task}", "Correct its `part`.")
        return self


def score_of(rewards: dict[str, float], key: str | None = None) -> float | None:
    """Returns the reward `key`, by default "reward" or the only one, if it lies between 0 and 1."""
    score = rewards.get(key or (next(iter(rewards)) if len(rewards) == 1 else "reward"))
    return score if score is not None and 0 <= score <= 1 else None


@cache
def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Run.model_json_schema()}
