"""`content/curation.yaml`: the maintainer's names, corrections, exclusions and rulings. No record changes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from generator.content.versions import one_spelling
from generator.traces.audits import AUDITS
from runner.base.model import Model, OneOrMore, plain_key
from runner.base.problems import Problem, Severity, warning
from runner.records.ids import entry_id
from runner.records.schema import Name, Run, Score
from runner.records.settings import Settings, Value, as_text, canonical, canonical_value

FILE = "content/curation.yaml"

Reason = Annotated[str, Field(min_length=1, max_length=2_000)]


def _by_setting(table: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    return {
        plain_key(name): {as_text(canonical_value(plain_key(name), old)): new for old, new in values.items()}
        for name, values in table.items()
    }


def _without_empty(table: Any) -> Any:
    """A key whose lines are all commented out."""
    return (
        {key: item for key, item in table.items() if item is not None} if isinstance(table, dict) else table
    )


BySetting = Annotated[
    dict[str, dict[str, Name]], BeforeValidator(_without_empty), AfterValidator(_by_setting)
]
Patterns = Annotated[list[Name], OneOrMore]


class Match(Model):
    """Chooses runs. All keys must agree; `*` stands for any text, and a list for any of its items."""

    benchmark: Patterns = []
    entry: Patterns = []
    run: Patterns = []
    source: Patterns = []
    settings: Settings = {}

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.benchmark or self.entry or self.run or self.source or self.settings):
            raise ValueError("would match every run", "Give a benchmark, entry, run, source or settings.")
        return self

    def covers(self, run: Run, versions: list[dict[str, Value]]) -> bool:
        """`versions` are the run's settings as recorded and after each change so far."""
        paths = [source.path or "" for source in run.sources()] or [""]
        return (
            _fits(run.benchmark, self.benchmark)
            and any(_fits(name, self.run) for name in (run.id, *run.other_ids()))
            and any(_fits(path, self.source) for path in paths)
            and any(self._covers_settings(settings) for settings in versions)
        )

    def _covers_settings(self, settings: dict[str, Value]) -> bool:
        return (not self.entry or _fits(entry_id(settings), self.entry)) and all(
            name in settings and _fits(as_text(settings[name]), [as_text(wanted)])
            for name, wanted in self.settings.items()
        )


def _fits(text: str, patterns: list[str]) -> bool:
    return not patterns or any(fnmatchcase(text, pattern.replace("[", "[[]")) for pattern in patterns)


class Exclusion(Model):
    match: Match
    reason: Reason


class Correction(Model):
    match: Match
    set: Settings = {}
    unset: Annotated[list[Annotated[str, AfterValidator(plain_key)]], OneOrMore] = []
    reason: Reason

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.set and not self.unset:
            raise ValueError("changes nothing", "Give `set` or `unset`.")
        return self


def _audit(name: str) -> str:
    if plain_key(name) not in AUDITS:
        raise ValueError(f"is {name!r}, which is no audit", f"Use: {', '.join(AUDITS)}.")
    return plain_key(name)


class Ruling(Model):
    """Sets the score of episodes, or dismisses flags as false alarms. See `metrics/rulings.py`."""

    match: Match
    tasks: Patterns = []
    score: Score | None = None
    dismiss: Annotated[list[Annotated[Name, AfterValidator(_audit)]], OneOrMore] = []
    reason: Reason

    @model_validator(mode="after")
    def _decides_something(self) -> Self:
        if self.score is None and not self.dismiss:
            raise ValueError("decides nothing", "Give a `score`, or the audits to `dismiss`.")
        if self.score is not None and not self.tasks:
            raise ValueError("gives a score to no task", 'Give `tasks`; "*" stands for all of them.')
        return self


class EntryNotes(Model):
    name: Name | None = None
    note: Reason | None = None
    verified: bool = False


