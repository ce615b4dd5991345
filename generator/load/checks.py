"""Checks what a run.json may not hold: private text, a verified mark, or the name of an absent file."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from runner.base.files import file_inside
from runner.base.problems import Problem
from runner.privacy.redaction import NAMES, Redactor, why_private
from runner.records.schema import Run
from runner.records.settings import Value, as_text

# The word must stand alone, since "SWE-bench Verified" and "osworld-verified" are names of benchmarks.
_MARK = re.compile(r"(?<![a-z])(?<![a-z0-9][-_])(?<!bench )verified(?![a-z])|[✓✔☑✅🗸🗹]")
# These Cyrillic and Greek letters pass for those of the word.
_LOOKALIKES = str.maketrans("\u0475\u03bd\u0435\u0433\u0456\u03b9\u0131\u0501", "vveriiid")


def check_privacy(run: Run, path: Path) -> Iterator[Problem]:
    """Importers publish from an allow-list, but a record that a person wrote may hold anything."""
    judge = cache(why_private)  # Many episodes end in the same error.
    for place, setting, text in _published_texts(run):
        if text and isinstance(text, str) and (found := judge(setting, text)):
            yield Problem(str(path), *found, place, code="private")


def _published_texts(run: Run) -> Iterator[tuple[str, str, Value | None]]:
    """Yields each text's place, its name if it is a setting or a condition, and the text."""
    for part, name, value in _named_values(run):
        yield f"{part}.{name}", "" if part == "labels" else name, value
    yield "url", "", run.url
    if run.source:
        yield from (("source.path", "", run.source.path), ("source.job", "", run.source.job))
    for position, episode in enumerate(run.episodes):
        texts = [episode.error, episode.error_message, episode.answer, episode.trace_url]
        for retry in episode.retries or ():
            texts += retry.error, retry.error_message
        for stage in episode.stages or ():
            texts += stage.name, stage.error
        for opinion in episode.opinions or ():
            texts += opinion.explanation, opinion.judge, opinion.step
        if any(texts):
            yield f"episodes[{position}]", "", " ".join(filter(None, texts))
        for part, own in (("settings", episode.settings), ("conditions", episode.conditions)):
            for name, value in own.items() if own else ():
                yield f"episodes[{position}].{part}.{name}", name, value


def _named_values(run: Run) -> Iterator[tuple[str, str, Value]]:
    for part, values in (("settings", run.settings), ("conditions", run.conditions), ("labels", run.labels)):
        yield from ((part, name, value) for name, value in values.items())


def hide_private(run: Run) -> None:
    """Redacts the text that pages and downloads show. A site's patterns may be younger than its runs."""
    clean = cache(Redactor().text)
    run.labels = {name: label if name in NAMES else clean(label) for name, label in run.labels.items()}
    if run.source and run.source.path:
        run.source.path = clean(run.source.path)
    for episode in run.episodes:
        if episode.error:
            episode.error = clean(episode.error)


def false_marks(file: str, run: Run) -> Iterator[Problem]:
    for part, name, value in _named_values(run):
        if _looks_verified(f"{name}: {as_text(value)}"):
            cause = "could pass for the verified mark"
            remedy = "Reword it. Only a maintainer marks an entry verified, in content/curation.yaml."
            yield Problem(file, cause, remedy, f"{part}.{name}", code="maintainer-only")


@lru_cache(10_000)
def _looks_verified(text: str) -> bool:
    letters = unicodedata.normalize("NFKD", text).casefold()
    visible = "".join(c for c in letters if unicodedata.category(c) not in ("Cf", "Mn"))
    return bool(_MARK.search(visible.translate(_LOOKALIKES)))


def missing_files(run: Run, path: Path) -> Iterator[Problem]:
    for position, episode in enumerate(run.episodes):
        for name in episode.files():
            if file_inside(path.parent, name) is None:
                cause = f"names {name}, which is not a file in the run's folder"
                remedy = "Add the file, or remove its name."
                yield Problem(str(path), cause, remedy, f"episodes[{position}]", code="missing")
