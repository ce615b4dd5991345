"""Stores the chunks of traces and of the search index, for `static/js/trace/chunk_store.js` to load.

A chunk is named after the digest of its bytes, so it is written and uploaded only once, and no page can get
other bytes than it was built for. On the site it is a script, since pages opened from disk cannot fetch. A
site with a `traces_url` gets plain files in a folder beside public/, which the maintainer uploads.
"""

import hashlib
import os
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from generator.site import Site
from runner.base.files import read_text, write_atomically
from runner.base.problems import refuse

ON_SITE, UPLOAD_FOLDER = "static/traces", "public-traces"
_UPLOADED = f"{'[0-9a-f]' * 2}/{'[0-9a-f]' * 64}.bin"
_WORKFLOW = ".github/workflows/deploy.yml"
_CHUNKS_A_GROUP = 4

_Stamp = tuple[int, int, int]


class Piece(NamedTuple):
    """This is one run's part of a stream. `read` is called only if its chunks must be written."""

    folder: str
    digest: bytes
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Upload:
    """This tells the maintainer what there is to upload."""

    folder: Path
    url: str
    files: int
    new_files: int
    size: int


class ChunkStore:
    def __init__(self, root: Path, draft: Path, site: Site) -> None:
        self.url, self._cache, self._uploads = (
            site.content.config.traces_url,
            site.cache,
            root / UPLOAD_FOLDER,
        )
        self._folder = self._uploads if self.url else draft / ON_SITE
        self._previous = self._uploads if self.url else root / "public" / ON_SITE
        self._stamps: dict[str, _Stamp] = {}
        self._written = 0
        self.streams: dict[str, Any] = {}
        """This has each stream's chunks by its name, since a newer board reads from an older one's."""
        self.starts: dict[str, tuple[str, int]] = {}
        """For each run's folder, this has the stream that holds its files, and where they start."""
        if self.url:
            for path in (self._uploads, *self._uploads.glob("??")):
                if path.is_symlink() or path.is_file():
                    raise refuse(path, "is not a plain folder", "Move it away, and build again.")
            _check_workflow(root / _WORKFLOW)

    def add(self, data: bytes) -> str:
        """Returns the chunk's name."""
        name = hashlib.sha256(data).hexdigest()
        if name not in self._stamps:
            if not self.url:
                data = b'(self.proofboard??={})["%s"]="%s";\n' % (name.encode(), b64encode(data))
            path = self._folder / self._file(name)
            if not _holds(path, data):  # Tools that upload tell by its date that a file has not changed.
                write_atomically(path, data)
                self._written += 1
            self._stamps[name] = _stamp(path)
        return name

    def add_all(
        self, kind: str, run: str, inputs: bytes | None, make: Callable[[], Iterable[bytes]]
    ) -> list[str]:
        """Adds the chunks that `make` gives, unless the last build's are still there. See `Cache.get`."""

        def write() -> list[tuple[str, _Stamp]]:
            return [(name, self._stamps[name]) for name in map(self.add, make())]

        chunks = self._cache.get(kind, run, inputs, write)
        if not all(self._keep(*chunk) for chunk in chunks):
            self._cache.put(kind, run, inputs, chunks := write())
        return [name for name, _ in chunks]

    def add_stream(self, stream: str, pieces: Iterable[Piece], size: int) -> list[int]:
        """Puts the pieces one after another in chunks of `size` bytes, and returns where each starts.

        Each group of pieces starts a new chunk, so a new run changes the chunks of its own group alone.
        """
        names: list[str] = []
        starts = []
        for group in _groups(pieces, _CHUNKS_A_GROUP * size):
            start = len(names) * size
            for piece in group:
                starts.append(start)
                start += piece.size
            inputs = b"".join(piece.digest for piece in group)
            names += self.add_all(stream, group[-1].folder, inputs, partial(_cut, group, size))
        self.streams[stream] = {"size": size, "names": names}
        return starts

    def add_files(self, stream: str, data: bytes, size: int) -> None:
        """Adds a small stream that every build writes anew."""
        names = [self.add(data[start : start + size]) for start in range(0, len(data), size)]
        self.streams[stream] = {"size": size, "names": names}

    def close(self) -> Upload | None:
        """Removes the chunks of earlier builds from the folder to upload, and nothing else in it."""
        for path in () if self._uploads.is_symlink() else list(self._uploads.glob(_UPLOADED)):
            if not (path.parent.is_symlink() or (self.url and path.stem in self._stamps)):
                path.unlink()
        if not (self.url and self._stamps):
            return None
        size = sum(stamp[0] for stamp in self._stamps.values())
        return Upload(self._uploads, self.url, len(self._stamps), self._written, size)

    def _file(self, name: str) -> str:
        return f"{name[:2]}/{name}.{'bin' if self.url else 'js'}"

    def _keep(self, name: str, stamp: _Stamp) -> bool:
        """Takes a chunk over from the last build, if it is still the file that was written then."""
        old, new = self._previous / self._file(name), self._folder / self._file(name)
        with suppress(OSError):
            if name not in self._stamps and _stamp(old) == stamp:
                if old != new:
                    new.parent.mkdir(parents=True, exist_ok=True)
                    os.link(old, new)
                self._stamps[name] = stamp
        return name in self._stamps


def _check_workflow(path: Path) -> None:
    """One that an earlier release wrote would publish pages whose traces are nowhere."""
    if path.is_file() and "upload-pages-artifact" in (text := read_text(path)) and UPLOAD_FOLDER not in text:
        cause = f"publishes the site, but does not upload {UPLOAD_FOLDER}/ to its `traces_url`"
        raise refuse(_WORKFLOW, cause, "Delete it, and run `proofboard init` to get one that does.")


def _stamp(path: Path) -> _Stamp:
    info = path.lstat()
    return info.st_size, info.st_mtime_ns, info.st_ino


def _holds(path: Path, data: bytes) -> bool:
    is_plain = path.is_file() and not path.is_symlink()
    return is_plain and path.stat().st_size == len(data) and path.read_bytes() == data


def _groups(pieces: Iterable[Piece], usual_size: int) -> Iterator[list[Piece]]:
    """Whether a piece ends a group depends on that piece alone. The larger it is, the likelier."""
    group = []
    for piece in pieces:
        group.append(piece)
        if int.from_bytes(hashlib.sha256(piece.folder.encode()).digest()) % usual_size < piece.size:
            yield group
            group = []
    if group:
        yield group


def _cut(group: list[Piece], size: int) -> Iterator[bytes]:
    data = b"".join(piece.read() for piece in group)
    return (data[start : start + size] for start in range(0, len(data), size))
