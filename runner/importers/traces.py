"""Copies an episode's ATIF files and verifier output into a run, redacted."""

import json
import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from runner.records import atif
from runner.records.files import MB, file_inside, read_bytes
from runner.records.ids import safe_name
from runner.records.privacy import Redactor
from runner.records.problems import InputError, Problem, warning

KEPT_OUTPUT_BYTES = 1 * MB


@dataclass
class TraceCopier:
    """Collects files by their path in the run's folder. Reads nothing outside the folder it is shown."""

    redactor: Redactor
    report: list[Problem]
    files: dict[str, bytes] = field(default_factory=dict)

    def trace(self, folder: Path, name: str, into: str) -> str | None:
        """Copies the trace `name` in `folder`, and all that it refers to. Returns its new path."""
        copied: dict[str, str] = {}
        if file_inside(folder, name) is None:
            return None
        pending = [name]
        copied[name] = f"{into}/trajectory.json"
        while pending:
            current = pending.pop()
            try:
                self.files[copied[current]] = self._convert(folder, current, into, copied, pending)
            except InputError as error:
                for problem in error.problems:
                    cause = f"{problem.cause}, so it was left out"
                    self.report.append(warning(problem.file, cause, problem.remedy, problem.place))
        return copied[name] if copied[name] in self.files else None

    def _convert(
        self, folder: Path, name: str, into: str, copied: dict[str, str], pending: list[str]
    ) -> bytes:
        if name.lower().endswith(atif.MEDIA_SUFFIXES):
            return read_bytes(folder / name, atif.MAX_MEDIA_BYTES)
        trace = atif.read_trace(folder / name)
        for holder, key in atif.references(trace):
            if holder[key].startswith(("http://", "https://", "data:")):
                continue
            target = _locate(folder, name, holder[key])
            if target is None:
                cause = (
                    f"refers to {posixpath.basename(holder[key])!r}, which is not a trace or image beside it"
                )
                self.report.append(warning(folder / name, cause, "The trace is kept without that file."))
                holder[key] = posixpath.basename(holder[key].replace("\\", "/"))
                continue
            if target not in copied:
                stem, suffix = posixpath.splitext(posixpath.relpath(target, posixpath.dirname(name) or "."))
                new = f"{into}/{safe_name(stem)}{suffix.lower()}"
                taken = new in copied.values()
                copied[target] = f"{into}/{len(copied)}-{posixpath.basename(new)}" if taken else new
                pending.append(target)
            holder[key] = posixpath.basename(copied[target])
        return json.dumps(self.redactor.json(trace), ensure_ascii=False).encode() + b"\n"

    def output(self, folder: Path, name: str, into: str) -> str | None:
        """Copies the end of a verifier's output, where its verdict is."""
        path = file_inside(folder, name)
        if path is None or not (size := path.stat().st_size):
            return None
        try:
            with path.open("rb") as file:
                file.seek(max(0, size - KEPT_OUTPUT_BYTES))
                text = file.read().decode(errors="replace")
        except OSError as error:
            cause = f"cannot be read ({error.strerror}), so it was left out"
            self.report.append(warning(folder / name, cause, "Check its rights."))
            return None
        if size > KEPT_OUTPUT_BYTES:
            text = f"[Only the last {KEPT_OUTPUT_BYTES // MB} MB is kept.]\n" + text.partition("\n")[2]
        self.files[f"{into}/verifier.txt"] = self.redactor.text(text).encode()
        return f"{into}/verifier.txt"


def _locate(folder: Path, referrer: str, reference: str) -> str | None:
    """Some agents write the path that a file had in the sandbox; then it is looked for by name."""
    if not reference.lower().endswith((".json", *atif.MEDIA_SUFFIXES)):
        return None
    candidates = (atif.resolve(referrer, path) for path in (reference, posixpath.basename(reference)))
    found = next(filter(None, (file_inside(folder, path) for path in candidates)), None)
    return found.relative_to(folder.resolve()).as_posix() if found else None
