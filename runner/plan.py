"""A plan file says what to run, how often, and within which limits."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from runner.base.backoff import RetryPolicy
from runner.base.model import Model, OneOrMore, without_dollar
from runner.records.ids import Id
from runner.records.schema import Name, WebLink
from runner.records.settings import Settings

IDENTICAL, ANY = "identical", "any"
VariableName = Annotated[str, Field(pattern=r"^[A-Za-z_]\w{0,60}$")]


def _with_url(value: Any) -> Any:
    return {"url": value} if isinstance(value, str) else value


class Example(Model):
    task: str
    reply: str


class Prompt(Model):
    """This is a plan's own prompt for a built-in agent."""

    system: str | None = None
    examples: list[Example] = []


class Endpoint(Model):
    url: WebLink
    key_env: VariableName | None = None
    """This names the variable that holds its key."""


class Limits(Model):
    """The runner itself honours these settings. All others are the agent's."""

    sandbox: str = "docker"
    """This is `docker` or `bubblewrap`."""
    network: bool = False
    """This gives the sandbox a network, unless the task forbids one."""
    base_image: str | None = None
    """This supplies a Dockerfile's build argument `BASE_IMAGE`."""
    cpus: float | None = Field(None, gt=0)
    """This defaults to the task's, or else 1."""
    memory_mb: int | None = Field(None, ge=16)
    """This defaults to the task's, or else 2,048."""
    processes: int | None = Field(None, ge=8)
    """This caps processes and threads, by default at 512."""
    timeout: float | None = Field(None, gt=0)
    """This is the agent's seconds: by default the task's, or else 3,600."""
    verifier_timeout: float | None = Field(None, gt=0)
    """This is the verifier's seconds: by default the task's, or else 600."""
    max_cost_usd: float | None = Field(None, gt=0)
    """This ends an episode, with the outcome `limit`, once it has spent so much."""


RUNNER_SETTINGS = frozenset(Limits.model_fields)


class Until(Model):
    half_width: float = Field(gt=0, le=50)
    """This is in points."""


class Plan(Model):
    benchmark: Id
    """This is the id under which runs are filed."""
    supersedes: Id | None = None
    """This names the benchmark's version before, so that only changed tasks are played."""
    tasks: Name
    """This is a folder, a study file, `starter`, `workflows-4`, `workflows-6`, or `ADDRESS#COMMIT:FOLDER` in
    git.

    A path starts from the plan's folder. A commit has all its 40 digits, and its folder is optional.
    """
    engine: Literal["proofboard", "harbor"] = "proofboard"
    """This says who plays the episodes."""
    only: Annotated[list[Name], OneOrMore] = []
    """This lists patterns for the tasks to play. One that starts with `!` leaves tasks out."""
    runs: int = Field(1, ge=1, le=1_000)
    """This is the number of attempts at each task, up to 1,000."""
    settings: Settings = {}
    """This holds the settings that all entries share."""
    matrix: dict[str, Annotated[list[Any], OneOrMore, Field(min_length=1)]] = {}
    """This lists values for each setting, and makes up to 10,000 entries. A value may be null, or a map of
    settings that move together.
    """
    exclude: Annotated[list[dict[str, Any]], OneOrMore] = []
    """This lists combinations to leave out, such as `{agent: codex, model: claude-sonnet-5}`.

    A combination that has all the settings of one of these is no entry.
    """
    variables: dict[VariableName, str | None] = {}
    """This supplies a task's `${NAME}`. A value of `${OTHER}` is read from this machine.

    Null is blank. Records hold a digest of the variables as written, so editing them makes another entry,
    unless only a key changed.
    """
    reward: Name | None = None
    """This names the reward that is the score. If you change it, saved episodes are scored again."""
    until: Until | None = None
    """This stops an entry once its score is precise enough."""
    seed: int = 0
    """This decides the order of play.

    Every task is played once before any is played twice, by all entries at about the same time.
    """
    labels: dict[Name, Name] = {}
    """This gives your own words for settings."""
    prompts: dict[str, Prompt] = {}
    """This holds named prompts for the setting `prompt`. An example has a `task` and a `reply`.

    A prompt's digest is recorded, so editing it makes another entry.
    """
    endpoints: dict[str, Annotated[Endpoint, BeforeValidator(_with_url)]] = {}
    """This holds named addresses for the setting `endpoint`."""
    mounts: dict[Annotated[str, Field(pattern=r"^/[^:]+$")], Name] = {}
    """This maps paths in the sandbox to host folders that it can read.

    Changing a mounted file makes another entry.
    """
    job: Name | None = None
    """This goes into run ids, and defaults to the file's name. Change it to add runs beside someone else's.
    """
    concurrency: int = Field(1, ge=1, le=10_000)
    """This is the number of episodes at once."""
    retry: RetryPolicy = Field(default_factory=RetryPolicy)
    """This says how often a failed request is tried again, and the seconds between tries."""
    max_spend_usd: Annotated[float, Field(gt=0), BeforeValidator(without_dollar)] | None = None
    """This stops the job before it spends more.

    Saved episodes and retries count. Shards get equal parts of it, and `--watch` has all of it anew.
    """
    hardware: Name | None = None
    """This is `any`, `identical` (the default for studies), or a machine as `--dry-run` describes it.

    With `identical`, a job carries on only on the hardware that it began on. The model server's hardware is
    not known.
    """
