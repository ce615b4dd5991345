"""Unpacks an archive of results without trusting it."""

import io
import lzma
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import zstandard

from runner.base.files import MB
from runner.base.problems import InputError, Problem, count, refuse, warning

SUFFIXES = (".tar.xz", ".tar.gz", ".tar.zst", ".zip", ".tar", ".tgz", ".txz", ".tar.bz2")
MAX_RATIO = 500
ALWAYS_ALLOWED_BYTES = 100 * MB
MAX_BYTES = 100_000 * MB
MAX_DEPTH = 64
MAX_NEAR_EMPTY = 2_000
MAX_ZIP_MEMBERS = 150_000
_PIECE = 65_536
_NEAR_EMPTY_BYTES = 16
_NEAR_EMPTY_PER_FILE = 10
_BLOCK = 4096  # Even an empty file costs this much on disk, so a flood of them is bounded too.
_ZSTANDARD_MAGIC = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")
DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zstandard.ZstdError,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    RuntimeError,
    OSError,
    ValueError,
    OverflowError,
    struct.error,
)
"""A damaged archive raises one of these."""


@dataclass(frozen=True)
class _Member:
    name: str
    size: int
    is_folder: bool
    open: Callable[[], IO[bytes] | None] | None
    """This is None for anything but an ordinary file."""


class _BoundedReader(io.BufferedReader):
    """zipfile reads its whole list of members at once, and then takes seconds to parse a long one."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or size <= MB:
            return super().read(size)
        if size > 50 * MB or (data := super().read(size)).count(b"PK\1\2") > MAX_ZIP_MEMBERS:
            raise _too_much(self.name, f"holds more than {MAX_ZIP_MEMBERS:,} members")
        return data


class _BoundedHeader(tarfile.TarInfo):
    """tarfile holds a long name or an extended header in memory, whatever its size."""

    def _proc_member(self, tar: tarfile.TarFile) -> Any:
        if self.type in b"LKxgX" and self.size > MB:
            raise ValueError("it has a header of over 1 MB")
        return super()._proc_member(tar)  # type: ignore[misc]


def _too_much(archive: Path | str, cause: str) -> InputError:
    return refuse(archive, cause, "If you trust it, unpack it yourself and import the folder.")


def _check_growth(expanded: int, packed: int, archive: Path) -> None:
    if expanded > (limit := min(MAX_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * packed))):
        cause = f"expands to more than {limit // MB:,} MB, the limit for an archive of its size"
        raise _too_much(archive, cause)


def is_archive(path: Path) -> bool:
    return path.is_file() and path.name.lower().endswith(SUFFIXES)


def unpack(archive: Path, into: Path, report: list[Problem], advance: Callable[[int], None]) -> None:
    """Writes the archive's ordinary files below `into`, and calls `advance` with the bytes read for each."""
    packed = archive.stat().st_size
    expanded = position = links = near_empty = 0
    try:
        with _BoundedReader(io.FileIO(archive)) as raw, ExitStack() as stack:
            for member in _members(raw, stack):
                expanded += _BLOCK
                _check_growth(expanded + member.size, packed, archive)
                near_empty += (
                    1 if member.size < _NEAR_EMPTY_BYTES or member.open is None else -_NEAR_EMPTY_PER_FILE
                )
                if near_empty > MAX_NEAR_EMPTY:
                    cause = f"holds more than {MAX_NEAR_EMPTY:,} members with next to nothing in them"
                    raise _too_much(archive, cause)
                target = into.joinpath(*_parts(member.name, archive))
                if member.open is None or (source := member.open()) is None:
                    links += not member.is_folder
                    continue
                target.parent.mkdir(parents=True, exist_ok=True)
                with source, target.open("wb") as file:
                    while data := source.read(_PIECE):
                        expanded += file.write(data)
                        # The limit follows what was read so far, so a large bomb stops early too.
                        _check_growth(expanded, raw.tell(), archive)
                advance(raw.tell() - position)
                position = raw.tell()
    except DAMAGE as error:
        cause = f"cannot be unpacked ({' '.join(str(error).split())})"
        raise refuse(archive, cause, "Copy or download it again, and check for free disk space.") from None
    if links:
        cause = f"left out {count(links, 'link or device', 'links or devices')}"
        report.append(warning(archive, cause, "To keep what links point to, pack with `tar -h`."))


def _parts(name: str, archive: Path) -> list[str]:
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if name.startswith(("/", "\\")) or ".." in parts or any(part[1:2] == ":" for part in parts):
        raise refuse(archive, f"holds {name!r}, which leads outside it", "Pack it with relative paths.")
    if len(parts) > MAX_DEPTH:
        raise refuse(archive, f"holds folders more than {MAX_DEPTH} deep", "Pack only the results.")
    return parts


def _members(raw: IO[bytes], stack: ExitStack) -> Iterator[_Member]:
    magic = raw.read(4)
    raw.seek(0)
    if magic.startswith(b"PK"):
        zipped = stack.enter_context(zipfile.ZipFile(raw))
        for info in zipped.infolist():
            ordinary = not info.is_dir() and not stat.S_ISLNK(info.external_attr >> 16)
            opener = partial(zipped.open, info) if ordinary else None
            yield _Member(info.filename, info.file_size, info.is_dir(), opener)
        return
    if magic in _ZSTANDARD_MAGIC:
        reader = zstandard.ZstdDecompressor(max_window_size=2**31).stream_reader(raw, read_across_frames=True)
        tar = stack.enter_context(tarfile.open(fileobj=reader, mode="r|", tarinfo=_BoundedHeader))  # noqa: SIM115
    else:
        tar = stack.enter_context(tarfile.open(fileobj=raw, mode="r:*", tarinfo=_BoundedHeader))  # noqa: SIM115
    for item in tar:
        extract = partial(tar.extractfile, item) if item.isfile() else None
        yield _Member(item.name, item.size, item.isdir(), extract)
    _check_end(tar)


def _check_end(tar: tarfile.TarFile) -> None:
    """tarfile takes a cut or garbled header for the end, and stops short of the compression's checksum."""
    assert tar.fileobj
    if tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE or tar.fileobj.read(10 * MB).strip(b"\0"):
        raise tarfile.ReadError("it is cut short or garbled")
