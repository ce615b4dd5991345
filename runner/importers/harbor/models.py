"""The model of an agent that chose its own, so that the job's configuration names none."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from runner.base.files import file_inside
from runner.base.problems import InputError
from runner.importers.harbor.episodes import usages_of
from runner.importers.harbor.files import Trial
from runner.records.atif import objects, read_trace


def models_used(trials: list[Trial]) -> list[str]:
    """The one that wrote most comes first. Subagents and summaries often use others."""
    written: Counter[str] = Counter()
    for usage in (usage for trial in trials for usage in usages_of(trial)):
        for model, own in (usage.model_usage or {}).items():
            if _is_name(model):
                written[model] += own.n_output_tokens or 0
    return sorted(written, key=lambda model: (-written[model], model))


def main_model(trials: list[Trial]) -> str | None:
    """From the usage, or else from the first trace that can be read."""
    if used := models_used(trials):
        return used[0]
    for trial in trials:
        if path := file_inside(Path(trial.folder), "agent/trajectory.json"):
            with suppress(InputError):
                trace = read_trace(path)
                names = (part.get("model_name") for part in objects([trace.get("agent"), *trace["steps"]]))
                return next((name for name in names if isinstance(name, str) and _is_name(name)), None)
    return None


def _is_name(model: str) -> bool:
    return 0 < len(model) <= 200 and model.strip().lower() not in ("", "unknown", "<synthetic>")
