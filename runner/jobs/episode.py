"""Plays one episode: a fresh sandbox, the agent, the verifier. It saves nothing, so it can run anywhere."""

import json
import os
import tempfile
import time
import uuid
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal

from runner.agents import AGENTS
from runner.agents.base import Assignment, Connection
from runner.agents.log import Log
from runner.base.backoff import RetryPolicy
from runner.failures import EpisodeEnded, Misconfigured, SandboxFailed
from runner.jobs import hardware
from runner.jobs.matrix import Entry
from runner.privacy.redaction import Redactor, host_of
from runner.records.ids import safe_name
from runner.records.rates import Rates
from runner.records.schema import Attempt, Episode, score_of
from runner.records.settings import as_text
from runner.sandboxes import SANDBOXES
from runner.sandboxes.base import NoSandbox, Sandbox, Spec
from runner.tasks.base import SuiteTask, VerifierResult

DEFAULT_TIMEOUT = 3_600
_PREPARE = "mkdir -p /logs/agent /logs/artifacts && chmod 777 /logs/agent /logs/artifacts"


@dataclass(frozen=True)
class Order:
    """All that one episode needs."""

    run_id: str
    attempt: int
    entry: Entry
    task: SuiteTask
    mounts: dict[str, str]
    retry: RetryPolicy
    rates: Rates | None
    hardware: str | None
    """What the machine must be, if the plan cares."""
    secrets: dict[str, str] = field(repr=False)
    """From .env files. A cluster's workers get none, and use their own environment."""


@dataclass(frozen=True)
class Played:
    episode: Episode
    files: dict[str, bytes]
    hardware: str


@dataclass(frozen=True)
class Refused:
    """Nothing was played, and no other episode of this task, entry or job would fare better."""

    scope: Literal["task", "entry", "job"]
    reason: str


@dataclass
class Try:
    log: Log
    started_at: datetime
    seconds: float | None = None
    ended: EpisodeEnded | None = None
    verdict: VerifierResult | None = None
    has_sandbox: bool = False


def play(order: Order) -> Played | Refused:
    """A sandbox that fails is replaced, and the episode starts over. Nothing that the agent did wrong is."""
    if order.hardware not in (None, hardware.describe()):
        return Refused("job", f"it needs the hardware {order.hardware!r}, not {hardware.describe()!r}")
    variable = order.entry.key_variable
    key = (os.environ.get(variable) or order.secrets.get(variable) or "").strip() if variable else None
    if variable and not key:
        return Refused("entry", f"{variable} is not set on the machine that runs it")
    private = (key, order.entry.url and host_of(order.entry.url), *order.secrets.values())
    redactor = Redactor(filter(None, private))

    retries: list[Attempt] = []
    failures = 0
    while True:
        attempt = Try(Log(order.rates, order.entry.limits.max_cost_usd), datetime.now(UTC))
        try:
            _attempt(order, Connection(order.entry.url, key), attempt)
        except Misconfigured as error:
            # In a study, the sandbox is the entry's revision of the library, whatever the task.
            is_entry = attempt.has_sandbox or "library_commit" in order.entry.settings
            return Refused("entry" if is_entry else "task", redactor.text(str(error)))
        except SandboxFailed as error:
            attempt.ended = EpisodeEnded("infrastructure_error", "SandboxFailed", str(error))
            if (failures := failures + 1) <= order.retry.attempts:
                retries += (*attempt.log.retries, Attempt(**_facts(attempt, redactor)))
                time.sleep(order.retry.delay(failures))
                continue
        except Exception as error:  # A fault of ours in one episode must not end a night's job.
            attempt.ended = EpisodeEnded("infrastructure_error", type(error).__name__, str(error))
        return record(order, attempt, [*retries, *attempt.log.retries], redactor)


