"""Reads every file in a run's folder."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from generator.load.claims import wrong_totals
from generator.load.survey import MAX_FILE_BYTES, Folder
from generator.validate import secrets
from generator.validate.spelling import misspelled_settings
from runner.base.files import read_bytes, read_json
from runner.base.problems import InputError, Problem, warning
from runner.records import atif
from runner.records.schema import Run
from runner.records.store import MAX_RUN_VALUES, RUN_FILE, read_run

_HARMLESS = (".gitkeep", "README.md")


@dataclass
class Inspection:
    problems: list[Problem] = field(default_factory=list)
    doubts: list[Problem] = field(default_factory=list)
    is_over_a_limit: bool = False


def inspect_folder(root: Path, folder: Folder) -> Inspection:
    found, run = Inspection(), None
    is_run = folder.name.count("/") == 2 and "/." not in folder.name
    unread = set(folder.files)
    if is_run and RUN_FILE in unread:
        try:
            run = read_run(root / folder.name / RUN_FILE)
        except InputError as error:  # Opening the site reports any other mistake.
            if _is_over_a_limit(error):
                return Inspection([problem.inside(root) for problem in error.problems], is_over_a_limit=True)
    if run:
        file = f"{folder.name}/{RUN_FILE}"
        found.problems += secrets.in_json(file, read_json(root / file, values=MAX_RUN_VALUES))
        found.problems += wrong_totals(file, run, root / folder.name)
        found.problems += misspelled_settings(file, run)
        unread.remove(RUN_FILE)
        _read_named_files(root, folder, run, unread, found)
    for name in sorted(unread):
        file = f"{folder.name}/{name}"
        if (run or not is_run) and name not in _HARMLESS:
            cause = "is named by no episode or trace" if run else "belongs to no run"
            found.doubts.append(warning(file, cause, "Delete it, or name it in a run.json.", code="stray"))
        found.problems += _search(root, file)
    found.problems += (
        problem for name in folder.files for problem in secrets.in_name(f"{folder.name}/{name}")
    )
    return found


def _is_over_a_limit(error: InputError) -> bool:
    """Such a file is refused whatever it holds, so reading it again would only take time."""
    return error.problems[0].code == "too-large"


def _search(root: Path, file: str, limit: int = MAX_FILE_BYTES) -> list[Problem]:
    try:
        return secrets.in_bytes(file, read_bytes(root / file, limit))
    except InputError as error:
        return [replace(problem, file=file) for problem in error.problems]


def _read_named_files(root: Path, folder: Folder, run: Run, unread: set[str], found: Inspection) -> None:
    """Takes from `unread` each file that an episode names, or that a trace leads to."""
    parts = [part for episode in run.episodes for part in (episode, *(episode.stages or ()))]
    pending = [(part.trace, "trace") for part in parts if part.trace]
    pending += [(part.verifier_output, "text") for part in parts if part.verifier_output]
    present = set(folder.files)
    for written, kind in pending:
        if (name := posixpath.normpath(written)) not in unread:
            continue
        unread.remove(name)
        file = f"{folder.name}/{name}"
        if kind != "trace":
            found.problems += _search(root, file, atif.MAX_MEDIA_BYTES if kind == "media" else MAX_FILE_BYTES)
            continue
        try:
            trace = atif.read_trace(root / file)
        except InputError as error:
            own = [replace(problem, file=file) for problem in error.problems]
            if _is_over_a_limit(error):
                found.problems += own
                found.is_over_a_limit = True
            else:
                found.doubts += (replace(problem, severity="warning") for problem in own)
                found.problems += _search(root, file)
            continue
        found.problems += secrets.in_json(file, trace)
        for target in _targets(trace, name, present, file, found):
            pending.append((target, "media" if target.lower().endswith(atif.MEDIA_SUFFIXES) else "trace"))


def _targets(trace: atif.Trace, name: str, present: set[str], file: str, found: Inspection) -> Iterator[str]:
    """The files that `trace` refers to, found as the build finds them."""
    for reference in dict.fromkeys(holder[key] for holder, key in atif.references(trace)):
        if reference.lower().startswith(("http://", "https://", "data:")):
            continue
        path = reference.replace("\\", "/")
        exact, by_name = (atif.resolve(name, own) for own in (path, posixpath.basename(path)))
        if exact in present or by_name in present:
            yield exact if exact in present else by_name
        elif exact.startswith(("/", "../")):
            cause = f"refers to {reference[:200]!r}, which leaves the run's folder"
            found.doubts.append(
                warning(file, cause, "Put the file beside the trace, and give its name.", code="link")
            )
        else:
            cause = f"refers to {reference[:200]!r}, which is not a file in the run's folder"
            found.problems.append(warning(file, cause, "Add it beside the trace.", code="missing"))
