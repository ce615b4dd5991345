"""Runs every check of a site or of a submission. Nothing here renders a template or runs a site's code.

A stray file, a trace that cannot be read and a run that breaks its benchmark's rules are warnings once
merged, and errors in a submission. A submission is all that was committed, staged, edited or left untracked
since the merge base, so a shallow clone must reach that base.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from generator.analysis.boards import read_boards
from generator.site import Site, open_site
from generator.validate.documents import check_documents
from generator.validate.files import check_files
from generator.validate.submission.git import changes_since
from generator.validate.submission.reported import uninvited_reports
from generator.validate.submission.review import Review, review_boards
from generator.validate.submission.scope import misnamed_benchmarks, new_runs, refusals
from runner.base.problems import InputError, Problem, warning
from runner.privacy.redaction import Redactor
from runner.records.store import RUN_FILE


@dataclass(frozen=True)
class Validation:
    problems: list[Problem]
    runs: int | None
    """This many runs were checked. It is None if the site could not be opened."""
    submitted: int = 0
    """A submission adds this many runs."""
    reviews: list[Review] | None = None
    """These say what the new runs do to each board. It is None if errors prevent comparing."""
    is_unveiled: bool = False
    """The submission has changed a file that kept tasks private."""


def validate_site(root: Path) -> Validation:
    found, runs = check_files(root), None
    try:
        with open_site(root, without=found.too_large, tolerant=True) as site:
            problems, runs = (
                [*site.warnings, *_breaches(site), *check_documents(site, root / "public")],
                site.records,
            )
    except InputError as error:
        problems = list(error.problems)
    return Validation(_to_report(problems, found.problems + found.doubts), runs)


def validate_submission(root: Path, base: str, summary_file: Path | None) -> Validation:
    changes = changes_since(root, base, ignored=summary_file)
    submitted, refused = new_runs(changes), [*refusals(changes), *misnamed_benchmarks(root, changes)]
    found, runs = check_files(root), None
    doubts = [replace(d, severity="error") if d.file in changes.added else d for d in found.doubts]
    reviews: list[Review] = []
    try:
        with open_site(root, without=found.too_large, newest=submitted, tolerant=True) as site:
            reviews, runs = review_boards(site, submitted), site.records
            problems = [*site.warnings, *(problem for review in reviews for problem in review.problems())]
            problems += uninvited_reports(site, changes, submitted)
    except InputError as error:
        problems = list(error.problems)

    # Without its new runs the site is what was merged, unless the submission has tampered with that.
    is_compared = runs is not None and not any(p.file.startswith(("content", "results")) for p in refused)
    if is_compared and reviews:
        with open_site(root, without=found.too_large | submitted, tolerant=True) as site:
            before = {board.id: board for board in read_boards(site)}
        for review in reviews:
            if old := before.get(review.board.id):
                review.before, review.scale_before = old.entries, old.scale
    problems = _to_report(problems + refused, found.problems + doubts)
    return Validation(problems, runs, len(submitted), reviews if is_compared else None, changes.is_unveiled)


def _breaches(site: Site) -> Iterator[Problem]:
    """A rule may be younger than a run, so breaking it stops only a submission."""
    site.database.compute_facts()
    query = "SELECT benchmark, run_id, breaches FROM runs WHERE breaches IS NOT NULL"
    query += f" AND run < {site.records}"  # A run that is only carried over has no file on its new board.
    for benchmark, run, why in site.database.stream(query):
        file = f"results/{benchmark}/{run}/{RUN_FILE}"
        remedy = f"It is listed without a rank; see `rules` in content/benchmarks/{benchmark}.yaml."
        yield warning(file, f"does not count: {why.rstrip('.')}", remedy, code="breaks-rule")


def _to_report(of_site: list[Problem], of_files: list[Problem]) -> list[Problem]:
    """Returns both lists as one, without any key that a message quotes.

    Opening a site refuses private text in the fields of a run.json that pages show. The search of the whole
    file as it was written adds nothing about a setting or an episode that is refused already.
    """
    refused = {_field(problem) for problem in of_site if problem.code == "private"}
    others = [problem for problem in of_files if problem.code != "private" or _field(problem) not in refused]
    clean = Redactor().text
    return [
        replace(p, file=clean(p.file), cause=clean(p.cause), remedy=clean(p.remedy), place=clean(p.place))
        for p in dict.fromkeys(of_site + others)
    ]


def _field(problem: Problem) -> tuple[str, str]:
    return problem.file, problem.place.partition("]")[0]
