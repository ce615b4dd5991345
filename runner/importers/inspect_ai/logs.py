"""Finds logs and reads them, a sample at a time and without trusting their sizes."""

import copy
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jiter
import zstandard

from runner.base.files import MAX_JSON_BYTES, MB, check_bytes, read_bytes
from runner.base.problems import Problem, refuse
from runner.importers.archives import DAMAGE, MAX_RATIO
from runner.importers.base import Folder
from runner.importers.common import reporting
from runner.importers.inspect_ai.shapes import Header, Sample

ALWAYS_ALLOWED_BYTES = 20 * MB
_ZSTANDARD = 93
_HEADERS = ("header.json", "_journal/start.json")
_JSON_LOG = re.compile(r'\s*\{[^{]*"eval"\s*:\s*\{')
_COPY_AGAIN = "Copy the log again, or rewrite it with `inspect log convert`."


def find(folder: Folder) -> Iterator[Path]:
    for name in folder.ending_in(".eval", ".json"):
        if name.lower().endswith(".eval") or _JSON_LOG.match(folder.head(name)):
            yield folder.take(name)


@contextmanager
def open_log(path: Path, report: list[Problem]) -> Iterator[tuple[Header, Iterator[Sample]]]:
    """Returns the header and the samples. A sample that cannot be read goes into `report`."""
    if path.suffix.lower() == ".json":
        log = _parse(read_bytes(path, MAX_JSON_BYTES), path)
        yield Header.parse(log, path), _listed_samples(log.get("samples"), path, report)
        return
    try:
        zipped = zipfile.ZipFile(path)
    except DAMAGE:
        raise refuse(path, "is cut short, or is not an Inspect log", _COPY_AGAIN) from None
    with zipped:
        members = {info.filename: info for info in zipped.infolist()}  # A later member replaces an earlier.
        name = next((name for name in _HEADERS if name in members), None)
        if name is None:
            raise refuse(path, "has no header, so it is not an Inspect log", _COPY_AGAIN)
        samples = [members[name] for name in sorted(members) if re.match(r"samples/.*\.json$", name, re.S)]
        limit = max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * path.stat().st_size)
        if sum(info.file_size for info in (members[name], *samples)) > limit:
            cause = f"expands to more than {limit // MB:,} MB, the limit for a log of its size"
            raise refuse(path, cause, "If you trust it, convert it with `inspect log convert --to json`.")
        header = Header.parse(_member(zipped, members[name], f"{path}: {name}"), f"{path}: {name}")
        yield header, _zipped(zipped, samples, path, report)


def _listed_samples(samples: Any, path: Path, report: list[Problem]) -> Iterator[Sample]:
    for position, data in enumerate(samples if isinstance(samples, list) else ()):
        with reporting(report):
            yield Sample.parse(data, f"{path}: samples[{position}]")


def _zipped(
    zipped: zipfile.ZipFile, members: list[zipfile.ZipInfo], path: Path, report: list[Problem]
) -> Iterator[Sample]:
    for info in members:
        file = f"{path}: {info.filename}"
        with reporting(report):
            yield Sample.parse(_member(zipped, info, file), file)


def _member(zipped: zipfile.ZipFile, info: zipfile.ZipInfo, file: str) -> Any:
    """Never expands more than the member declares."""
    check_bytes(file, info.file_size, MAX_JSON_BYTES)
    try:
        if info.compress_type == _ZSTANDARD:
            data = _zstandard(zipped, info)
        elif info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with zipped.open(info) as member:
                data = member.read(info.file_size)
        else:
            raise ValueError(f"Inspect does not use compression method {info.compress_type}")
    except DAMAGE as error:
        raise refuse(file, f"cannot be unpacked ({error})", _COPY_AGAIN) from None
    return _parse(data, file)


def _zstandard(zipped: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    """zipfile reads this method only from Python 3.14, and it and its backport stop after one frame."""
    packed = copy.copy(info)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, info.compress_size
    del packed.CRC  # It is that of the unpacked bytes.
    with zipped.open(packed) as member:
        frames = zstandard.ZstdDecompressor().stream_reader(member, read_across_frames=True)
        data = bytearray()
        while len(data) <= info.file_size and (more := frames.read(min(MB, info.file_size + 1 - len(data)))):
            data += more
    if len(data) != info.file_size or zlib.crc32(data) != info.CRC:
        raise ValueError("its size or checksum is wrong")
    return bytes(data)


def _parse(data: bytes, file: Path | str) -> Any:
    try:
        try:
            return jiter.from_json(data, allow_inf_nan=False, cache_mode="keys")
        except ValueError:
            # The log may hold NaN or half an emoji, or have another encoding. jiter still limits its depth.
            text = json.dumps(json.loads(data, parse_constant=lambda _: None), ensure_ascii=False)
            return jiter.from_json(text.encode(errors="replace"), allow_inf_nan=False)
    except RecursionError:
        raise refuse(file, "is nested more than 200 levels deep", _COPY_AGAIN) from None
    except ValueError as error:
        raise refuse(file, f"is not valid JSON ({error})", _COPY_AGAIN) from None
