"""This module plays one episode in a fresh sandbox. It saves nothing, so it can run on any machine."""

import json
import os
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal

from runner.agents import AGENTS, packages
from runner.agents.base import Assignment, Connection
from runner.agents.log import Log
from runner.agents.spending import Meter, Prices
from runner.base.backoff import RetryPolicy
from runner.failures import EpisodeEnded, Misconfigured, OverBudget, SandboxFailed
from runner.jobs import hardware
from runner.jobs.evidence import read_logs, short_report
from runner.jobs.matrix import Entry
from runner.jobs.rewards import grade
from runner.privacy.redaction import Redactor, host_of
from runner.records.ids import safe_name
from runner.records.schema import Attempt, Episode
from runner.records.settings import as_text
from runner.sandboxes import SANDBOXES
from runner.sandboxes.base import NoSandbox, Sandbox, Spec
from runner.tasks.base import SuiteTask, TaskInstance, VerifierResult
from runner.tasks.variables import filled, private_values

DEFAULT_TIMEOUT = 3_600
_PREPARE = "mkdir -p /logs/agent /logs/artifacts && chmod 777 /logs/agent /logs/artifacts"


@dataclass(frozen=True)
class PlannedEpisode:
    """This is all that a machine needs to play one episode."""

    run_id: str
    attempt: int
    entry: Entry
    task: SuiteTask
    mounts: dict[str, str] = field(default_factory=dict)
    retry: RetryPolicy = field(default_factory=RetryPolicy)
    prices: Prices = None
    on_spend: Callable[[float], bool] | None = None
    """This is told the dollars of each request as it is made, and says whether the job can afford another."""
    hardware: str | None = None
    """The machine must have this hardware, if the plan cares."""
    variables: dict[str, str | None] = field(default_factory=dict, repr=False)
    """These are as the plan wrote them. The machine that plays the episode fills them in."""
    reward: str | None = None
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    """These come from .env files. A cluster's workers get none, and use their own environment."""


@dataclass(frozen=True)
class PlayedEpisode:
    episode: Episode
    files: dict[str, bytes]
    hardware: str


@dataclass(frozen=True)
class NotPlayed:
    """Nothing was played, and no other episode of this task, entry or job would fare better."""

    scope: Literal["task", "entry", "job", "budget"]
    reason: str


PlayResult = PlayedEpisode | NotPlayed


@dataclass
class EpisodeState:
    log: Log
    started_at: datetime = field(default_factory=partial(datetime.now, UTC))
    seconds: float | None = None
    ended: EpisodeEnded | None = None
    verified: VerifierResult | None = None
    has_sandbox: bool = False
    agent_logs: dict[str, str] = field(default_factory=dict)


StandIn = Callable[[Assignment], None]


def _machine_variables(planned: PlannedEpisode) -> dict[str, str]:
    return planned.secrets | {name: value for name, value in os.environ.items() if value}


def _key_of(planned: PlannedEpisode) -> str | None:
    variable = planned.entry.key_variable
    return _machine_variables(planned).get(variable, "").strip() if variable else None


def redactor_of(planned: PlannedEpisode) -> Redactor:
    private = (_key_of(planned), planned.entry.url and host_of(planned.entry.url), *planned.secrets.values())
    return Redactor(filter(None, (*private, *private_values(planned.variables, _machine_variables(planned)))))


def play(planned: PlannedEpisode, stand_in: StandIn | None = None, has_terminal: bool = False) -> PlayResult:
    """The episode starts over if its sandbox fails, and never for a fault of the agent.

    `stand_in` acts in the agent's place. Such an episode is only to be looked at.
    """
    if planned.hardware not in (None, hardware.describe()):
        return NotPlayed("job", f"it needs the hardware {planned.hardware!r}, not {hardware.describe()!r}")
    if (key := _key_of(planned)) == "":
        return NotPlayed("entry", f"{planned.entry.key_variable} is not set on the machine that runs it")
    try:
        variables = filled(planned.variables, _machine_variables(planned))
    except KeyError as missing:
        return NotPlayed("job", f"{missing.args[0]} is not set on the machine that runs it")
    redactor = redactor_of(planned)

    retries: list[Attempt] = []
    failures = 0
    while True:
        state = EpisodeState(Log(Meter(planned.prices, planned.entry.limits.max_cost_usd, planned.on_spend)))
        try:
            task = planned.task.begin(planned.entry.settings)
            task.supply(variables)
            task.spec = replace(task.spec, has_terminal=has_terminal)
            _play_once(planned, task, Connection(planned.entry.url, key), state, stand_in)
        except Misconfigured as error:
            # In a study, the sandbox is the entry's revision of the library, whatever the task.
            is_entry = state.has_sandbox or "library_commit" in planned.entry.settings
            return NotPlayed("entry" if is_entry else "task", redactor.text(str(error)))
        except OverBudget:
            return NotPlayed("budget", "it was stopped before it passed `max_spend_usd`")
        except SandboxFailed as error:
            state.ended = EpisodeEnded("infrastructure_error", "SandboxFailed", str(error))
            if (failures := failures + 1) <= planned.retry.attempts:
                retries += (*state.log.retries, Attempt(**_facts(state, redactor)))
                time.sleep(planned.retry.delay(failures))
                continue
        except Exception as error:  # A fault of ours in one episode must not end a night's job.
            state.ended = EpisodeEnded("infrastructure_error", type(error).__name__, str(error))
        return record(planned, state, [*retries, *state.log.retries], redactor)


