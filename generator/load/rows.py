"""Collects the rows that one run adds to the tables of `sql/tables.sql`."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from generator.traces.audits import AUDITS, JUDGE
from generator.traces.audits.case import Case
from generator.traces.failed_tests import failed_tests
from generator.traces.instruction import instruction_in
from generator.traces.process import answer_of, first_step, measure
from generator.traces.steps import read_steps
from runner.privacy.redaction import Redactor
from runner.records.schema import Episode, Run
from runner.records.study import Marker

MOST_ANSWER_CHARACTERS = 500


class Rows:
    """Each row is a JSON object on a new line. It lacks the run's number, which changes as runs are added."""

    def __init__(self) -> None:
        self.tables: dict[str, bytearray] = defaultdict(bytearray)

    def add(self, table: str, **columns: Any) -> None:
        self.tables[table] += b"\n" + json.dumps(columns).encode()

    def add_episodes(self, run: Run) -> None:
        to_json = Episode.__pydantic_serializer__.to_json
        for episode in run.episodes:
            self.tables["episodes"] += b"\n" + to_json(episode, exclude_none=True)

    def write(self, folder: Path, run: int) -> None:
        """Gives each row the run's number, and appends it to its table's file for the database."""
        for table, rows in self.tables.items():
            with open(f"{folder}/{table}-rows.ndjson", "ab") as file:
                file.write(rows.replace(b"\n{", b'\n{"run":%d,' % run))


def add_opinion_rows(run: Run, rows: Rows) -> None:
    """A site's patterns may be younger than its runs, so the text is redacted once more."""
    clean = Redactor().text
    for episode in run.episodes:
        for own in episode.opinions or ():
            said = {"evidence": clean(own.explanation or ""), "judge": own.judge and clean(own.judge)}
            about = {"task": episode.task, "step": own.step and clean(own.step)}
            rows.add("opinions", audit=f"{JUDGE}:{own.check}", flagged=own.flagged, **about, **said)


def add_trace_rows(run: Run, folder: Path, markers: list[Marker], rows: Rows) -> None:
    """Reads each trace once, and adds its rows to `failed_tests`, `process`, `markers` and `flags`."""
    redactor = Redactor()
    for episode in run.episodes:
        for test in tests["listed"] if (tests := failed_tests(folder, episode)) else ():
            rows.add("failed_tests", task=episode.task, test=test["name"])
        steps = read_steps(folder, episode)
        if instruction := instruction_in(steps):
            rows.add("prompts", task=episode.task, text=instruction)
        if not any(step.source == "agent" for step in steps):
            continue  # Nothing that the agent did can be checked.
        answer = answer_of(steps, episode)
        shown = redactor.text(answer[0])[:MOST_ANSWER_CHARACTERS] or None
        rows.add("process", task=episode.task, answer=shown, **measure(steps, episode))
        for marker in markers:
            rows.add("markers", task=episode.task, marker=marker.name, step=first_step(marker, steps, answer))
        case = Case(run, episode, steps)
        for name, audit in AUDITS.items():
            if audit.check and (hit := audit.check(case)):
                flag = {"audit": name, "step": hit.step, "evidence": hit.evidence()}
                rows.add("flags", task=episode.task, **flag)
