"""What a record claims and may not: a verified mark, or totals that its traces contradict."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from generator.traces.steps import Step, read_steps
from runner.base.problems import Problem, count, warning
from runner.records.schema import Run
from runner.records.settings import as_text

TOLERANCE = 0.1
_TOTALS = {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens", "cost_usd": "cost_usd"}
# As a word of its own: "SWE-bench Verified" and "osworld-verified" are names of benchmarks.
_MARK = re.compile(r"(?<![a-z])(?<![a-z0-9][-_])(?<!bench )verified(?![a-z])|[✓✔☑✅🗸🗹]")
# Cyrillic and Greek letters that pass for those of the word.
_LOOKALIKES = str.maketrans("\u0475\u03bd\u0435\u0433\u0456\u03b9\u0131\u0501", "vveriiid")


def false_marks(file: str, run: Run) -> Iterator[Problem]:
    for part, values in (("settings", run.settings), ("conditions", run.conditions), ("labels", run.labels)):
        for name, value in values.items():
            letters = unicodedata.normalize("NFKD", f"{name}: {as_text(value)}").casefold()
            seen = "".join(c for c in letters if unicodedata.category(c) not in ("Cf", "Mn"))
            if _MARK.search(seen.translate(_LOOKALIKES)):
                remedy = "Reword it. Only a maintainer marks an entry verified, in content/curation.yaml."
                yield Problem(
                    file, "could pass for the verified mark", remedy, f"{part}.{name}", code="maintainer-only"
                )


def wrong_totals(file: str, run: Run, folder: Path) -> Iterator[Problem]:
    """One warning for each kind of total. Harnesses count in their own ways, so this is no error."""
    wrong: dict[str, list[tuple[int, float, float]]] = {key: [] for key in _TOTALS}
    for position, episode in enumerate(run.episodes):
        recorded = {key: own for key in _TOTALS if (own := getattr(episode, key)) is not None}
        if recorded and (episode.trace or episode.stages) and (steps := read_steps(folder, episode)):
            for key, own in recorded.items():
                traced, is_whole = _sum(steps, _TOTALS[key])
                if traced and (
                    own < traced * (1 - TOLERANCE) or (is_whole and own > traced * (1 + TOLERANCE))
                ):
                    wrong[key].append((position, own, traced))
    for key, found in wrong.items():
        if found:
            (position, own, traced), others = found[0], len(found) - 1
            cause = f"is {own:,.10g}, but the steps of its trace add up to {traced:,.10g}"
            cause += f" (and likewise in {count(others, 'more episode')})" if others else ""
            remedy = "Correct it, unless calls that the trace lacks, such as a grader's, explain the gap."
            yield warning(file, cause, remedy, f"episodes[{position}].{key}", code="conflict")


def _sum(steps: list[Step], key: str) -> tuple[float, bool]:
    """The total, and whether every step of the agent has a part in it."""
    metrics = [step.raw.get("metrics") for step in steps if step.source == "agent"]
    values = [own.get(key) for own in metrics if isinstance(own, dict)]
    known = [value for value in values if isinstance(value, int | float) and 0 < value < 10**12]
    return sum(known), len(known) == len(metrics)
