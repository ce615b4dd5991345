"""Grades a run's experiments again from their reference tables, and writes the rows of `effects`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from generator.load.rows import Rows
from runner.base.problems import Problem, some
from runner.experiments.regrading import SUBMITTED, Examiner
from runner.records.reference import Reference
from runner.records.schema import Episode, Run

_AS_RECORDED = "Submit the record as the runner wrote it, or run the episode again."
_ROUNDING = 1e-6
_examiners: dict[tuple[str, str], Examiner] = {}


def regrade(run: Run, path: Path, references: Mapping[str, Reference], rows: Rows) -> list[Problem]:
    """Each episode's score becomes the one that was worked out here."""
    file, budget = str(path), run.settings.get("budget")
    if lacking := [e.task for e in run.episodes if e.experiment and e.task not in references]:
        remedy = f"Add the tables to content/benchmarks/{run.benchmark}/references/."
        return [
            Problem(
                file,
                f"has experiments with no reference table ({some(lacking)})",
                remedy,
                "episodes",
                code="missing",
            )
        ]
    digests = run.reference_digests.items()
    if other := [task for task, own in digests if task in references and references[task].digest != own]:
        remedy = "Another version is another benchmark: file the run under the one that it ran."
        return [
            Problem(
                file, f"ran on other tables of {some(other)}", remedy, "reference_digests", code="conflict"
            )
        ]
    if type(budget) is not int or budget < 0:
        remedy = "Give the number of measurements that the agent could buy."
        return [Problem(file, "is not a whole number from 0", remedy, "settings.budget")]

    problems = []
    for position, episode in enumerate(run.episodes):
        for row in _rows(episode, references[episode.task], budget) if episode.task in references else ():
            if isinstance(row, str):
                problems.append(Problem(file, row, _AS_RECORDED, f"episodes[{position}]", code="conflict"))
            else:
                rows.add("effects", **row)
    return problems


def _examiner(reference: Reference) -> Examiner:
    """Making one takes as long as grading an episode."""
    if (key := (reference.digest, repr(reference.inactive))) not in _examiners:
        _examiners[key] = Examiner(reference)
    return _examiners[key]


def _rows(episode: Episode, reference: Reference, budget: int) -> Iterator[dict[str, Any] | str]:
    """A row for each inference, or what is wrong with the episode."""
    about = {"task": episode.task, "family": reference.family, "options": reference.options}
    examiner = _examiner(reference)
    if (experiment := episode.experiment) is None:
        if episode.score:
            yield "has a score, but no `experiment` to work it out from"
        yield about | {"inference": SUBMITTED, "purchases": []} | vars(examiner.grade(None))
        return
    if faults := list(examiner.faults(experiment, budget)):
        yield from faults
        return
    anchors = (examiner.grid.masks[0], examiner.grid.masks[-1])
    purchases = list(dict.fromkeys(m.mask for m in experiment.measurements if m.mask not in anchors))
    for inference, table in examiner.tables(experiment).items():
        grade = examiner.grade(table)
        if inference == SUBMITTED:
            if episode.score is not None and abs(episode.score - grade.effect_recovery) > _ROUNDING:
                yield f"has the score {episode.score:.6g}, but its table earns {grade.effect_recovery:.6g}"
            episode.score = grade.effect_recovery
        own = {"inference": inference, "purchases": purchases}
        yield about | own | vars(grade) | {"predictions": None if table is None else table.tolist()}
