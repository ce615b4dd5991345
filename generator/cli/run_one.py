"""`run --watch` and `run --shell` play one episode and save nothing, so that nobody can pick what is kept."""

import json
import os
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from generator.base.wording import dollars
from generator.cli.output import STOPPED
from runner.agents import AGENTS
from runner.agents.base import Assignment
from runner.agents.spending import Prices, spend
from runner.base.problems import printable, refuse, some
from runner.failures import Misconfigured
from runner.jobs.episode import NotPlayed, PlannedEpisode, PlayedEpisode, play, redactor_of
from runner.jobs.matrix import Entry
from runner.jobs.plans import read_secrets
from runner.jobs.rewards import grade, ranking_metric
from runner.plan import Plan
from runner.privacy.redaction import Redactor
from runner.records.atif import objects
from runner.records.benchmark import find_benchmark, read_benchmark
from runner.sandboxes import SANDBOXES
from runner.tasks.base import SuiteTask

_MOST_SHOWN = 4_000


def task_named(name: str, tasks: list[SuiteTask], flag: str) -> SuiteTask:
    """A task called `org/name` also goes by `name`."""
    found = [t for t in tasks if t.name == name] or [t for t in tasks if t.name.endswith(f"/{name}")]
    if len(found) != 1:
        raise refuse(flag, f"{name!r} is no task of the plan", f"It has {some(task.name for task in tasks)}.")
    return found[0]


def play_one(
    site: Path, file: Path, plan: Plan, entry: Entry, task: SuiteTask, prices: Prices, in_shell: bool
) -> None:
    needs_sandbox = AGENTS[entry.agent].needs_sandbox
    if in_shell and (task.reference or not needs_sandbox):
        raise refuse("--shell", f"{task.name} has no sandbox of its own to open", "Use --watch.")
    entry = replace(entry, key_variable=None) if in_shell else entry
    replies: list[float] = []

    def on_spend(dollars: float) -> bool:
        replies.append(dollars)
        return not plan.max_spend_usd or sum(replies) + max(replies) <= plan.max_spend_usd

    planned = PlannedEpisode(
        run_id="",
        attempt=1,
        entry=entry,
        task=task,
        mounts=plan.mounts,
        retry=plan.retry.model_copy(update={"attempts": 0}) if in_shell else plan.retry,
        prices=prices,
        on_spend=on_spend,
        variables=plan.variables,
        reward=plan.reward,
        secrets=read_secrets([entry], file, site, plan.variables),
    )
    _say(f"{task.name}, as the entry {entry.id} meets it. Nothing will be saved.", err=True)
    try:
        if needs_sandbox:
            SANDBOXES[entry.limits.sandbox].check()
        stand_in = _open_shell if in_shell else partial(_watch, entry, redactor_of(planned))
        result = play(planned, stand_in, has_terminal=in_shell)
    except Misconfigured as error:
        result = NotPlayed("job", str(error))
    except KeyboardInterrupt:
        raise SystemExit(STOPPED) from None
    if isinstance(result, NotPlayed):
        raise refuse(file, result.reason.rstrip("."), "", f"task {task.name}")
    path = find_benchmark(site, plan.benchmark)
    if rank_by := ranking_metric(plan, read_benchmark(path) if path else None, path):
        grade(result.episode, plan.reward, rank_by)
    _print_verdict(result, prices)
    if result.episode.outcome == "infrastructure_error":
        raise SystemExit(1)


def _open_shell(assignment: Assignment) -> None:
    _say(f"\n{assignment.instruction.strip()}\n\nLeave the shell with `exit`. The tests then run.", err=True)
    assignment.sandbox.open_shell(assignment.user, os.environ.get("TERM", "dumb"))


def _watch(entry: Entry, redactor: Redactor, assignment: Assignment) -> None:
    """A step gets its results after it is logged, so each part of it is printed as it appears."""
    shown, is_over = set[tuple[int, int]](), threading.Event()

    def show_new() -> None:
        for number, step in enumerate(list(assignment.log.steps), 1):
            for position, (label, text) in enumerate(_parts(step)):
                if text and (number, position) not in shown:
                    shown.add((number, position))
                    _say(f"[{number}] {label}: {_shortened(redactor.text(text))}")

    def follow() -> None:
        while not is_over.wait(0.2):
            show_new()

    (follower := threading.Thread(target=follow, daemon=True)).start()
    try:
        AGENTS[entry.agent].run(assignment)
    finally:
        is_over.set()
        follower.join()
        show_new()


def _parts(step: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "reasoning", _text(step.get("reasoning_content"))
    yield step["source"], _text(step.get("message"))
    for call in objects(step.get("tool_calls")):
        yield str(call.get("function_name")), _text(call.get("arguments"))
    for result in objects(step.get("observation", {}).get("results")):
        yield "result", _text(result.get("content"))


def _text(value: Any) -> str:
    return (value or "").strip() if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def _shortened(text: str) -> str:
    half = _MOST_SHOWN // 2
    return text if len(text) <= _MOST_SHOWN else f"{text[:half]}\n[...]\n{text[-half:]}"


def _print_verdict(played: PlayedEpisode, prices: Prices) -> None:
    episode = played.episode
    if episode.verifier_output:
        _say(f"tests: {_shortened(played.files[episode.verifier_output].decode().strip())}")
    facts = [episode.outcome, "unscored" if episode.score is None else f"score {episode.score:.3g}"]
    facts += [f"{name} {value:g}" for name, value in (episode.rewards or {}).items() if name != "reward"]
    if spent := sum(spend(one, prices) for one in (episode, *(episode.retries or ()))):
        facts.append(dollars(spent))
    _say(f"{episode.task}: {', '.join(facts)}. {episode.error_message or ''}".strip())


def _say(text: str, err: bool = False) -> None:
    click.echo("\n".join(printable(line.expandtabs()) for line in text.splitlines()), err=err)
