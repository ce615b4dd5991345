"""Turns a trial into an episode, with its logs."""

from itertools import count
from pathlib import Path
from typing import Any

from runner.importers.terminal_bench.files import Trial
from runner.importers.traces import TraceCopier, Turn, trace_folder
from runner.records.schema import OutcomeName
from runner.records.settings import Value

_OUTCOMES: dict[str, OutcomeName] = {
    "unset": "finished",
    "none": "finished",
    "agent_timeout": "timeout",
    "context_length_exceeded": "limit",
    "output_length_exceeded": "limit",
    "test_timeout": "verifier_error",
    "parse_error": "verifier_error",
    "agent_installation_failed": "infrastructure_error",
}


def episode_of(trial: Trial, job: Path, settings: dict[str, Value], copier: TraceCopier) -> dict[str, Any]:
    mode = (trial.failure_mode or "unset").lower()
    outcome = _OUTCOMES.get(mode, "agent_error")
    # The harness gives this mode to its own crashes too, such as an image that does not build.
    if mode == "unknown_agent_error" and trial.is_resolved is None and not trial.agent_started_at:
        outcome = "infrastructure_error"
    # Tests that hang or print no verdict are most often the agent's doing, and the harness fails them.
    is_ungraded = trial.is_resolved is None and outcome in ("infrastructure_error", "finished")
    began, ended = trial.agent_started_at, trial.agent_ended_at
    into, folder = trace_folder(trial.task_id), f"{trial.task_id}/{trial.trial_name}"
    return {
        "task": trial.task_id,
        "score": None if is_ungraded else int(bool(trial.is_resolved)),
        "outcome": outcome,
        "error": None if outcome == "finished" else copier.redactor.text(mode),
        "source_id": trial.id,
        # Agents that are installed in the sandbox report 0 for what they did not count.
        "input_tokens": trial.total_input_tokens or None,
        "output_tokens": trial.total_output_tokens or None,
        "started_at": trial.trial_started_at,
        "seconds": (ended - began).total_seconds() if began and ended and began <= ended else None,
        "trace": copier.conversation(_turns(trial, job, folder, copier), settings, into),
        "verifier_output": copier.output(job, f"{folder}/panes/post-test.txt", into),
    }


def _turns(trial: Trial, job: Path, folder: str, copier: TraceCopier) -> list[Turn]:
    """Terminus logs each prompt and reply. Of other agents there is what the terminal showed."""
    turns: list[Turn] = []
    for number in count():
        prompt, *replies = (
            copier.read_log(job, f"{folder}/agent-logs/episode-{number}/{name}")
            for name in ("prompt.txt", "response.txt", "response.json")
        )
        if not prompt and not any(replies):
            break
        turns += [("user", prompt), ("agent", "".join(replies))]
    if any(text for source, text in turns if source == "agent"):
        return turns
    terminal = copier.read_log(job, f"{folder}/panes/post-agent.txt")
    return [("user", copier.redactor.text(trial.instruction)), ("agent", terminal)] if terminal else []
