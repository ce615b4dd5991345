"""Reads text and JSON within limits, and writes files without ever leaving half of one."""

import io
import json
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jiter

from runner.base.problems import InputError, Problem, refuse

MB = 1_000_000
MAX_JSON_BYTES = 100 * MB
MAX_JSON_VALUES = 5_000_000
"""A fifth of them may be lists and objects, which take the most memory."""
MAX_CONTENT_BYTES = 5 * MB
MOST_BAD_LINES = 1_000
_SHORTEN = "Shorten it or leave it out."


def too_large(path: Path | str, cause: str, remedy: str = _SHORTEN, place: str = "") -> InputError:
    return refuse(path, cause, remedy, place, code="too-large")


def check_bytes(path: Path | str, size: int, limit: int) -> None:
    if size > limit:
        raise too_large(path, f"is {size / MB:,.1f} MB, over the limit of {limit // MB} MB")


def read_bytes(path: Path | str, limit: int) -> bytes:
    """Looks at the file before it opens it, since opening a named pipe would wait for ever."""
    try:
        info = os.stat(path)
        if not stat.S_ISREG(info.st_mode):
            raise refuse(path, "is not an ordinary file", "Replace it with one.", code="unreadable")
        check_bytes(path, info.st_size, limit)
        with open(path, "rb") as file:
            return file.read(info.st_size)
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise refuse(path, cause, "Check the path and its rights.", code="unreadable") from None


def decode(data: bytes, path: Path | str) -> str:
    """Reads UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise refuse(path, "is not UTF-8 text", "Save it as UTF-8.", f"line {line}", code="syntax") from None


def read_text(path: Path, limit: int = MAX_CONTENT_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def check_values(data: bytes, path: Path | str, most: int = MAX_JSON_VALUES) -> None:
    """Counts JSON's values before any is built, since a tiny one takes thirty times its bytes in memory."""
    commas = containers = quotes = 0
    escape = b""
    for start in range(0, len(data) if len(data) > most // 5 else 0, MB):
        piece = (escape + data[start : start + MB]).replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" if piece.endswith(b"\\") else b""
        parts = piece.split(b'"')
        outside = b"".join(parts[quotes % 2 :: 2])
        quotes += len(parts) - 1
        commas += outside.count(b",")
        containers += outside.count(b"[") + outside.count(b"{")
        if commas > most or quotes > 4 * most or containers > most // 5:
            raise too_large(path, f"holds more than {most:,} values, or {most // 5:,} lists and objects")


def read_json_bytes(path: Path | str, limit: int, values: int = MAX_JSON_VALUES) -> bytes:
    """Returns the file as UTF-8, once it is known to be within the limits."""
    data = read_bytes(path, limit)
    if json.detect_encoding(data) != "utf-8":
        data = decode(data, path).encode(errors="replace")
    if not data or data.isspace():
        raise refuse(path, "is empty", "Restore it or delete it.", code="syntax")
    check_values(data, path, values)
    return data


def read_json(
    path: Path | str, limit: int = MAX_JSON_BYTES, values: int = MAX_JSON_VALUES, *, allow_nan: bool = False
) -> Any:
    """Refuses repeated keys, NaN unless it is allowed, and more than the 200 levels that jiter reads."""
    data = read_json_bytes(path, limit, values)
    try:
        return jiter.from_json(data, allow_inf_nan=allow_nan, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        decode(data, path)
        cause, place = re.findall(r"^(.*?)(?: at (line \d+ column \d+))?$", str(error), re.DOTALL)[0]
        if "recursion" in cause:
            raise too_large(path, "is nested more than 200 levels deep", "Flatten it.", place) from None
        remedy = "Correct it; JSON has no comments, trailing commas or NaN."
        raise refuse(path, f"is not valid JSON ({cause})", remedy, place, code="syntax") from None


def filled_lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    return ((number, line) for number, line in enumerate(io.BytesIO(data), 1) if not line.isspace())


def read_json_lines(
    path: Path, report: list[Problem], *, allow_nan: bool = False
) -> Iterator[tuple[int, Any]]:
    """Returns each line's number and value. A line that is not JSON is reported, and the others go on."""
    bad_lines = 0
    try:
        for number, line in filled_lines(read_text(path, MAX_JSON_BYTES).encode()):
            check_values(line, f"{path}: line {number}")
            try:
                yield number, jiter.from_json(line, allow_inf_nan=allow_nan, catch_duplicate_keys=True)
            except ValueError as error:
                if (bad_lines := bad_lines + 1) > MOST_BAD_LINES:
                    cause = f"has more than {MOST_BAD_LINES:,} lines that are not JSON"
                    raise refuse(path, cause, "Write one whole value on each line.", code="syntax") from None
                cause = f"is not valid JSON ({str(error).partition(' at line')[0]})"
                remedy = "Correct the line, or remove it."
                report.append(Problem(str(path), cause, remedy, f"line {number}", code="syntax"))
    except InputError as error:
        report += error.problems


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old file or the new one, even if this process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def file_inside(folder: Path, relative: str) -> Path | None:
    """Returns the file at `relative`, unless it is missing or a link or `..` leads out of `folder`."""
    try:
        path = os.path.realpath(os.path.join(folder, relative), strict=True)
        # Following links is slow, and most folders are named by their real path.
        is_inside = path.startswith(f"{folder}{os.sep}") or Path(path).is_relative_to(folder.resolve())
        return Path(path) if is_inside and os.path.isfile(path) else None
    except (OSError, ValueError, RuntimeError):
        return None
