"""Decides what each column of a table is: a part of an episode, a setting, or neither."""

import re
from dataclasses import dataclass

from runner.records.model import plain_key
from runner.records.problems import refuse, some
from runner.records.settings import TITLES
from runner.records.sheets import Sheet

# Where a table has several names for one thing, the first of these is read.
_FIELDS = {
    "task": "task task_id task_name instance_id instance problem_id problem sample_id question_id",
    "score": "score reward passed pass success resolved solved correct is_correct accuracy result",
    "run": "run run_id run_name run_number attempt repeat repetition epoch",
    "benchmark": "benchmark benchmark_id dataset",
    "outcome": "outcome status",
    "input_tokens": "input_tokens prompt_tokens tokens_in n_input_tokens",
    "cached_tokens": "cached_tokens cache_read_tokens n_cache_tokens",
    "cache_write_tokens": "cache_write_tokens",
    "output_tokens": "output_tokens completion_tokens tokens_out n_output_tokens",
    "reasoning_tokens": "reasoning_tokens",
    "cost_usd": "cost_usd cost usd total_cost total_cost_usd",
    "seconds": "seconds secs wall_seconds time_s time_sec time_seconds duration_s duration_sec "
    "duration_seconds elapsed_s elapsed_seconds",
    "started_at": "started_at started start_time start timestamp date",
}
_SETTINGS = {name: name for name in TITLES} | {
    "agent": "agent agent_name scaffold",
    "model": "model model_name model_id llm",
    "reasoning_effort": "reasoning_effort effort",
    "endpoint": "endpoint base_url api_base",
    "timeout": "timeout timeout_s timeout_sec",
}
_MARKED_SETTING = re.compile(r"(?:set|settings?)\.(.+)")
_PERCENT = re.compile(r"%|(?<![a-z])(pct|percent|percentage)\b")


@dataclass(frozen=True)
class Columns:
    """The values are keys of the sheet's rows."""

    fields: dict[str, str]
    settings: dict[str, str]
    ignored: list[str]
    of_tasks: list[str]
    """Named like a setting, but with a value for each task, as `prompt` often has."""


def bare_name(key: str) -> str:
    """`Cost ($)` is `cost`, and `Score [%]` is `score`."""
    return "_".join(re.findall(r"[^\W_]+|[€£¥]", _PERCENT.sub("", key)))


def is_percentage(key: str) -> bool:
    return _PERCENT.search(key) is not None


def names_a_task(keys: list[str]) -> bool:
    return any(bare_name(key) in _FIELDS["task"].split() for key in keys)


def names_a_score(keys: list[str]) -> bool:
    return any(bare_name(key) in f"{_FIELDS['score']} {_FIELDS['outcome']}".split() for key in keys)


def read_columns(sheet: Sheet, reward: str | None) -> Columns:
    free = [key for key in sheet.titles if not _MARKED_SETTING.fullmatch(key)]

    def named(names: str) -> list[str]:
        return [key for name in names.split() for key in free if bare_name(key) == name]

    score = _score(sheet, named(_FIELDS["score"]) or named(_FIELDS["outcome"])[:1], reward)
    free = [key for key in free if key != score]
    fields = {name: found[0] for name, names in _FIELDS.items() if (found := named(names))} | {"score": score}
    if "task" not in fields:
        raise refuse(sheet.path, "has no column of tasks", "Name one `task`.")
    settings = {name: found[0] for name, names in _SETTINGS.items() if (found := named(names))}
    of_tasks = [
        settings.pop(name)
        for name in ("prompt", "timeout", "tools", "cpus", "memory_mb", "storage_mb", "gpus", "network")
        if name in settings and _follows_the_task(sheet, settings[name], fields["task"])
    ]
    for key in sheet.titles:
        if marked := _MARKED_SETTING.fullmatch(key):
            if marked[1] in settings:
                raise refuse(sheet.path, f"has two columns for the setting {marked[1]}", "Keep one.")
            settings[marked[1]] = key
    used = {*fields.values(), *settings.values(), *of_tasks}
    return Columns(fields, settings, [key for key in sheet.titles if key not in used], of_tasks)


def _score(sheet: Sheet, candidates: list[str], reward: str | None) -> str:
    if reward is not None:
        if plain_key(reward) not in sheet.titles:
            remedy = f"Give --reward one of {some(sheet.titles.values(), 20)}."
            raise refuse(sheet.path, f"has no column named {reward!r}", remedy)
        return plain_key(reward)
    if not candidates:
        remedy = f"Name one `score`, or give --reward one of {some(sheet.titles.values(), 20)}."
        raise refuse(sheet.path, "has no column of scores", remedy)
    if len(candidates) > 1 and bare_name(candidates[0]) != "score":
        names = some(sheet.titles[key] for key in candidates)
        raise refuse(sheet.path, f"has several columns like a score ({names})", "Choose one with --reward.")
    return candidates[0]


def _follows_the_task(sheet: Sheet, column: str, task: str) -> bool:
    pairs = {(row[task], row[column]) for row in sheet.rows.values() if row[column]}
    return len(pairs) == len({task for task, _ in pairs}) and len({value for _, value in pairs}) > 1
