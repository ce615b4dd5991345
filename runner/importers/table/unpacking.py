"""Keeps a small workbook from filling the memory: it is measured before it is read, and watched meanwhile."""

import io
import re
import signal
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

import psutil

from runner.base.cells import check_size
from runner.base.files import MB, too_large
from runner.base.problems import InputError, refuse

MAX_UNPACKED_BYTES = 200 * MB
"""A text that several cells share counts for each of them."""
MAX_MEMORY_BYTES = 750 * MB
SAVE_AGAIN = 'Save it again without a password, or as "CSV UTF-8".'
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>/]{0,200}>')
_SHARED_CELL = re.compile(rb't="s"[^<>]{0,200}><(?:\w+:)?v>(\d{1,9})<')
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[ />]")

T = TypeVar("T")


def within_memory(path: Path, read: Callable[[], T]) -> T:
    """Calls `read` in a process that can be stopped.

    The library fills in every cell up to a sheet's farthest one before it tells the sheet's size.
    """
    receiver, sender = Pipe(duplex=False)
    most = psutil.Process().memory_info().rss + MAX_MEMORY_BYTES
    (reader := Process(target=_answer, args=(read, receiver, sender))).start()
    sender.close()
    try:
        while not receiver.poll(0.01):
            if psutil.Process(reader.pid).memory_info().rss > most:
                cause = f"takes more than {MAX_MEMORY_BYTES // MB} MB of memory to read"
                raise too_large(path, cause, "Delete any cell that lies far from the table, or split it.")
        answer: T | InputError = receiver.recv()
    except EOFError:
        raise refuse(path, "cannot be read as a workbook", SAVE_AGAIN) from None
    finally:
        reader.kill()
        reader.join()
        receiver.close()
    if isinstance(answer, InputError):
        raise answer
    return answer


def _answer(read: Callable[[], object], receiver: Connection, sender: Connection) -> None:
    """Leaves Ctrl-C to the command. With `receiver` closed, it cannot wait for a command that is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    receiver.close()
    try:
        sender.send(read())
    except InputError as error:
        sender.send(error)


def check_workbook(path: Path, data: bytes) -> None:
    if not data.startswith(b"PK"):
        return
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            size = sum(member.file_size for member in book.infolist())
            if size > MAX_UNPACKED_BYTES or size + _measure(path, book) > MAX_UNPACKED_BYTES:
                cause = f"unpacks to more than {MAX_UNPACKED_BYTES // MB} MB"
                raise too_large(path, cause, "Leave long columns out, or split it.")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise refuse(path, f"cannot be read as a workbook ({error})", SAVE_AGAIN) from None


def _measure(path: Path, book: zipfile.ZipFile) -> int:
    """Returns the bytes that shared texts add. A sheet is as large as its farthest cells make it."""
    uses: Counter[int] = Counter()
    for name in (name for name in book.namelist() if "worksheets/" in name.lower()):
        rows = columns = 0
        for piece in _pieces(book, name):
            if cells := _FILLED_CELL.findall(piece):
                letters, numbers = map(set, zip(*cells, strict=True))
                rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
                check_size(path, rows, columns)
            uses.update(map(int, _SHARED_CELL.findall(piece)))
    added = 0
    for name in (name for name in book.namelist() if name.lower().endswith("sharedstrings.xml")):
        number = -1
        for piece in _pieces(book, name):
            rest, *texts = _SHARED_TEXT.split(piece)
            added += uses[number] * len(rest)
            for text in texts:
                added += uses[number := number + 1] * max(len(text) - len("<t></t></si>"), 0)
    return added


def _pieces(book: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Each piece ends with a cell or a shared text, where it can."""
    with book.open(name) as member:
        rest = b""
        while more := member.read(MB):
            piece = rest + more
            end = max(piece.rfind(b"c><"), piece.rfind(b"si><") + 1)
            end = end + 2 if end > len(rest) else len(piece)
            yield piece[:end]
            rest = piece[end:]
        yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(reversed(letters)))