def _attempt(order: Order, connection: Connection, attempt: Try) -> None:
    entry, agent = order.entry, AGENTS[order.entry.agent]
    task = order.task.begin(entry.settings)
    with ExitStack() as stack:
        sockets = None
        if agent.needs_sockets:
            # The sandbox's user may be anyone. On the host, the private folder above keeps others out.
            sockets = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pb-")), "s")
            sockets.mkdir()
            sockets.chmod(0o755)
        sandbox: Sandbox = NoSandbox()
        start = None
        if agent.needs_sandbox:
            start = partial(SANDBOXES[entry.limits.sandbox].start, spec_of(order, task.spec, sockets))
            sandbox = stack.enter_context(closing(start()))
            sandbox.run(_PREPARE, 60, user="0")
            task.prepare(sandbox, start)
        attempt.has_sandbox = True
        began = time.monotonic()
        assignment = Assignment(
            instruction=task.instruction,
            sandbox=sandbox,
            user=task.user,
            settings=entry.agent_settings,
            prompt=entry.prompt,
            connection=connection,
            retry=order.retry,
            log=attempt.log,
            deadline=began + (entry.limits.timeout or task.timeout or DEFAULT_TIMEOUT),
            sockets=sockets,
            solve=partial(task.solve, sandbox),
            lab=task.lab,
            attempt=order.attempt,
            start_sandbox=start,
            hint=partial(task.hint, sandbox, entry.limits.verifier_timeout),
        )
        try:
            agent.run(assignment)
        except EpisodeEnded as ended:
            attempt.ended = ended
        finally:
            attempt.seconds = round(max(0, time.monotonic() - began - attempt.log.uncounted_seconds), 3)
        # An agent that ran out of time may still have passed. One that the provider failed gets no grade.
        if not attempt.ended or attempt.ended.outcome != "infrastructure_error":
            attempt.verdict = task.verify(sandbox, entry.limits.verifier_timeout, attempt.log.answer)
            attempt.ended = attempt.verdict.failure or attempt.ended


def spec_of(order: Order, own: Spec, sockets: Path | None) -> Spec:
    limits = order.entry.limits
    return replace(
        own,
        build_args={"BASE_IMAGE": limits.base_image} if limits.base_image else {},
        cpus=limits.cpus or own.cpus,
        memory_mb=limits.memory_mb or own.memory_mb,
        processes=limits.processes or own.processes,
        network=limits.network and own.network,
        mounts={**own.mounts, **order.mounts},
        sockets=sockets,
    )


def _facts(attempt: Try, redactor: Redactor) -> dict[str, Any]:
    """Text is redacted before it is cut, since part of a key is no longer known for one."""
    facts = asdict(attempt.log.usage) | {"seconds": attempt.seconds, "started_at": attempt.started_at}
    if ended := attempt.ended:
        facts |= {
            "outcome": ended.outcome,
            "error": ended.kind,
            "error_message": redactor.text(ended.message)[:5_000] or None,
        }
    return facts


def record(order: Order, attempt: Try, retries: list[Attempt], redactor: Redactor) -> Played:
    settings, log, verdict = order.entry.settings, attempt.log, attempt.verdict
    folder, source_id = f"traces/{safe_name(order.task.name)}", str(uuid.uuid4())
    rewards = verdict.rewards if verdict else {}
    episode: dict[str, Any] = _facts(attempt, redactor) | {
        "score": score_of(rewards),
        "rewards": rewards or None,
        "source_id": source_id,
        "answer": log.answer and redactor.text(log.answer)[-90_000:],
        "retries": [retry.model_dump() for retry in retries] or None,
    }
    texts = {}
    if log.steps:
        agent, version = as_text(settings["agent"]), as_text(settings.get("agent_version", "1"))
        trace = log.trace(agent, version, as_text(settings.get("model", "")), source_id)
        episode["trace"] = f"{folder}/trajectory.json"
        texts[episode["trace"]] = json.dumps(redactor.json(trace), ensure_ascii=False) + "\n"
    if verdict and verdict.output.strip():
        episode["verifier_output"] = f"{folder}/verifier.txt"
        texts[episode["verifier_output"]] = redactor.text(verdict.output)
    for name in ("answer", "error_message"):  # A model can write half of a surrogate pair.
        episode[name] = episode.get(name) and episode[name].encode(errors="replace").decode()
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    experiment = verdict.experiment if verdict else None
    made = Episode(task=order.task.name, experiment=experiment, **redactor.record(episode))
    return Played(made, files, hardware.describe())