@dataclass(frozen=True)
class CuratedRun:
    record: Run
    """Without its episodes, which are in the database."""
    settings: dict[str, Value]
    entry_id: str
    former_ids: tuple[str, ...]
    """The entry ids that it had before aliases and corrections, which old links may still use."""
    corrections: tuple[Correction, ...]
    exclusions: tuple[Exclusion, ...]
    rulings: tuple[Ruling, ...]


class Curation(Model):
    names: BySetting = {}
    aliases: BySetting = {}
    corrections: list[Correction] = []
    exclusions: list[Exclusion] = []
    rulings: list[Ruling] = []
    entries: Annotated[dict[str, EntryNotes], BeforeValidator(_without_empty)] = {}

    def apply(self, runs: list[Run]) -> list[CuratedRun]:
        """Aliases first, then corrections in order, then exclusions and rulings."""
        corrected = [self._correct(run) for run in runs]
        detected: dict[str, list[list[dict[str, Value]]]] = defaultdict(list)
        for run, (versions, _) in zip(runs, corrected, strict=True):
            if run.source and run.source.format == "harbor":  # It asks the agent for its version.
                detected[run.benchmark].append(versions)
        for histories in detected.values():
            for versions, settings in zip(
                histories, one_spelling([own[-1] for own in histories]), strict=True
            ):
                if settings != versions[-1]:
                    versions.append(canonical(settings))
        return [self._judge(run, *own) for run, own in zip(runs, corrected, strict=True)]

    def _correct(self, run: Run) -> tuple[list[dict[str, Value]], list[Correction]]:
        """The run's settings as recorded and after each change, and the corrections that made them."""
        versions = [run.settings]
        if self.aliases:
            versions.append(self._with_aliases(run.settings))
        corrections = []
        for correction in self.corrections:
            if correction.match.covers(run, versions):
                kept = {name: value for name, value in versions[-1].items() if name not in correction.unset}
                versions.append(canonical(kept | self._with_aliases(correction.set)))
                corrections.append(correction)
        return versions, corrections

    def _judge(self, run: Run, versions: list[dict[str, Value]], corrections: list[Correction]) -> CuratedRun:
        exclusions = tuple(rule for rule in self.exclusions if rule.match.covers(run, versions))
        rulings = tuple(rule for rule in self.rulings if rule.match.covers(run, versions))
        *earlier, current = map(entry_id, versions)
        former = tuple(sorted(set(earlier) - {current}))
        return CuratedRun(run, versions[-1], current, former, tuple(corrections), exclusions, rulings)

    def _with_aliases(self, settings: dict[str, Value]) -> dict[str, Value]:
        aliased: dict[str, Value] = canonical(
            {name: self.aliases.get(name, {}).get(as_text(value), value) for name, value in settings.items()}
        )
        return aliased

    def unused_rules(self, runs: list[CuratedRun]) -> Iterator[Problem]:
        """A rule that matches nothing is most often a misspelled one."""
        used = {id(rule) for run in runs for rule in (*run.corrections, *run.exclusions, *run.rulings)}
        remedy = "Check it against `proofboard query 'select entry_id, run_id, source from runs'`."
        for key in ("corrections", "exclusions", "rulings"):
            for position, rule in enumerate(getattr(self, key)):
                if id(rule) not in used:
                    severity: Severity = "warning" if key == "corrections" else "error"
                    yield Problem(
                        FILE, "matches no run", remedy, f"{key}[{position}]", severity, code="no-match"
                    )
        entries = {entry for run in runs for entry in (run.entry_id, *run.former_ids)}
        for entry in sorted(self.entries.keys() - entries):
            yield warning(FILE, "names no entry", remedy, f"entries.{entry}", code="no-match")
        if self.aliases or self.names:
            seen = {
                (k, as_text(v))
                for run in runs
                for s in (run.record.settings, run.settings)
                for k, v in s.items()
            }
            for key, table in (("aliases", self.aliases), ("names", self.names)):
                for name, value in sorted({(k, v) for k, values in table.items() for v in values} - seen):
                    yield warning(
                        FILE,
                        f"no run has the {name} {value!r}",
                        "Check its spelling.",
                        f"{key}.{name}",
                        code="no-match",
                    )
