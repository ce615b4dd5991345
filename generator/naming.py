"""Display names: the maintainer's first, then a label that submitters agree on, then the setting itself."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from generator.curation import CuratedRun, Curation
from generator.wording import setting_title
from runner.records.settings import Value, as_text, listing_order

_LABELLED = ("agent", "model")
"""Labels for other settings are shown on the entry's page, beside what was recorded."""
_ALWAYS_SHOWN = {
    "reasoning_effort": "{} effort",
    "library_revision": "{}",
    "tier": "{}",
    "budget": "budget {}",
    "variant": "{}",
}


class Names:
    def __init__(self, curation: Curation, runs: Iterable[CuratedRun]) -> None:
        self._curated = curation.names
        self._labels: dict[tuple[str, str], set[str]] = defaultdict(set)
        for run in runs:
            for name in _LABELLED:
                if label := _label(run, name):
                    self._labels[name, as_text(run.settings[name])].add(label)

    def value(self, name: str, value: Value, runs: Iterable[CuratedRun] = ()) -> str:
        """The name of one value of a setting. The labels of `runs` come before those of the whole board."""
        text = as_text(value)
        if curated := self._curated.get(name, {}).get(text):
            return curated
        own = {label for run in runs if (label := _label(run, name))}
        labels = own or self._labels.get((name, text), set())
        return next(iter(labels)) if len(labels) == 1 else text

    def details(self, settings: Mapping[str, Value], namesakes: Sequence[Mapping[str, Value]]) -> list[str]:
        """What to print after model and agent: enough to tell an entry from `namesakes`, which share both."""
        shown = [
            form.format(self.value(name, settings[name]))
            for name, form in _ALWAYS_SHOWN.items()
            if name in settings
        ]
        rivals = [
            s for s in namesakes if s != settings and all(s.get(n) == settings.get(n) for n in _ALWAYS_SHOWN)
        ]
        for name in sorted(settings, key=listing_order):
            if any(as_text(rival.get(name, "")) != as_text(settings[name]) for rival in rivals):
                # Namesakes share their labels, so only the recorded model or agent can tell them apart.
                value = as_text(settings[name]) if name in _LABELLED else self.value(name, settings[name])
                shown.append(f"{setting_title(name).lower()} {value}")
                rivals = [rival for rival in rivals if rival.get(name) == settings[name]]
        return shown


def _label(run: CuratedRun, name: str) -> str | None:
    """A label describes the recorded value, so it lapses when the maintainer corrects that."""
    corrected = any(name in correction.set for correction in run.corrections)
    return (
        run.record.labels.get(name) if name in _LABELLED and name in run.settings and not corrected else None
    )
