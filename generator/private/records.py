"""Makes the record that is published of a run. Of a private task's episode it keeps only numbers."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from generator.db.connection import Row
from generator.db.database import Database
from generator.private.mentions import Mentions, is_unmistakable
from generator.private.veil import Series
from runner.base.problems import refuse
from runner.records.benchmark import Benchmark
from runner.records.carrying import Plays
from runner.records.schema import Attempt, Episode, Run
from runner.records.settings import Value, as_text
from runner.records.store import RUN_FILE

# These are allow-lists, so a field that is added to the records is withheld until it is named here.
_OF_A_TRY = {
    *("score", "outcome", "part", "seconds", "cost_usd", "requests"),
    *("input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens", "reasoning_tokens"),
}
_OF_AN_OPINION = {"check", "flagged", "judge"}
_OF_THE_ENTRY = {"agent_version", "fallback_model", "hardware"}
"""An episode's settings may describe its task. These describe who played it."""
_NO_FREE_TEXT = frozenset(
    {"benchmark", "id", "former_ids", "merged_from", "format", "settings", "supplied", "reward", "rewards"}
    | {"task", "tasks", "task_digests", "reference_digests", "outcome", "check", "experiment", "withheld"}
    | {"trace", "verifier_output", "test_report"}
)
_LONG = 450
"""A text of this length may be at its field's limit, so it must not grow."""

Measured = dict[str, dict[str, list[Row]]]
"""This holds what was worked out from one run's files, by task and then by table."""


def measured(database: Database, runs: list[int], tasks: list[str]) -> dict[int, Measured]:
    found: dict[int, Measured] = {run: defaultdict(lambda: defaultdict(list)) for run in runs}
    sources = {table: f"FROM stored.{table}" for table in ("process", "markers", "flags", "effects")}
    sources["episodes"] = "SELECT run, task, original_score FROM episodes"
    for table, source in sources.items() if tasks else ():
        for row in database.rows(f"{source} WHERE run IN ? AND task IN ?", runs, tasks):
            found[row.pop("run")][row.pop("task")][table].append(row)
    return found


@dataclass
class Veiling:
    series: Series
    mentions: Mentions
    versions: list[Benchmark]
    """These are all the versions of the run's benchmark."""
    rewards: Container[str]
    """A reward may be named after a test, so only these are kept of a private task."""

    def run(self, run: Run, known: Measured, secret_files: Container[str]) -> Run:
        self._refuse_names(run)
        head = run.model_dump(mode="json", exclude_defaults=True, exclude={"episodes"})
        hidden = [episode for episode in run.episodes if not self.series.shows(episode.task)]
        for position, job in ((None, head), *enumerate(head.get("parts", ()))):
            job["tasks"] = self.series.names(job.get("tasks", []))
            own = [e.task for e in run.episodes if position in (None, e.part or 0)]
            if not all(map(self.series.shows, own)):
                job.pop("url", None)  # An outside viewer shows every trace of the run.
                for key in () if any(map(self.series.shows, own)) else ("path", "folder"):
                    job.get("source", {}).pop(key, None)
        digests = ((self.series.name(task), task, own) for task, own in run.task_digests.items())
        head["task_digests"] = dict(sorted((n, self.series.digest(t, own)) for n, t, own in digests if n))
        head["reference_digests"] = {
            t: own for t, own in run.reference_digests.items() if self.series.shows(t)
        }
        marks = Plays.of(run).marks if len(self.versions) > 1 else {}
        episodes = [self._private(e, known[e.task], marks.get(e.task)) for e in hidden]
        episodes += (self._public(e, secret_files) for e in run.episodes if self.series.shows(e.task))
        episodes.sort(key=lambda episode: episode["task"])
        return Run.model_validate(self._without_mentions(head) | {"episodes": episodes})

    def _refuse_names(self, run: Run) -> None:
        """Ids and settings make addresses and entries, which must be the same here as in the real site."""
        texts = [("id", id) for id in (run.id, *run.other_ids())]
        texts += ((f"settings.{name}", f"{name} {as_text(value)}") for name, value in run.settings.items())
        for place, text in texts:
            if is_unmistakable(self.mentions.first(text) or ""):
                cause, remedy = "holds the name of a private task", "Reword it, since it is published."
                raise refuse(
                    f"results/{run.benchmark}/{run.id}/{RUN_FILE}", cause, remedy, place, code="private"
                )

    def _public(self, episode: Episode, secret_files: Container[str]) -> Row:
        fields = episode.model_dump(mode="json", exclude_defaults=True)
        shared = [name for name in episode.files() if name in secret_files]
        for part in (fields, *fields.get("stages", ()), *fields.get("retries", ())) if shared else ():
            part.update({key: None for key, value in part.items() if value in shared})
        if "settings" in fields:
            fields["settings"] = self.mentions.json(fields["settings"])
        return self._without_mentions(fields)

    def _without_mentions(self, fields: Row) -> Row:
        clean: Row = _no_longer(self.mentions.json(fields, _NO_FREE_TEXT), fields)
        return clean

    def _private(self, episode: Episode, rows: Mapping[str, list[Row]], mark: str | None) -> Row:
        """Its start goes too, since tasks are mostly played in the order of their names."""
        withheld = {
            "play": mark and self.series.number("play", episode.task, mark),
            "process": next(map(_numbers, rows["process"]), None),
            "markers": {row["marker"]: row["step"] is not None for row in rows["markers"]},
            "flags": [row["audit"] for row in rows["flags"]],
            "grades": {row["inference"]: _numbers(row) for row in rows["effects"]},
        }
        return _of_try(episode) | {
            "task": self.series.stand_ins[episode.task],
            "score": rows["episodes"][0]["original_score"],
            "rewards": {k: v for k, v in (episode.rewards or {}).items() if k in self.rewards} or None,
            "grader": episode.grader,
            "retries": [_of_try(retry) for retry in episode.retries or ()] or None,
            "opinions": [own.model_dump(include=_OF_AN_OPINION) for own in episode.opinions or ()] or None,
            "settings": dict(self._departures(episode.settings)) or None,
            "conditions": dict(self._departures(episode.conditions)) or None,
            "withheld": episode.withheld or withheld,
        }

    def _departures(self, own: Mapping[str, Value] | None) -> Iterator[tuple[str, Value]]:
        """One that breaks a rule stays, since the run's page must say why it does not count."""
        for name, value in (own or {}).items():
            if name in _OF_THE_ENTRY or any(version.rules.refuses(name, value) for version in self.versions):
                yield name, self.mentions.json(value)


def _of_try(attempt: Attempt) -> Row:
    return attempt.model_dump(mode="json", include=_OF_A_TRY)


def _numbers(row: Row) -> Row:
    return {name: value for name, value in row.items() if isinstance(value, int | float)}


def _no_longer(new: Any, old: Any) -> Any:
    if isinstance(new, dict):
        return {key: _no_longer(item, old.get(key, item)) for key, item in new.items()}
    if isinstance(new, list):
        return list(map(_no_longer, new, old))
    return new[: max(_LONG, len(old))] if isinstance(new, str) else new
