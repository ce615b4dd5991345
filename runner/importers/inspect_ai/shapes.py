"""The fields of a log that we use. Nothing else in it is ever looked at."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import ConfigDict, Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from runner.records.model import Excerpt
from runner.records.schema import Amount, Name, Tokens

MOST_EPOCHS = 10_000


def _or_none(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


_OR_NONE = WrapValidator(_or_none)


class _Part(Excerpt):
    model_config = ConfigDict(str_strip_whitespace=False, coerce_numbers_to_str=True)


class Samples(_Part):
    sample_ids: list[Name] | None = None


class Spec(_Part):
    task: Name
    model: Name
    task_id: Name
    task_version: Name = "0"
    created: datetime | None = None
    dataset: Samples = Field(default_factory=Samples)
    solver: Name | None = None
    sandbox: Any = None
    model_base_url: str | None = None
    model_generate_config: dict[str, Any] = {}
    model_args: dict[str, Any] = {}
    model_roles: dict[str, Any] = {}
    task_args: dict[str, Any] = {}
    config: dict[str, Any] = {}
    packages: dict[str, str] = {}


class Solver(_Part):
    solver: Name
    params: dict[str, Any] = {}


class Plan(_Part):
    steps: list[Solver] = []
    config: dict[str, Any] = {}


class Metric(_Part):
    value: Any = None


class Headline(_Part):
    name: str
    scorer: str | None = None
    reducer: str | None = None
    metrics: dict[str, Metric] = {}


class Results(_Part):
    scores: list[Headline] = []


class Stats(_Part):
    completed_at: Annotated[datetime | None, _OR_NONE] = None


class Header(_Part):
    eval: Spec
    stats: Stats = Field(default_factory=Stats)
    status: str = "started"
    plan: Plan = Field(default_factory=Plan)
    results: Results = Field(default_factory=Results)


class Call(_Part):
    id: str
    function: str
    arguments: dict[str, Any] = {}


class Failure(_Part):
    message: str = ""


class Message(_Part):
    role: str
    id: str | None = None
    content: str | list[dict[str, Any]] = ""
    reasoning: str | None = None
    model: str | None = None
    tool_calls: list[Call] = []
    tool_call_id: str | list[str] | None = None
    error: Failure | None = None


class Usage(_Part):
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    total_tokens: Tokens = 0
    input_tokens_cache_read: Tokens | None = None
    input_tokens_cache_write: Tokens | None = None
    reasoning_tokens: Tokens | None = None
    total_cost: Amount | None = None


class Choice(_Part):
    message: Message | None = None
    stop_reason: str | None = None


class Output(_Part):
    choices: list[Choice] = []
    usage: Usage | None = None


class Event(_Part):
    event: str = ""
    id: Any = None
    name: Any = None
    timestamp: datetime | None = None
    output: Any = None


class Provenance(_Part):
    timestamp: datetime | None = None


class Edit(_Part):
    provenance: Provenance | None = None


class Grade(_Part):
    value: Any = None
    history: list[Edit] = []
    explanation: str | None = None


class Limit(_Part):
    type: Name


class Sample(_Part):
    id: Name
    epoch: Annotated[int, Field(ge=1, le=MOST_EPOCHS)]
    uuid: Name | None = None
    input: str | list[Message] = ""
    messages: list[Message] = []
    output: Output = Field(default_factory=Output)
    events: list[Event] = []
    scores: dict[Name, Grade] | None = None
    error: Failure | None = None
    error_retries: list[Failure] | None = None
    limit: Limit | None = None
    model_usage: dict[str, Usage] = {}
    started_at: datetime | None = None
    completed_at: datetime | None = None
    invalidation: Provenance | None = None
    working_time: float | None = None
    attachments: dict[str, str] = {}
