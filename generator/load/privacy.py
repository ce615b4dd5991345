"""Keeps what is private in a run.json off the site, by refusing the file or by hiding the text."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from runner.base.problems import Problem
from runner.privacy.redaction import NAMES, Redactor, why_private
from runner.records.schema import Run

_why_private = lru_cache(256)(why_private)  # Runs share most of their settings and errors.


def check_privacy(run: Run, path: Path) -> Iterator[Problem]:
    """Importers publish from an allow-list; this is the net under records that people write."""
    texts = {
        f"{part}.{name}": value
        for part, values in (
            ("settings", run.settings),
            ("conditions", run.conditions),
            ("labels", run.labels),
        )
        for name, value in values.items()
        if isinstance(value, str)
    }
    texts["url"] = run.url or ""
    if run.source:
        texts |= {"source.path": run.source.path or "", "source.job": run.source.job or ""}
    for position, episode in enumerate(run.episodes):
        if (
            episode.error
            or episode.error_message
            or episode.answer
            or episode.trace_url
            or episode.settings
            or episode.conditions
            or episode.retries
            or episode.stages
        ):
            attempts = (episode, *(episode.retries or ()))
            parts = [text for attempt in attempts for text in (attempt.error, attempt.error_message)]
            parts += (text for stage in episode.stages or () for text in (stage.name, stage.error))
            parts += (episode.answer, episode.trace_url)
            texts[f"episodes[{position}]"] = " ".join(filter(None, parts))
            for part, departures in (("settings", episode.settings), ("conditions", episode.conditions)):
                for name, value in (departures or {}).items():
                    if isinstance(value, str):
                        texts[f"episodes[{position}].{part}.{name}"] = value
    for place, text in texts.items():
        part, _, name = place.split("].", 1)[-1].partition(".")
        if text and (found := _why_private(name if part in ("settings", "conditions") else "", text)):
            yield Problem(str(path), *found, place, code="private")


def hide_private(run: Run) -> None:
    """Redacts the text that pages and downloads show. A site's patterns may be younger than its runs."""
    clean = Redactor().text
    run.labels = {name: label if name in NAMES else clean(label) for name, label in run.labels.items()}
    if run.source and run.source.path:
        run.source.path = clean(run.source.path)
    for episode in run.episodes:
        if episode.error:
            episode.error = clean(episode.error)
