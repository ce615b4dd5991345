"""Inspect's token counts in our convention: input includes the cache, and output includes reasoning."""

from collections.abc import Iterable

from runner.importers.inspect_ai.shapes import Usage


def usage_of(usages: Iterable[Usage]) -> dict[str, float]:
    """The sum over models. A cost is kept only if every model has one."""
    usages = list(usages)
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
