"""Finds the files that belong to episodes, and copies them without the names of private tasks."""

import json
import posixpath
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path

from generator.private.mentions import Mentions
from runner.base.files import file_inside, read_bytes
from runner.base.problems import InputError
from runner.records import atif
from runner.records.schema import Episode
from runner.records.store import RUN_FILE

_OF_THE_FORMAT = frozenset({"schema_version", "source", "type", "status"})


def public_files(folder: Path, shown: list[Episode], hidden: list[Episode]) -> dict[str, str]:
    """Pairs each name that may be published with the file that it means, both from the run's folder."""
    secret = {*_files_of(folder, hidden).values(), (folder / RUN_FILE).resolve()}
    files, top = _files_of(folder, shown, secret), folder.resolve()
    return {name: path.relative_to(top).as_posix() for name, path in files.items()}


def _files_of(folder: Path, episodes: Iterable[Episode], barred: Container[Path] = ()) -> dict[str, Path]:
    """Returns the files that the episodes name, and all that their traces lead to, by their names."""
    found: dict[str, Path] = {}
    seen: set[Path] = set()
    pending = [name for episode in episodes for name in episode.files()]
    for name in pending:
        if (path := file_inside(folder, name)) and path not in barred:
            found[name] = path
            pending += () if path in seen else _references(name, path)
            seen.add(path)
    return found


def _references(name: str, path: Path) -> list[str]:
    """A file that is not where a trace says is looked for by its name, as the trace viewer does."""
    if not name.lower().endswith(atif.MEDIA_SUFFIXES):
        with suppress(InputError):
            written = [holder[key] for holder, key in atif.references(atif.read_trace(path))]
            bases = (posixpath.basename(own.replace("\\", "/")) for own in written)
            return [atif.resolve(name, own) for own in (*written, *bases)]
    return []


def without_mentions(path: Path, mentions: Mentions) -> bytes:
    """A picture or a recording stays as it is."""
    data = read_bytes(path, atif.MAX_TRACE_BYTES)
    if path.suffix.lower() in atif.MEDIA_SUFFIXES:
        return data
    is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not (is_wide or mentions.are_in(data)):
        return data
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.dumps(mentions.json(json.loads(text), _OF_THE_FORMAT)).encode() + b"\n"
    return data if (clean := mentions.text(text)) == text else clean.encode()
