"""Writes the copy of a site that is published in its place.

A build keeps its copy, so that the next one need not touch the runs that stay the same.
"""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from generator.content.files import Content
from generator.db.database import Database
from generator.load.cache import Cache, Stamp, stamps_in
from generator.load.results import StoredRun
from generator.private.content import content_files
from generator.private.files import public_files, without_mentions
from generator.private.mentions import Mentions
from generator.private.records import Measured, Veiling, measured
from generator.private.veil import Veil
from runner.base.folders import work_file, work_folder
from runner.records.store import RUN_FILE, read_run, run_folder, serialise

_FOLDER = "published"
_REWARDS = "SELECT DISTINCT benchmark, task, unnest(json_keys(rewards)) FROM episodes"
_RUNS_A_QUERY = 50


@contextmanager
def folder_of_copy(root: Path, *, is_kept: bool) -> Iterator[Path]:
    if is_kept:
        (folder := work_file(root, _FOLDER)).mkdir(parents=True, exist_ok=True)
        yield folder
    else:
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch)


def remove_copy(root: Path) -> None:
    shutil.rmtree(work_file(root, _FOLDER), ignore_errors=True)


def write_copy(
    root: Path, content: Content, stored: list[StoredRun], database: Database, cache: Cache, copy: Path
) -> None:
    """`stored` are the runs that have a folder. A file that no public episode leads to is left out."""
    database.compute_facts()
    veil, records = Veil(content.benchmarks, database), [run.record for run in stored]
    _clear(copy, {work_folder(copy), *(run_folder(copy, run.benchmark, run.id) for run in records)})
    _write(copy, content_files(root, content, records, database, veil))
    veilings = _veilings(content, database, veil)
    hidden = sorted({task for series in veil.series.values() for task in series.stand_ins})
    for start in range(0, len(stored), _RUNS_A_QUERY):
        runs = stored[start : start + _RUNS_A_QUERY]
        known = measured(database, [run.number for run in runs], hidden)
        for run in runs:
            _copy_run(root, copy, run, veilings[run.record.benchmark], known[run.number], cache)
    if (root / "templates").is_dir():
        shutil.copytree(root / "templates", copy / "templates", symlinks=True)


def _veilings(content: Content, database: Database, veil: Veil) -> dict[str, Veiling]:
    rewards: dict[int, set[str]] = defaultdict(set)
    for name, task, reward in database.stream(_REWARDS):
        rewards[id(veil.series[name])].update([reward] if veil.series[name].shows(task) else ())
    veilings = {}
    for benchmark, series in veil.series.items():
        versions = [content.benchmarks[name] for name, other in veil.series.items() if other is series]
        declared = {name for version in versions for name in (version.rank_by, *version.metrics)}
        veilings[benchmark] = Veiling(series, veil.mentions, versions, rewards[id(series)] | declared)
    return veilings


def _copy_run(
    root: Path, copy: Path, stored: StoredRun, veiling: Veiling, known: Measured, cache: Cache
) -> None:
    """The last build's copy of the run stays if it was made of the same things, and nobody has touched it."""
    benchmark, run_id = stored.record.benchmark, stored.record.id
    name, folder = f"{benchmark}/{run_id}", run_folder(root, benchmark, run_id)
    run, target = read_run(folder / RUN_FILE), run_folder(copy, benchmark, run_id)
    shown = [episode for episode in run.episodes if veiling.series.shows(episode.task)]
    hidden = [episode for episode in run.episodes if not veiling.series.shows(episode.task)]
    inputs = stored.digest and stored.digest + ascii([episode.task for episode in hidden]).encode()
    files = cache.get("public-files", name, inputs, partial(public_files, folder, shown, hidden))
    barred = {own for episode in shown for own in episode.files()} - files.keys()
    record = serialise(veiling.run(run, known, barred))
    inputs = inputs and inputs + veiling.mentions.digest + record
    write = partial(_write_run, folder, target, record, {*files.values()}, veiling.mentions)
    if cache.get("copy", name, inputs, write) != set(stamps_in(target)):
        cache.put("copy", name, inputs, write())


def _write_run(folder: Path, target: Path, record: bytes, files: set[str], mentions: Mentions) -> set[Stamp]:
    if target.exists():
        shutil.rmtree(target)
    copies = ((name, without_mentions(folder / name, mentions)) for name in sorted(files))
    _write(target, chain([(RUN_FILE, record)], copies))
    return set(stamps_in(target))


def _write(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    for name, data in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _clear(folder: Path, kept: set[Path]) -> None:
    """Removes all but the `kept` folders, and those that lead to them. No link stays on the way."""
    above = {parent for path in kept for parent in path.parents}

    def clear(inside: Path) -> None:
        for path in inside.iterdir():
            if path.is_symlink() or not path.is_dir():
                path.unlink()
            elif path in above:
                clear(path)
            elif path not in kept:
                shutil.rmtree(path)

    clear(folder)
