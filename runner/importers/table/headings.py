"""Lists the words that head a table's columns, and the roles that they stand for."""

import re
from functools import lru_cache

from runner.base.cells import MOST_COLUMNS
from runner.base.model import plain_key
from runner.records.metrics import LOWER, NEGATION
from runner.records.settings import TITLES

# Where a table has several names for one thing, the first of these is read.
FIELDS = {
    "task": "task task_id task_name instance_id instance problem_id problem sample_id question_id "
    "example_id item_id case_id test_id test_name test_case",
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
MEASURES = [field for field in FIELDS if field not in ("task", "run", "benchmark", "started_at")]
"""These are true of one episode, and would be wrong if they were copied to several."""
SETTINGS = {name: name for name in TITLES} | {
    "agent": "agent agent_name scaffold",
    "model": "model model_name model_id llm model_name_or_path",
    "reasoning_effort": "reasoning_effort effort",
    "endpoint": "endpoint base_url api_base",
    "timeout": "timeout timeout_s timeout_sec",
}
TRIALS = "trial trial_id trial_number trial_index trial_num rollout replicate rep run_index run_idx"
SEEDS = "seed random_seed"
LESSER_SCORES = "grade verdict acc exact_match is_resolved is_solved is_success is_passed pass_1 pass_at_1"
"""These are scored only where no column has one of the usual names."""
REPORTED = {
    "benchmark": "benchmark_name eval evaluation task",
    "started_at": "submitted submitted_at submission_date reported_at evaluated_at",
    "cost_usd": "",
    "url": "url source_url source_link link",
    "standard_error": "standard_error stderr std_err std_error se sem",
    "ci_low": "ci_low ci_lower lower_ci ci95_low",
    "ci_high": "ci_high ci_upper upper_ci ci95_high",
    "cost_per_task": "cost_per_task cost_per_instance cost_per_episode",
    "tasks": "tasks episodes instances samples n_tasks num_tasks n_samples n",
}
"""These are the fields of a reported result, beside its score."""
OF_TASKS = {
    "instruction": "instruction instructions task_instruction task_description task_prompt problem_statement "
    "question prompt",
    "category": "category task_category subject topic",
    "task_url": "task_url task_link problem_url",
}
"""These say what a task is."""
MARKED_SETTING = re.compile(r"(?:set|settings?)\.(.+)")

# These headings stand for what a file says outside its columns, and for the headings themselves.
KEY, SHEET, CORNER, ACROSS = "@key", "@sheet", "@1", "*"
OTHER_ROLES = ("ignore", "sheet", "totals", "percent")

_PERCENT = re.compile(r"%|(?<![a-z])(pct|percent|percentage)\b")
_SOMEONE_ELSE = re.compile(r"judge|grader|scorer|evaluator|verifier|user|simulator|embedding|reference")


@lru_cache(MOST_COLUMNS)
def bare_name(key: str) -> str:
    """`Cost ($)` is `cost`, and `Score [%]` is `score`."""
    return "_".join(re.findall(r"[^\W_]+|[€£¥]", _PERCENT.sub("", key)))


@lru_cache(MOST_COLUMNS)
def inner_names(key: str) -> tuple[str, ...]:
    """`info.task.id` is also `task_id` and `id`. A `judge.model` is not the model, so it has none."""
    parts = key.split(".")
    if MARKED_SETTING.fullmatch(key) or _SOMEONE_ELSE.search(key):
        return ()
    return tuple(bare_name(".".join(parts[start:])) for start in range(1, len(parts)))


def is_named(key: str, *names: str) -> bool:
    return not {bare_name(key), *inner_names(key)}.isdisjoint(" ".join(names).split())


def has_word(key: str, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.fullmatch, bare_name(key).split("_")))


@lru_cache(MOST_COLUMNS)
def is_percentage(key: str) -> bool:
    return _PERCENT.search(key) is not None


def lower_is_better(key: str) -> bool:
    return has_word(key, LOWER) and not has_word(key, NEGATION)


def role_named(written: str) -> str | None:
    """Returns a field, `set.NAME` for a setting, or one of the other roles."""
    key = plain_key(written)
    if marked := MARKED_SETTING.fullmatch(key):
        return f"set.{marked[1]}"
    roles = FIELDS | {f"set.{name}": names for name, names in SETTINGS.items()} | {r: r for r in OTHER_ROLES}
    named = (
        role for role, names in (*roles.items(), *REPORTED.items(), *OF_TASKS.items()) if key in names.split()
    )
    return next(named, None)
