"""Every check of a site, and of a submission to it. Nothing here renders a template or runs a site's code."""

from dataclasses import dataclass, replace
from pathlib import Path

from generator.analysis.boards import read_boards
from generator.site import Site, open_site
from generator.validate.files import check_files, merged
from generator.validate.submission.benchmarks import misnamed_benchmarks
from generator.validate.submission.git import changes_since
from generator.validate.submission.review import Review, review_boards
from generator.validate.submission.scope import new_runs, refusals
from runner.base.problems import InputError, Problem, warning
from runner.records.store import RUN_FILE


@dataclass(frozen=True)
class Validation:
    problems: list[Problem]
    runs: int | None
    """How many were checked, where the site could be opened."""
    submitted: int = 0
    """How many runs a submission adds."""
    reviews: list[Review] | None = None
    """What they do to each board, unless errors prevent comparing."""


def validate_site(root: Path) -> Validation:
    found, runs = check_files(root), None
    try:
        with open_site(root, without=found.too_large, tolerant=True) as site:
            problems, runs = [*site.warnings, *_breaches(site)], len(site.runs)
    except InputError as error:
        problems = list(error.problems)
    return Validation(merged(problems, found.problems + found.doubts), runs)


def _breaches(site: Site) -> list[Problem]:
    """A rule may be younger than a run, so breaking it stops only a submission."""
    site.database.compute(up_to="runs")
    remedy = "It is listed without a rank; see `rules` in content/benchmarks/{}.yaml."
    return [
        warning(
            f"results/{name}/{run}/{RUN_FILE}",
            f"does not count: {why.rstrip('.')}",
            remedy.format(name),
            code="breaks-rule",
        )
        for name, run, why in site.database.stream(
            "SELECT benchmark, run_id, breaches FROM runs WHERE breaches IS NOT NULL"
        )
    ]


def validate_submission(root: Path, base: str, summary_file: Path | None) -> Validation:
    changes = changes_since(root, base, ignored=summary_file)
    submitted, refused = new_runs(changes), refusals(changes)
    found, runs = check_files(root), None
    doubts = [replace(d, severity="error") if d.file in changes.added else d for d in found.doubts]
    reviews: list[Review] = []
    try:
        with open_site(root, without=found.too_large, newest=submitted, tolerant=True) as site:
            reviews, runs = review_boards(site, submitted), len(site.runs)
            problems = [*site.warnings, *(problem for review in reviews for problem in review.problems())]
    except InputError as error:
        problems = list(error.problems)
    refused += misnamed_benchmarks(root, changes)

    # Without its new runs the site is what was merged, unless the submission has tampered with that.
    is_compared = runs is not None and not any(p.file.startswith(("content", "results")) for p in refused)
    if is_compared and reviews:
        with open_site(root, without=found.too_large | submitted, tolerant=True) as site:
            before = {board.id: board.entries for board in read_boards(site)}
        for review in reviews:
            review.before = before.get(review.board.id, {})
    problems = merged([*problems, *refused], found.problems + doubts)
    return Validation(problems, runs, len(submitted), reviews if is_compared else None)
