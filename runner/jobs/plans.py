"""The plan file: what to run, how often, and within which limits."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from runner.agents.base import Prompt
from runner.base.backoff import RetryPolicy
from runner.base.model import Model, OneOrMore, without_dollar
from runner.base.problems import refuse
from runner.base.yaml_files import read_yaml
from runner.records.ids import Id
from runner.records.schema import Name, WebLink
from runner.records.settings import Settings
from runner.tasks import SHIPPED
from runner.tasks.study.config import is_study, split

IDENTICAL, ANY = "identical", "any"


def _with_url(value: Any) -> Any:
    return {"url": value} if isinstance(value, str) else value


class Endpoint(Model):
    url: WebLink
    key_env: Annotated[str, Field(pattern=r"^[A-Za-z_]\w{0,60}$")] | None = None
    """The name of the variable that holds its key."""


class Limits(Model):
    """The settings that the runner itself honours. All others are the agent's."""

    sandbox: str = "docker"
    network: bool = False
    base_image: str | None = None
    cpus: float | None = Field(None, gt=0)
    memory_mb: int | None = Field(None, ge=16)
    processes: int | None = Field(None, ge=8)
    timeout: float | None = Field(None, gt=0)
    verifier_timeout: float | None = Field(None, gt=0)
    max_cost_usd: float | None = Field(None, gt=0)


RUNNER_SETTINGS = frozenset(Limits.model_fields)


class Plan(Model):
    benchmark: Id
    tasks: Name
    only: Annotated[list[Name], OneOrMore] = []
    runs: int = Field(1, ge=1, le=1_000)
    settings: Settings = {}
    matrix: dict[str, Annotated[list[Any], OneOrMore, Field(min_length=1)]] = {}
    labels: dict[Name, Name] = {}
    prompts: dict[str, Prompt] = {}
    endpoints: dict[str, Annotated[Endpoint, BeforeValidator(_with_url)]] = {}
    mounts: dict[Annotated[str, Field(pattern=r"^/[^:]+$")], Name] = {}
    job: Name | None = None
    concurrency: int = Field(1, ge=1, le=10_000)
    retry: RetryPolicy = Field(default_factory=RetryPolicy)
    max_spend_usd: Annotated[float, Field(gt=0), BeforeValidator(without_dollar)] | None = None
    hardware: Name | None = None
    """IDENTICAL, ANY, or one machine's description."""


def read_plan(path: Path) -> Plan:
    """Paths in the result are absolute, and it has a `job`."""
    data = read_yaml(path)
    plan = Plan.parse(split(data)[1] | {"tasks": f"./{path.name}"} if is_study(data) else data, path)

    def folder(written: str, place: str) -> str:
        found = path.parent / Path(written.replace("\\", "/")).expanduser()
        if not (found.is_dir() or (place == "tasks" and found.is_file())):
            remedy = "Give it relative to the plan"
            remedy += f", or name one of: {', '.join(SHIPPED)}." if place == "tasks" else "."
            raise refuse(path, f"is {written!r}, which is not a folder", remedy, place)
        return str(found.resolve())

    is_shipped = plan.tasks.lower() in SHIPPED and not (path.parent / plan.tasks).exists()
    plan.tasks = str(SHIPPED[plan.tasks.lower()]) if is_shipped else folder(plan.tasks, "tasks")
    plan.mounts = {inside: folder(host, f"mounts.{inside}") for inside, host in plan.mounts.items()}
    plan.job = plan.job or path.stem
    return plan
