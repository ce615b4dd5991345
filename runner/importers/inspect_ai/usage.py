"""Counts a sample's tokens, and tells the models that graded it from those that answered it."""

import re
from collections.abc import Iterator
from typing import Any

from runner.importers.inspect_ai.shapes import Event, Output, Sample, Scorer, Spec, Usage

_GRADING_ROLE = re.compile(r"grader|judge|scorer", re.IGNORECASE)
_JUDGE_OPTION = re.compile(r"(\w+_)?(model|judge|grader)s?(_name)?", re.IGNORECASE)


def usage_of(usages: list[Usage]) -> dict[str, float]:
    """Sums over models, with the cache in the input. A cost is kept only if every model has one."""
    totals = [_totals(usage) for usage in usages]
    known: dict[str, float] = {}
    if not any(map(any, totals)):
        return known
    known["input_tokens"], known["output_tokens"] = map(sum, zip(*totals, strict=True))
    for name, parts in (
        ("cached_tokens", [usage.input_tokens_cache_read for usage in usages]),
        ("cache_write_tokens", [usage.input_tokens_cache_write for usage in usages]),
        ("reasoning_tokens", [usage.reasoning_tokens for usage in usages]),
    ):
        if any(part is not None for part in parts):
            known[name] = sum(part or 0 for part in parts)
    if all(usage.total_cost is not None for usage in usages):
        known["cost_usd"] = round(sum(usage.total_cost or 0 for usage in usages), 10)
    return known


def _totals(usage: Usage) -> tuple[int, int]:
    """Releases and providers differ in what the counts include. Their total tells which."""
    cache = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    reasoning = usage.reasoning_tokens or 0
    readings = [
        (read, written)
        for written in (usage.output_tokens, usage.output_tokens + reasoning)
        for read in (usage.input_tokens + cache, usage.input_tokens)
        if read >= cache and written >= reasoning
    ]
    return next((reading for reading in readings if sum(reading) == usage.total_tokens), readings[0])


def models_in(value: Any) -> list[str]:
    """A model is written as its name or as a map that holds it, and a panel as a list of either."""
    if isinstance(value, list):
        return [name for item in value for name in models_in(item)]
    if isinstance(value, dict):
        return models_in(value.get("model"))
    return [value] if isinstance(value, str) and value else []


def named_judges(scorer: Scorer) -> set[str]:
    """Returns the models that a scorer's options name."""
    options = [value for name, value in scorer.options.items() if _JUDGE_OPTION.fullmatch(name)]
    return set(models_in(options))


def called_judges(sample: Sample, scorer: str | None = None) -> set[str]:
    """Returns the models that any scorer called, or that `scorer` did."""
    return {call.model for call, own in _calls(sample) if call.model and own and scorer in (None, own)}


def split_usage(sample: Sample, spec: Spec) -> tuple[list[Usage], list[Usage]]:
    """Returns the agent's usage, and the graders'."""
    left, graders = dict(sample.model_usage), []
    calls = list(_calls(sample))
    answering = {spec.model, *(call.model for call, scorer in calls if not scorer)}
    for role, model in spec.model_roles.items():
        if not _GRADING_ROLE.search(role):
            answering.update(models_in(model))
    judges = {name for scorer in spec.scorers for name in named_judges(scorer)} | called_judges(sample)
    for model in sorted(left.keys() & judges - answering):
        graders.append(left.pop(model))
    # A model that both answered and graded has one total, from which its grading is taken.
    shares = [
        (call.model, usage)
        for call, scorer in calls
        if scorer and call.cache != "read" and (usage := Output.model_validate(call.output).usage)
    ]
    for model, share in shares or _role_shares(sample, spec):
        if model in left and left[model].total_tokens >= share.total_tokens:
            left[model] = _minus(left[model], share)
            graders.append(share)
    return list(left.values()), graders


def _role_shares(sample: Sample, spec: Spec) -> Iterator[tuple[str | None, Usage]]:
    """Without events, the log may still give usage by role. It does not always say whose role that was."""
    for role, share in sample.role_usage.items():
        if _GRADING_ROLE.search(role):
            named = models_in(spec.model_roles.get(role))
            used = {name: own for name, own in sample.model_usage.items() if not named or name in named}
            if len(named) > 1:
                yield from ((name, own) for name, own in used.items() if name != spec.model)
            else:
                fitting = [name for name, own in used.items() if own.total_tokens >= share.total_tokens]
                yield min(fitting, key=lambda n: (n == spec.model, used[n] != share), default=None), share


def _minus(whole: Usage, part: Usage) -> Usage:
    counts = {name: max(0, own - (getattr(part, name) or 0)) for name, own in whole if own is not None}
    return Usage.model_validate(counts)


def _calls(sample: Sample) -> Iterator[tuple[Event, str | None]]:
    """Yields each call to a model, with the scorer that made it. Older logs have steps, not spans."""
    scorers: dict[str | None, str] = {}
    step = None
    for event in sample.events:
        if event.event == "span_begin" and event.id:
            if event.type in ("scorer", "scorers"):
                scorers[event.id] = event.name or event.type
            elif event.parent_id in scorers:
                scorers[event.id] = scorers[event.parent_id]
        elif event.event == "step" and event.type == "scorer":
            step = (event.name or event.type) if event.action == "begin" else None
        elif event.event == "model":
            yield event, scorers.get(event.span_id, step)
