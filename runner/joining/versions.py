"""Makes one try of two records of it: the same job imported again, a copy of it, or a regrade."""

import json
from pathlib import Path

from runner.base.files import read_bytes
from runner.base.problems import InputError
from runner.joining.series import Try
from runner.privacy.redaction import Redactor
from runner.records import atif
from runner.records.schema import Episode

_GRADE = ("score", "rewards", "stages", "grader", "graded_at")
_TEXTS = ("answer", "error_message")


def merge(known: Try, new: Try) -> None:
    """Updates `known`. Which of the two came first makes no difference to the score."""
    graded = new if _takes_grade(new, known) else known
    played = new if _takes_facts(new, known) else known
    is_regraded = graded is new and new.episode.graded_at != known.episode.graded_at
    update = {name: getattr(graded.episode, name) for name in _GRADE}
    if played.episode.outcome == "verifier_error" or None in (played.episode.score, graded.episode.score):
        update |= {"outcome": graded.episode.outcome, "error": graded.episode.error}
    if known.home and not known.is_lost:  # The maintainer may have scrubbed them.
        update |= {name: getattr(known.episode, name) for name in _TEXTS}
    regrades = {*(known.episode.regrade_ids or ()), *(new.episode.regrade_ids or ())}
    update |= {"regrade_ids": sorted(regrades) or None}
    episode = played.episode.model_copy(update=update)
    _merge_files(known, new, episode, is_regraded)
    known.episode, known.reward = episode, graded.reward
    known.task_digest = graded.task_digest or known.task_digest or new.task_digest
    known.reference_digest = graded.reference_digest or known.reference_digest
    known.arrivals += new.arrivals


def _takes_grade(new: Try, known: Try) -> bool:
    """The latest grade holds, unless the grader failed. A reward that the user chose stays chosen."""

    def standing(own: Try) -> tuple[bool, float, bool, bool]:
        is_withdrawn = own.episode.graded_at is not None and own.episode.error == "invalidated"
        is_sound = is_withdrawn or not own.is_lost
        return is_sound, own.graded, own.reward is not None, own.episode.score is not None

    return standing(new) >= standing(known)


def _takes_facts(new: Try, known: Try) -> bool:
    """A regrade knows little of the execution, and a copy without its traces less than one with them."""
    if new.episode.regrade_ids:
        return False
    if known.episode.regrade_ids and known.series.id != new.series.id:
        return True
    return (not new.is_lost, bool(new.files)) >= (not known.is_lost, bool(known.files))


def _merge_files(known: Try, new: Try, episode: Episode, is_regraded: bool) -> None:
    """What is stored wins, and what was deleted stays deleted, since either may have held a secret."""
    deleted = max(0, (known.episode.file_count or 0) - len(known.files))
    files = dict(known.files)
    verdicts = {part.verifier_output for part in (new.episode, *(new.episode.stages or ())) if is_regraded}
    for name, path in new.files.items():
        if name in verdicts or (name not in files and not deleted):
            files[name] = path
        elif name in files:
            files[name] = _kept(name, files[name], path)
    episode.trace = known.episode.trace or new.episode.trace
    episode.verifier_output = known.episode.verifier_output or new.episode.verifier_output
    traces = {s.name: s.trace for e in (new.episode, known.episode) for s in e.stages or () if s.trace}
    if episode.stages:
        episode.stages = [
            stage.model_copy(update={"trace": traces.get(stage.name)}) for stage in episode.stages
        ]
    for part in (episode, *(episode.stages or ())):
        part.trace = part.trace if part.trace in files else None
        part.verifier_output = part.verifier_output if part.verifier_output in files else None
    episode.file_count = len(files) + deleted or None
    known.files = files


def _kept(name: str, stored: Path, new: Path) -> Path:
    """The stored file, redacted by today's rules, with any steps that its trace has gained since."""
    data = read_bytes(stored, atif.MAX_TRACE_BYTES)
    if data == new.read_bytes():
        return stored
    kept = Redactor().file(name, _with_later_steps(stored, new) or data)
    if kept == data:
        return stored
    new.write_bytes(kept)
    return new


def _with_later_steps(stored: Path, new: Path) -> bytes | None:
    try:
        earlier, later = atif.read_trace(stored), atif.read_trace(new)
        last = earlier["steps"][-1]["step_id"]
        added = [step for step in later["steps"] if step["step_id"] > last]
    except (InputError, LookupError, TypeError):
        return None
    # A last step that the maintainer deleted leaves the trace's totals as they were.
    if not added or earlier.get("final_metrics") == later.get("final_metrics"):
        return None
    whole = earlier | {"steps": [*earlier["steps"], *added], "final_metrics": later.get("final_metrics")}
    return json.dumps(whole, ensure_ascii=False).encode() + b"\n"
