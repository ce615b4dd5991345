"""Grades a run's experiments again from their reference tables, and writes the rows of `effects`."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from generator.load.rows import Rows
from runner.base.problems import Problem, some
from runner.experiments.grading import SUBMITTED, Grader
from runner.records.reference import Reference
from runner.records.schema import Episode, Run

_AS_RECORDED = "Submit the record as the runner wrote it, or run the episode again."
_ROUNDING = 1e-6


def regrade(run: Run, path: Path, references: Mapping[str, Reference], rows: Rows) -> Iterator[Problem]:
    """Each episode's score becomes the one that is worked out here."""
    file, budget, digests = str(path), run.settings.get("budget"), run.reference_digests.items()
    if lacking := [e.task for e in run.episodes if e.experiment and e.task not in references]:
        cause = f"has experiments with no reference table ({some(lacking)})"
        remedy = f"Add the tables to content/benchmarks/{run.benchmark}/references/."
        yield Problem(file, cause, remedy, "episodes", code="missing")
    elif other := [task for task, own in digests if task in references and references[task].digest != own]:
        cause = f"ran on other tables of {some(other)}"
        remedy = "Another version is another benchmark: file the run under the one that it ran."
        yield Problem(file, cause, remedy, "reference_digests", code="conflict")
    elif type(budget) is not int or budget < 0:
        remedy = "Give the number of measurements that the agent could buy."
        yield Problem(file, "is not a whole number from 0", remedy, "settings.budget")
    else:
        for position, episode in enumerate(run.episodes):
            if reference := references.get(episode.task):
                for cause in _regrade_episode(episode, reference, budget, rows):
                    yield Problem(file, cause, _AS_RECORDED, f"episodes[{position}]", code="conflict")


def _regrade_episode(episode: Episode, reference: Reference, budget: int, rows: Rows) -> Iterator[str]:
    """Adds a row for each inference, and yields what is wrong with the episode."""
    about = {"task": episode.task, "family": reference.family, "options": reference.options}
    add_row = partial(rows.add, "effects", **about)
    grader = Grader(reference)
    if (experiment := episode.experiment) is None:
        if episode.score:
            yield "has a score, but no `experiment` to work it out from"
        add_row(inference=SUBMITTED, purchases=[], **vars(grader.grade(None)))
        return
    if faults := list(grader.faults(experiment, budget)):
        yield from faults
        return
    anchors = (grader.grid.masks[0], grader.grid.masks[-1])
    purchases = list(dict.fromkeys(m.mask for m in experiment.measurements if m.mask not in anchors))
    for inference, table in grader.tables(experiment).items():
        grade = grader.grade(table)
        if inference == SUBMITTED:
            if episode.score is not None and abs(episode.score - grade.effect_recovery) > _ROUNDING:
                yield f"has the score {episode.score:.6g}, but its table earns {grade.effect_recovery:.6g}"
            episode.score = grade.effect_recovery
        predictions = None if table is None else table.tolist()
        add_row(inference=inference, purchases=purchases, predictions=predictions, **vars(grade))