def _play_once(
    planned: PlannedEpisode,
    task: TaskInstance,
    connection: Connection,
    state: EpisodeState,
    stand_in: StandIn | None,
) -> None:
    entry, agent = planned.entry, AGENTS[planned.entry.agent]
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
            start = partial(SANDBOXES[entry.limits.sandbox].start, spec_of(planned, task.spec, sockets))
            sandbox = stack.enter_context(closing(start()))
            if (prepared := sandbox.run(_PREPARE, 60, user="0")).exit_code:
                raise SandboxFailed(f"/logs cannot be made: {prepared.output.strip()[-300:]}")
            task.prepare(sandbox, start)
        state.has_sandbox = True
        began = time.monotonic()
        assignment = Assignment(
            instruction=task.instruction,
            sandbox=sandbox,
            user=task.user,
            settings=entry.agent_settings,
            prompt=entry.prompt,
            connection=connection,
            retry=planned.retry,
            log=state.log,
            deadline=began + (entry.limits.timeout or task.timeout or DEFAULT_TIMEOUT),
            sockets=sockets,
            solve=partial(task.solve, sandbox),
            lab=task.lab,
            attempt=planned.attempt,
            start_sandbox=start,
            hint=partial(task.hint, sandbox, entry.limits.verifier_timeout),
            network=agent.needs_sandbox and spec_of(planned, task.spec).network,
        )
        try:
            (stand_in or agent.run)(assignment)
        except EpisodeEnded as ended:
            state.ended = ended
        finally:
            state.seconds = round(max(0, time.monotonic() - began - state.log.uncounted_seconds), 3)
        if agent.needs_sandbox and not task.lab and entry.agent != "oracle":  # Its logs hold the solution.
            with suppress(SandboxFailed):
                state.agent_logs = read_logs(sandbox, task.user)
        # An agent that ran out of time may still have passed. One that the provider failed gets no grade.
        if not state.ended or state.ended.outcome != "infrastructure_error":
            state.verified = task.verify(sandbox, entry.limits.verifier_timeout, state.log.answer)
            state.ended = state.verified.failure or state.ended


def spec_of(planned: PlannedEpisode, own: Spec, sockets: Path | None = None) -> Spec:
    limits = planned.entry.limits
    return replace(
        own,
        build_args={"BASE_IMAGE": limits.base_image} if limits.base_image else {},
        cpus=limits.cpus or own.cpus,
        memory_mb=limits.memory_mb or own.memory_mb,
        processes=limits.processes or own.processes,
        network=limits.network and own.network,
        mounts={**own.mounts, **planned.mounts, **packages.mounts(planned.entry.agent_settings)},
        sockets=sockets,
    )


def _facts(state: EpisodeState, redactor: Redactor) -> dict[str, Any]:
    """Text is redacted before it is cut, since part of a key is no longer known for one."""
    facts = state.log.meter.facts() | {"seconds": state.seconds, "started_at": state.started_at}
    if ended := state.ended:
        facts |= {
            "outcome": ended.outcome,
            "error": ended.kind,
            "error_message": redactor.text(ended.message)[:5_000] or None,
        }
    return facts


def record(
    planned: PlannedEpisode, state: EpisodeState, retries: list[Attempt], redactor: Redactor
) -> PlayedEpisode:
    settings, log, verified = planned.entry.settings, state.log, state.verified
    folder, source_id = f"traces/{safe_name(planned.task.name)}", str(uuid.uuid4())
    rewards = verified.rewards if verified else {}
    episode: dict[str, Any] = _facts(state, redactor) | {
        "score": None,
        "rewards": rewards or None,
        "source_id": source_id,
        "answer": log.answer and redactor.text(log.answer)[-90_000:],
        "retries": [retry.model_dump() for retry in retries] or None,
    }
    texts = {}
    for name, text in state.agent_logs.items():
        log.step("system", f"The agent's log, {name}:\n\n{text}")
    if log.steps:
        agent, version = as_text(settings["agent"]), as_text(settings.get("agent_version", "1"))
        trace = log.trace(agent, version, as_text(settings.get("model", "")), source_id)
        episode["trace"] = f"{folder}/trajectory.json"
        texts[episode["trace"]] = json.dumps(redactor.json(trace), ensure_ascii=False) + "\n"
    if verified and verified.output.strip():
        episode["verifier_output"] = f"{folder}/verifier.txt"
        texts[episode["verifier_output"]] = redactor.text(verified.output)
    if verified and verified.ctrf and (report := short_report(verified.ctrf, redactor)):
        episode["test_report"] = f"{folder}/ctrf.json"
        texts[episode["test_report"]] = report
    for name in ("answer", "error_message"):  # A model can write half of a surrogate pair.
        episode[name] = episode.get(name) and episode[name].encode(errors="replace").decode()
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    experiment = verified.experiment if verified else None
    made = Episode(task=planned.task.name, experiment=experiment, **redactor.record(episode))
    grade(made, planned.reward)
    return PlayedEpisode(made, files, hardware.describe())
