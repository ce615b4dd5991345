"""Opens a site: its content, its curated runs and the database of metrics over them."""

import tempfile
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from generator.content.curation import CuratedRun
from generator.content.files import Content, read_content
from generator.db.database import Database
from generator.db.descriptions import describe_tasks
from generator.db.models import load_models
from generator.db.overall import wanted_members
from generator.db.pricing import load_prices
from generator.db.rulings import apply_rulings
from generator.load.cache import Cache
from generator.load.checks import false_marks
from generator.load.results import StoredRun, read_runs
from generator.load.stand_ins import keep_kinds
from generator.load.survey import survey_site
from generator.load.versions import Carrying, inherit, with_older
from generator.private import folder_of_copy, has_private_tasks, remove_copy, write_copy
from runner.base.problems import InputError, Problem, errors_in
from runner.privacy.site_patterns import site_patterns
from runner.records.carrying import Version
from runner.records.copies import find_copies
from runner.records.settings import label_conflicts


@dataclass(frozen=True, eq=False)
class Site:
    root: Path
    """Where a site has private tasks, this is the folder of its copy without them."""
    content: Content
    runs: list[CuratedRun]
    """A run's position in this list is its `run` number in the database."""
    database: Database
    warnings: list[Problem]
    cache: Cache
    stored: list[StoredRun]
    """These are in the order of `runs`."""
    records: int
    """This many runs have a folder. Those after them are carried over from older versions."""
    versions: dict[str, Version]
    """This has each benchmark that supersedes another, the older ones first."""

    @cached_property
    def runs_by_benchmark(self) -> dict[str, list[CuratedRun]]:
        """Only benchmarks that have results are listed."""
        grouped = defaultdict(list)
        for run in self.runs:
            grouped[run.record.benchmark].append(run)
        return dict(grouped)


@contextmanager
def open_site(
    root: Path,
    *,
    without: Container[str] = (),
    only: Container[str] | None = None,
    newest: Container[str] = (),
    tolerant: bool = False,
    output: Path | None = None,
    rank_by: str | None = None,
    with_private: bool = False,
    fill_cache: bool = False,
) -> Iterator[Site]:
    """Raises InputError with every problem in the site, warnings too, if any of them is an error.

    `without` names runs to skip, as `results/<benchmark>/<run id>`, and `only` the benchmarks to read.
    Of two copies, the one in `newest` is blamed. With `tolerant`, errors that forbid publishing but not
    measuring, such as a copied run, are listed among the site's warnings. A build gives its `output` folder,
    which the database may then write to. A build fills the cache, and so does an import, which spares
    the next build that work. `rank_by` ranks every board that has that metric by it.

    Private tasks are left out, but for their numbers. Only what the maintainer alone sees may ask for the
    site `with_private` tasks. Its warnings and errors are always those of the real files.
    """
    fill_cache = fill_cache or output is not None
    with ExitStack() as stack:
        with ExitStack() as real:
            site = real.enter_context(
                _open(root, without, only, newest, tolerant, output, rank_by, fill_cache)
            )
            if with_private or not has_private_tasks(site.content.benchmarks):
                if output:
                    remove_copy(root)
                yield site
                return
            copy = stack.enter_context(folder_of_copy(root, is_kept=output is not None))
            write_copy(root, site.content, site.stored[: site.records], site.database, site.cache, copy)
        try:
            with _open(copy, (), only, newest, True, output, rank_by, fill_cache) as published:
                yield replace(published, warnings=site.warnings)
        except InputError as error:
            raise InputError(*(problem.inside(copy) for problem in error.problems)) from None


@contextmanager
def _open(
    root: Path,
    without: Container[str],
    only: Container[str] | None,
    newest: Container[str],
    tolerant: bool,
    output: Path | None,
    rank_by: str | None,
    fill_cache: bool,
) -> Iterator[Site]:
    problems: list[Problem] = []
    content = read_content(root, problems)
    inherit(content, problems)
    keep_kinds(content)
    only = None if only is None else with_older(content, only)
    survey = survey_site(root)
    problems += survey.problems
    faults = survey.faults
    folders = [root / name for name in survey.runs if name not in without and name not in survey.too_large]
    folders = [folder for folder in folders if only is None or folder.parent.name in only]
    with ExitStack() as stack:
        if not errors_in(problems):
            stack.enter_context(site_patterns(root))
        cache = Cache(root, writable=fill_cache)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stored = read_runs(folders, content, scratch, cache, problems)
        runs = content.curation.apply([run.record for run in stored])
        is_whole = len(runs) == len(survey.runs)
        faults += find_copies((run.fingerprint for run in stored), newest)
        faults += (fault for run in runs for fault in false_marks(_file_of(run), run.record))
        records, carrying = len(runs), Carrying(content, stored, runs)
        faults += () if errors_in(problems) else carrying.apply(only, newest)
        faults += content.curation.unused_rules(runs + carrying.matched) if is_whole else ()
        problems += label_conflicts((run.record.benchmark, run.entry_id, run.record.labels) for run in runs)
        problems = [problem.inside(root) for problem in problems]
        if errors_in(problems):
            raise InputError(*dict.fromkeys((*problems, *faults)))

        database = stack.enter_context(Database(scratch))
        database.load(content.benchmarks, stored, runs, rank_by)
        problems += describe_tasks(database, root, content, carrying.versions)
        load_models(database, content, runs)
        database.wanted_members = wanted_members(content, database.scales)
        problems += load_prices(database, content.prices, stored, runs)
        in_vain = apply_rulings(database, content.curation.rulings, runs)
        problems += (*faults, *(in_vain if is_whole else ()))
        if errors_in(problems) and not tolerant:
            raise InputError(*problems)
        database.seal(output)
        if output:
            cache.keep_only(f"{folder.parent.name}/{folder.name}" for folder in folders)
        yield Site(root, content, runs, database, problems, cache, stored, records, carrying.versions)


def _file_of(run: CuratedRun) -> str:
    return f"results/{run.record.benchmark}/{run.record.id}/run.json"
