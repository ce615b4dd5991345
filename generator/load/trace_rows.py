"""Reads a run's traces once, and makes the rows of the views `process`, `markers` and `flags`."""

from pathlib import Path

from generator.load.rows import Rows
from generator.traces.audits import AUDITS
from generator.traces.audits.case import Case
from generator.traces.process import answer_of, first_step, measure
from generator.traces.steps import read_steps
from runner.privacy.redaction import Redactor
from runner.records.schema import Run
from runner.records.study import Marker

MOST_ANSWER_CHARACTERS = 500


def examine(run: Run, folder: Path, markers: list[Marker], rows: Rows) -> None:
    redactor = Redactor()
    for episode in run.episodes:
        steps = read_steps(folder, episode)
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
                rows.add("flags", task=episode.task, score=episode.score, **flag)
