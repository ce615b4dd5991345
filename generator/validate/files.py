"""The checks that only `validate` makes, since they read every file. A build redacts what it publishes."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from generator.base.workers import Workers
from generator.load.survey import list_folders
from generator.site import RUNS_WORTH_A_POOL
from generator.validate.runs import inspect_folder
from runner.base.problems import Problem
from runner.privacy.redaction import Redactor


@dataclass
class Findings:
    problems: list[Problem] = field(default_factory=list)
    doubts: list[Problem] = field(default_factory=list)
    """Warnings in what is merged, and errors in what is submitted."""
    too_large: set[str] = field(default_factory=set)
    """The folders of runs that nothing should read."""


def check_files(root: Path) -> Findings:
    found = Findings()
    folders = list_folders(root, found.problems, found.too_large)
    with Workers(len(folders) >= RUNS_WORTH_A_POOL) as workers:
        inspections = workers.map(partial(inspect_folder, root), folders, "Checking files")
    for folder, inspection in zip(folders, inspections, strict=True):
        if inspection.is_over_a_limit:
            found.too_large.add(folder.name)
        found.problems += inspection.problems
        found.doubts += inspection.doubts
    return found


def merged(problems: list[Problem], more: list[Problem]) -> list[Problem]:
    """Both lists with each finding once, and without any key that a message quotes."""
    seen = {_identity(problem) for problem in problems}
    clean = Redactor().text
    return [
        replace(p, file=clean(p.file), cause=clean(p.cause), remedy=clean(p.remedy), place=clean(p.place))
        for p in dict.fromkeys((*problems, *(problem for problem in more if _identity(problem) not in seen)))
    ]


def _identity(problem: Problem) -> tuple[str, ...]:
    """Opening a site finds some of the same secrets, links and copies, and words them in its own way."""
    if problem.code == "private":
        return problem.file, "private", problem.place.partition("].")[0].rstrip("]")
    if problem.code in ("link", "stray"):
        return problem.file, problem.code
    return problem.file, problem.place, problem.cause
