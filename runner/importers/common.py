"""These are the steps of converting that several importers share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from runner.base.files import MAX_JSON_BYTES, read_text
from runner.base.problems import InputError, Problem, refuse, some
from runner.importers.base import Options
from runner.records.schema import SCHEMA_VERSION, OutcomeName, Run
from runner.records.settings import Value

NUMBERED_RUN = re.compile(r"(?<![a-z])(run|trial|seed|attempt|repeat|rep|epoch)[-_ =]?0*(\d{1,5})(?!\d)")
"""A file or folder may be named like this. A longer number is more likely the date of an export."""
_HEADINGS = ("instance_id", "id", "task", "tasks", "name")
# Harbor and Inspect both pass on the names of the exceptions that providers' clients raise.
_EXCEPTIONS: dict[OutcomeName, str] = {
    "timeout": "AgentTimeoutError",
    "cancelled": "CancelledError|KeyboardInterrupt",
    "refusal": "AgentSafetyRefusalError|ContentPolicyViolationError",
    "limit": "(ContextWindow|ContextLength|OutputToken|OutputLength|Budget|MemoryLimit)ExceededError",
    "verifier_error": r"Verifier\w+|RewardFile\w+|AddTestsDirError|DownloadVerifierDirError|RegradeError",
    "agent_error": r"(NonZeroAgentExitCode|BadRequest|UnprocessableEntity|Unsupported\w*Param\w+)Error",
    "infrastructure_error": (
        r"(Api|API|UnknownApi|Sandbox|Daytona|Modal|E2B|Docker|GKE|SSH|Environment|AgentSetup)\w+"
        r"|\w*(Rpc|Connection|Authentication|RateLimit|InternalServer|BadGateway|ServiceUnavailable)Error"
        r"|(|Model)NotFoundError|PermissionDeniedError|HealthcheckError|RuntimeRequestError|Timeout"
    ),
}


def new_run(record: dict[str, Any], options: Options, file: Path | str) -> Run:
    """Validates the run that was read from `file`. The user's --benchmark replaces the record's own."""
    benchmark = options.benchmark or record["benchmark"]
    return Run.parse(record | {"schema_version": SCHEMA_VERSION, "benchmark": benchmark}, file)


@contextmanager
def reporting(report: list[Problem]) -> Iterator[None]:
    """Ends the block at a mistake in the input and reports it, so that the rest of the job goes on."""
    try:
        yield
    except InputError as error:
        report += error.problems


@contextmanager
def tolerating(report: list[Problem], consequence: str) -> Iterator[None]:
    """Works like `reporting`, but gives only a warning, which says what happened instead."""
    try:
        yield
    except InputError as error:
        report += (replace(problem, remedy=consequence, severity="warning") for problem in error.problems)


def with_zone(moment: datetime) -> datetime:
    """Takes a time without a zone to be in UTC."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def outcome_named(exception: str) -> OutcomeName | None:
    """Returns the outcome that an exception's type stands for, if it is one that we know."""
    return next((name for name, pattern in _EXCEPTIONS.items() if re.fullmatch(pattern, exception)), None)


def read_task_list(path: Path) -> set[str]:
    """Reads --tasks: one id a line, a JSON list of them, or JSON rows with an `instance_id`."""
    text = read_text(path, MAX_JSON_BYTES)
    names: list[str] = re.findall(r'(?<!\\)"instance_id"\s*:\s*"([^"]+)"', text)
    if not names:
        is_list = text.lstrip().startswith("[")
        lines = text.strip().strip("[]").split(",") if is_list else text.splitlines()
        names = [name for line in lines if (name := line.strip().strip("\"',;")) and name[0] != "#"]
        names = names[1:] if names and names[0].lower() in _HEADINGS else names
    odd = [repr(name[:40]) for name in names if not re.fullmatch(r"[\w./@:+-]{1,200}", name)]
    if odd or not names:
        cause = f"has lines that are not one id ({some(odd)})" if odd else "lists no tasks"
        raise refuse(path, cause, "Write one task's id on each line.")
    return set(names)


def supplied_agent_or_model(
    recorded: dict[str, Value], options: Options, file: Path, where: str
) -> dict[str, Value]:
    """Returns the agent or model of `--set` if none is recorded. `where` says how else to give one."""
    if recorded.keys() & {"agent", "model"}:
        return {}
    given = {name: value for name, value in options.settings.items() if name in ("agent", "model")}
    if not given:
        raise refuse(file, "names neither an agent nor a model", f"Give --set model=NAME, or {where}.")
    return given
