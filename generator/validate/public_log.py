"""Keeps private tasks out of the logs of CI, which more people may read than the repository.

A problem can quote anything in a file, and a broken file hides which tasks are private. So nothing is
searched for in a message. Its wording is replaced, and its file is named only as far as that is safe.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from generator.private import may_have_private_tasks
from generator.private.mentions import Mentions
from runner.base.problems import Code, InputError, Problem
from runner.records.benchmark import benchmarks_folder, read_benchmark

_REMEDY = "The site has private tasks, so run `proofboard validate` on your own machine for the details."
_CAUSES: dict[Code, str] = {
    "unreadable": "cannot be read",
    "syntax": "is not well-formed",
    "too-large": "is over a limit",
    "unknown-key": "has a key that Proofboard does not know",
    "invalid": "lacks a value, or has one that is not allowed",
    "missing": "lacks a file that it needs",
    "stray": "has a file that nothing reads",
    "link": "has a link, or a path that leaves its folder",
    "private": "holds private text",
    "copy": "repeats what is stored already",
    "conflict": "has facts that contradict each other",
    "no-match": "has a name or a rule that matches nothing",
    "maintainer-only": "has a change that only a maintainer may make",
}
_OF_THE_PUBLISHED_SITE = ("dead-link", "removed", "breaks-rule", "not-counted")
"""These are found in the copy of the site that has no private tasks, so they say no more than its pages."""
_SAFE_START = re.compile(
    r"results/[^/]+/[^/]+/(run\.json$)?|content/(benchmarks/)?[^/]+\.ya?ml$|(results|content)(/|$)"
)
"""Other files, such as a trace or a reference table, may be named after a task."""


def is_in_ci() -> bool:
    """GitHub Actions, GitLab, Netlify and Cloudflare Pages all set this variable."""
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def for_public_log(root: Path, problems: Iterable[Problem], *, is_unveiled: bool = False) -> list[Problem]:
    """Returns one problem for each, with the same severity and code.

    A submission that `is_unveiled` has changed a file that kept tasks private, so nothing is safe to print.
    """
    if not (is_unveiled or may_have_private_tasks(root)):
        return list(problems)
    mentions = Mentions(_private_names(root), ())
    return [
        own if _is_published(own) and not is_unveiled else _without_details(own, mentions)
        for own in (problem.inside(root) for problem in problems)
    ]


def _is_published(problem: Problem) -> bool:
    return problem.code in _OF_THE_PUBLISHED_SITE or problem.file.startswith(("public/", "templates/"))


def _without_details(problem: Problem, mentions: Mentions) -> Problem:
    start = _SAFE_START.match(problem.file)
    file = mentions.text(start[0].rstrip("/")) if start else ""
    line = re.match(r"line \d+", problem.place) if file == problem.file else None
    cause = _CAUSES.get(problem.code, f"has a problem of the kind {problem.code}")
    cause = cause if file else f"a file {cause}"
    return replace(problem, file=file, cause=cause, remedy=_REMEDY, place=line[0] if line else "")


def _private_names(root: Path) -> list[str]:
    """A run's id may hold one by mistake."""
    names: list[str] = []
    for path in benchmarks_folder(root).glob("*.y*ml"):
        with suppress(InputError):
            benchmark = read_benchmark(path)
            names += (task.name for task in benchmark.tasks if task.private or benchmark.private)
    return names
