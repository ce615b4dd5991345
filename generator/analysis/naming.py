"""Chooses display names: the maintainer's, or else a label that submitters agree on, or else the value."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from generator.base.wording import setting_title
from generator.content.curation import CuratedRun, Curation
from runner.records.settings import Value, as_text, listing_order

_LABELLED = ("agent", "model")
"""Labels for other settings are shown on the entry's page, beside what was recorded."""
_SHOWN_WHERE_THEY_VARY = {
    "reasoning_effort": "{} effort",
    "prompt": "{} prompt",
    "library_revision": "{}",
    "tier": "{}",
    "budget": "budget {}",
    "variant": "{}",
}


class Names:
    def __init__(self, curation: Curation, runs: Sequence[CuratedRun]) -> None:
        self._curated = curation.names
        entries = list({run.entry_id: run.settings for run in runs}.values())
        first, *others = entries
        self.shared = {name for name in first if others and all(s.get(name) == first[name] for s in others)}
        """All entries have these settings alike, so they would only crowd the names."""
        builds = {(s.get("agent"), s.get("model"), s.get("agent_version")) for s in entries}
        self._versions = Counter((agent, model) for agent, model, _ in builds)
        self._labels: dict[tuple[str, str], set[str]] = defaultdict(set)
        for run in runs:
            for name in _LABELLED:
                if label := _label(run, name):
                    self._labels[name, as_text(run.settings[name])].add(label)

    def needs_version(self, settings: Mapping[str, Value]) -> bool:
        """A version says little until one model is on the board with two versions of an agent."""
        return self._versions[settings.get("agent"), settings.get("model")] > 1

    def value(self, name: str, value: Value, runs: Iterable[CuratedRun] = ()) -> str:
        """Names one value of a setting. The labels of `runs` come before those of the whole board."""
        text = as_text(value)
        if curated := self._curated.get(name, {}).get(text):
            return curated
        own = {label for run in runs if (label := _label(run, name))}
        labels = own or self._labels.get((name, text), set())
        return next(iter(labels)) if len(labels) == 1 else text

    def details(self, settings: Mapping[str, Value], namesakes: "Rivals") -> dict[str, str]:
        """Returns words for enough settings to tell an entry from others of the same model and agent."""
        shown, rivals = {}, namesakes
        for name, form in _SHOWN_WHERE_THEY_VARY.items():
            rivals = rivals.like(settings, name)
            if name in settings and name not in self.shared:
                shown[name] = form.format(self.value(name, settings[name]))
        if type(aware := settings.get("equivalences")) is bool:
            # Being off goes without saying, unless a namesake leaves it unset.
            rivals = rivals.like(settings, "equivalences", unset=False)
            if aware and "equivalences" not in self.shared:
                shown = {"equivalences": "code-aware"} | shown
        for name in sorted(settings, key=listing_order):
            if len(alike := rivals.like(settings, name)) < len(rivals):
                # Namesakes share their labels, so only the recorded model or agent can tell them apart.
                value = as_text(settings[name]) if name in _LABELLED else self.value(name, settings[name])
                shown[name], rivals = f"{setting_title(name).lower()} {value}", alike
        return shown


class Rivals(list[Mapping[str, Value]]):
    """These are the settings of entries that a name does not yet tell apart. A sweep has thousands."""

    def __init__(self, members: Iterable[Mapping[str, Value]] = ()) -> None:
        super().__init__(members)
        self._splits: dict[tuple[str, Value], dict[str, Rivals]] = {}

    def like(self, settings: Mapping[str, Value], name: str, unset: Value = "") -> "Rivals":
        """Returns those that agree with `settings` in one setting. Each setting splits them only once."""
        if (name, unset) not in self._splits:
            split = self._splits[name, unset] = defaultdict(Rivals)
            for member in self:
                split[as_text(member.get(name, unset))].append(member)
        return self._splits[name, unset][as_text(settings.get(name, unset))]


def _label(run: CuratedRun, name: str) -> str | None:
    """A label describes the recorded value, so it lapses when the maintainer corrects that."""
    corrected = any(name in correction.set for correction in run.corrections)
    return (
        run.record.labels.get(name) if name in _LABELLED and name in run.settings and not corrected else None
    )
