"""A submission adds runs, and may add a benchmark. All else is the maintainer's."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from generator.validate.submission.git import Changes
from runner.base.problems import Problem, count
from runner.records.ids import is_id, slug

MOST_ALIKE = 5
_OF_A_BENCHMARK = re.compile(
    r"content/benchmarks/([^/]+?)(\.ya?ml|/study\.yaml|/references/[^/.][^/]*\.json)"
)
_APART = "Leave it out of this submission. A maintainer can make that change in a pull request of its own."
_RESTORE = (
    "Restore it. New results are new runs, and a maintainer corrects old ones in content/curation.yaml."
)


def run_of(file: str) -> str | None:
    """The folder of the run that `file` lies in."""
    parts = file.split("/")
    return "/".join(parts[:3]) if parts[0] == "results" and len(parts) > 3 else None


def new_runs(changes: Changes) -> frozenset[str]:
    return frozenset(filter(None, map(run_of, changes.added))) - set(map(run_of, changes.merged))


def refusals(changes: Changes) -> list[Problem]:
    """Many files of one folder that are refused for one cause are named by that folder."""
    alike: dict[tuple[str, str], list[Problem]] = defaultdict(list)
    for problem in sorted(_refusals(changes)):
        alike[run_of(problem.file) or problem.file.lstrip("./").partition("/")[0], problem.cause].append(
            problem
        )
    problems = []
    for (_, cause), own in alike.items():
        if len(own) > MOST_ALIKE:
            folder = posixpath.commonpath([problem.file for problem in own])
            own = [
                replace(own[0], file=folder, cause=f"has {count(len(own), 'file')}, each of which {cause}")
            ]
        problems += own
    return problems


def _refusals(changes: Changes) -> Iterator[Problem]:
    for file, how in changes.altered.items():
        if file.startswith("results/"):
            yield Problem(file, f"is merged already, and was {how}", _RESTORE, code="maintainer-only")
        elif file.startswith("content/benchmarks/"):
            remedy = f"Run `git restore --source BASE {file}`. A submission never changes a benchmark."
            yield Problem(
                file, f"belongs to a merged benchmark, and was {how}", remedy, code="maintainer-only"
            )
        else:
            yield Problem(file, f"lies outside results/, and was {how}", _APART, code="maintainer-only")

    runs = {run.lower() for file in changes.merged if (run := run_of(file))}
    benchmarks = {slug(name, 120) for name in benchmarks_in(changes.merged)}
    described = benchmarks_in(changes.added)
    for file in changes.added:
        part = _OF_A_BENCHMARK.fullmatch(file)
        if file in changes.special:
            yield Problem(file, "is a link or a repository", "Replace it with ordinary files.", code="link")
        elif (run_of(file) or "").lower() in runs:
            yield Problem(
                file,
                "was added to a merged run",
                "Remove it. New results are new runs.",
                code="maintainer-only",
            )
        elif part and slug(part[1], 120) in benchmarks:
            yield Problem(file, "was added to a merged benchmark", _APART, code="maintainer-only")
        elif not (file.startswith("results/") or (part and part[1] in described and is_id(part[1]))):
            remedy = f"{_APART} Untracked files count too: keep what you import outside the clone."
            yield Problem(file, "lies outside results/, and was added", remedy, code="maintainer-only")


def benchmarks_in(files: set[str]) -> set[str]:
    found = (re.fullmatch(r"content/benchmarks/([^/]+)\.(?i:ya?ml)", file) for file in files)
    return {match[1] for match in found if match}
