"""Warns of what is probably wrong in a valid run.json: a misspelled setting, or a total that is off."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from generator.traces.steps import Step, read_steps
from runner.base.problems import Problem, count, warning
from runner.records.schema import Run
from runner.records.settings import TITLES

TOLERANCE = 0.1
_TOTALS = {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens", "cost_usd": "cost_usd"}
_ONE_LETTER_IN_A_WORD = 0.9
"""This is a ratio of difflib's. Names as near as `top_k` and `top_p` stay below it."""


def misspelled_settings(file: str, run: Run) -> Iterator[Problem]:
    """Any name may be a setting, so a misspelled one would quietly make an entry of its own."""
    absent = [name for name in TITLES if name not in run.settings]
    for name in sorted(run.settings.keys() - TITLES.keys()):
        jumbled = [known for known in absent if sorted(known) == sorted(name)]
        if meant := jumbled or get_close_matches(name, absent, 1, _ONE_LETTER_IN_A_WORD):
            cause, remedy = "is not a setting that Proofboard knows", f"Did you mean {meant[0]!r}?"
            yield warning(file, cause, remedy, f"settings.{name}", code="unknown-key")


def wrong_totals(file: str, run: Run, folder: Path) -> Iterator[Problem]:
    """Yields a warning for each kind of total. It is no error, since harnesses count in their own ways."""
    wrong: dict[str, list[tuple[int, float, float]]] = {key: [] for key in _TOTALS}
    for position, episode in enumerate(run.episodes):
        recorded = {key: own for key in _TOTALS if (own := getattr(episode, key)) is not None}
        if recorded and (steps := read_steps(folder, episode)):
            for key, own in recorded.items():
                traced, is_whole = _sum(steps, _TOTALS[key])
                is_low, is_high = own < traced * (1 - TOLERANCE), own > traced * (1 + TOLERANCE)
                if traced and (is_low or (is_high and is_whole)):
                    wrong[key].append((position, own, traced))
    for key, found in wrong.items():
        if found:
            (position, own, traced), *others = found
            cause = f"is {own:,.10g}, but the steps of its trace add up to {traced:,.10g}"
            cause += f" (and likewise in {count(len(others), 'more episode')})" if others else ""
            remedy = "Correct it, unless calls that the trace lacks, such as a grader's, explain the gap."
            yield warning(file, cause, remedy, f"episodes[{position}].{key}", code="conflict")


def _sum(steps: list[Step], key: str) -> tuple[float, bool]:
    """Returns the total, and whether every step of the agent has a part in it."""
    metrics = [step.raw.get("metrics") for step in steps if step.source == "agent"]
    values = [own.get(key) for own in metrics if isinstance(own, dict)]
    known = [value for value in values if isinstance(value, int | float) and 0 < value < 10**12]
    return sum(known), len(known) == len(metrics)
