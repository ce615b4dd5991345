"""Opens a site: its content, its curated runs and the database of metrics over them."""

import tempfile
from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from generator.base.workers import Workers
from generator.content.curation import CuratedRun
from generator.content.files import Content, read_content
from generator.content.prices import Prices, Purchase
from generator.db.database import Database
from generator.db.rulings import apply_rulings
from generator.load import results
from generator.load.cache import Cache
from generator.load.claims import false_marks
from generator.load.survey import list_folders
from runner.base.problems import InputError, Problem, errors_in
from runner.privacy.site_patterns import site_patterns
from runner.records.copies import find_copies
from runner.records.labels import label_conflicts
from runner.records.rates import Rates
from runner.records.settings import as_text

RUNS_WORTH_A_POOL = 40


@dataclass(frozen=True, eq=False)
class Site:
    root: Path
    content: Content
    runs: list[CuratedRun]
    """A run's position here is its `run` number in the database."""
    database: "Database"
    warnings: list[Problem]
    cache: Cache
    digests: list[bytes | None]
    """Of each run's folder, for what is cached by run."""

    @property
    def is_large(self) -> bool:
        return len(self.runs) >= RUNS_WORTH_A_POOL


@contextmanager
def open_site(
    root: Path,
    *,
    fills_cache: bool = False,
    without: Container[str] = (),
    only: Container[str] | None = None,
    newest: Container[str] = (),
    tolerant: bool = False,
    output: Path | None = None,
    chore: Callable[[], object] = lambda: None,
) -> Iterator[Site]:
    """Raises InputError with every problem in the site, warnings too, if any of them is an error.

    With `tolerant`, errors that forbid publishing but not measuring, such as a copied run, are listed among
    the site's warnings instead.

    `without` names runs to leave unread, as `results/<benchmark>/<run id>`. `only` names the benchmarks
    to read. Of two copies, one in `newest` is blamed. `chore` is done while DuckDB loads the episodes.
    """
    problems: list[Problem] = []
    content = read_content(root, problems)
    too_large: set[str] = set()
    paths = results.find_runs(root, problems)
    faults: list[Problem] = []
    list_folders(root, faults, too_large)
    folders = {path: f"results/{results.name_of(path)}" for path in paths}
    paths = [path for path, name in folders.items() if name not in without and name not in too_large]
    paths = [path for path in paths if only is None or path.parent.parent.name in only]
    with ExitStack() as stack:
        if not errors_in(problems):
            stack.enter_context(site_patterns(root))
        cache = Cache(root, writable=fills_cache)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        with Workers(len(paths) >= RUNS_WORTH_A_POOL) as workers:
            expected = {name: _expected(content, name) for name in content.benchmarks}
            read = partial(results.read_batch, expected=expected, scratch=scratch, cache=cache)
            reading = workers.start_map(read, results.in_batches(paths), "Reading runs")
            database = stack.enter_context(Database(scratch))
            batches = reading()
            stored = [run for batch in batches for run in batch.runs]
            runs = content.curation.apply([run.record for run in stored])
            problems += (problem for batch in batches for problem in batch.problems)
            problems += _check_across_runs(content, runs, paths)
            faults += find_copies((run.fingerprint for run in stored), newest)
            faults += (fault for run in runs for fault in false_marks(_file_of(run), run.record))
            if is_whole := len(runs) == len(folders):
                faults += content.curation.unused_rules(runs)
            problems = [problem.inside(root) for problem in problems]
            if errors_in(problems):
                raise InputError(*dict.fromkeys((*problems, *faults)))

            _apply_rules(content, stored, runs)
            looking_up = workers.start(partial(_look_up, content.prices, _purchases(stored, runs), cache))
            database.load_runs(content.benchmarks, stored, runs)
            with ThreadPoolExecutor(1) as thread:
                loading = thread.submit(database.load_rows)
                chore()
            loading.result()
            rates, near_misses = looking_up()
            database.load_prices(rates)
        problems += near_misses
        in_vain = apply_rulings(database, content.curation.rulings, runs)
        problems += (*faults, *(in_vain if is_whole else ()))
        if errors_in(problems) and not tolerant:
            raise InputError(*problems)
        database.seal(output)
        if fills_cache:
            cache.keep_only(("site", *map(results.name_of, paths)))
        yield Site(root, content, runs, database, problems, cache, [run.digest for run in stored])


def _file_of(run: CuratedRun) -> str:
    return f"results/{run.record.benchmark}/{run.record.id}/run.json"


def _expected(content: Content, benchmark: str) -> results.Expected:
    described, references = content.benchmarks[benchmark], content.references.get(benchmark, {})
    is_strict = described.allowance is None
    return results.Expected(described.digests, is_strict, references, content.markers_of(benchmark))


def _look_up(
    prices: Prices, purchases: dict[int, Purchase], cache: Cache
) -> tuple[dict[int, Rates], list[Problem]]:
    """By run, for those that have a price, and a warning for each price that just fails to match."""
    kinds = dict.fromkeys(purchases.values())
    inputs = ascii((prices, sorted(map(repr, kinds)))).encode()
    found = cache.get("prices", "site", inputs, partial(prices.look_up, kinds))
    misses = prices.near_misses([k for k in kinds if found[k]], [k for k in kinds if not found[k]])
    return {run: rates for run, purchase in purchases.items() if (rates := found[purchase])}, list(misses)


def _apply_rules(content: Content, stored: list[results.StoredRun], runs: list[CuratedRun]) -> None:
    """The rules on settings. Those on traces and on the number of runs are in `sql/runs.sql`."""
    for own, run in zip(stored, runs, strict=True):
        if (rules := content.benchmarks[run.record.benchmark].rules).settings:
            recorded = [*run.settings.items(), *run.record.conditions.items()]
            own.breaches = " ".join(rules.breaches(recorded, own.departures)) or None


def _purchases(stored: list[results.StoredRun], runs: list[CuratedRun]) -> dict[int, Purchase]:
    """By run, for those that name a model and used tokens."""
    purchases = {}
    for own, run in zip(stored, runs, strict=True):
        if own.has_tokens and (model := run.settings.get("model")) is not None:
            provider, started = run.settings.get("provider"), run.record.started_at
            seller = None if provider is None else as_text(provider)
            purchases[own.number] = Purchase(seller, as_text(model), started.date() if started else None)
    return purchases


def _check_across_runs(content: Content, runs: list[CuratedRun], paths: list[Path]) -> Iterator[Problem]:
    described = {*content.benchmarks, *content.unreadable_benchmarks}
    for name in sorted({path.parent.parent.name for path in paths} - described):
        remedy = (
            f"Correct the folder's name, or write content/benchmarks/{name}.yaml with `tasks: [a, b, ...]`."
        )
        yield Problem(f"results/{name}", "has no benchmark file", remedy, code="missing")
    yield from label_conflicts((run.record.benchmark, run.entry_id, run.record.labels) for run in runs)
