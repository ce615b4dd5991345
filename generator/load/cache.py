"""Keeps what a build read from each run and its traces in `.proofboard/cache/`. It is safe to delete.

An item is signed with its inputs, Proofboard's code, the site's patterns and a secret of this user's. One
that is stale, damaged or came with a pull request is therefore never loaded.
"""

import hashlib
import hmac
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, TypeVar

import generator
import runner
from runner.base.files import MAX_JSON_BYTES, read_bytes
from runner.base.folders import user_cache, work_folder
from runner.base.problems import InputError
from runner.privacy.site_patterns import active_patterns
from runner.records.store import MAX_RUN_BYTES, RUN_FILE

T = TypeVar("T")

_KEY_BYTES = hashlib.sha256().digest_size
SETTLING_NANOSECONDS = 2 * 10**9
"""Some file systems date files this coarsely, so a younger file may change again and keep its date."""


class Cache:
    """A site may come from a stranger, so the cache follows no link and waits for no pipe."""

    def __init__(self, root: Path, *, writable: bool) -> None:
        self._folder, self._writable = work_folder(root) / "cache", writable
        secret = _secret() if (writable or self._folder.exists()) and not self._folder.is_symlink() else None
        self._key = secret and hmac.digest(secret, ascii((_software(), active_patterns())).encode(), "sha256")

    def get(self, kind: str, name: str, inputs: bytes | None, compute: Callable[[], T]) -> T:
        """`inputs` stands for all that `compute` reads, or is None if that cannot be told.

        A `kind` has one item for each `name`, so an old result is overwritten and not piled up.
        """
        if self._key is None or inputs is None:
            return compute()
        path, key = self._item(self._key, kind, name, inputs)
        with suppress(InputError, OSError):
            stored = memoryview(b"" if path.is_symlink() else read_bytes(path, 2 * MAX_RUN_BYTES))
            signature, payload = stored[:_KEY_BYTES], stored[_KEY_BYTES:]
            if hmac.compare_digest(signature, hmac.digest(key, payload, "sha256")):
                known: T = pickle.loads(payload)
                return known
        self.put(kind, name, inputs, value := compute())
        return value

    def put(self, kind: str, name: str, inputs: bytes | None, value: object) -> None:
        if self._key and inputs is not None and self._writable:
            (path, key), payload = self._item(self._key, kind, name, inputs), pickle.dumps(value)
            with suppress(OSError):  # If the write is cut short, the signature fails.
                self._folder.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                with path.open("xb") as file:
                    file.writelines((hmac.digest(key, payload, "sha256"), payload))

    def _item(self, secret: bytes, kind: str, name: str, inputs: bytes) -> tuple[Path, bytes]:
        """Returns its file, and the key that signs it."""
        key = hmac.digest(secret, os.fsencode(f"{kind} {name} ") + inputs, "sha256")
        return self._folder / f"{kind}@{name.replace('/', '@')}", key

    def digest_of(self, name: str, folder: Path) -> bytes | None:
        """Returns `folder_digest`, without reading the files again if none has been touched."""
        if os.listdir(folder) == [RUN_FILE]:  # One file is as quick to read as an item of the cache.
            return folder_digest(folder)
        return self.get("digest", name, _settled_stamps(folder), partial(folder_digest, folder))

    def keep_only(self, names: Iterable[str]) -> None:
        """Removes the items of all other names."""
        wanted = {name.replace("/", "@") for name in names}
        with suppress(OSError):
            for path in self._folder.iterdir() if self._key else ():
                if path.name.partition("@")[2] not in wanted:
                    path.unlink()


class Stamp(NamedTuple):
    """Any write changes a file's `changed` time, which no program can set back."""

    path: str
    inode: int
    size: int
    modified: int
    changed: int


def stamps_in(folder: Path) -> Iterator[Stamp]:
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            info = os.lstat(path := os.path.join(parent, name))
            yield Stamp(path, info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)


def _settled_stamps(folder: Path) -> bytes | None:
    settled, stamps = time.time_ns() - SETTLING_NANOSECONDS, list(stamps_in(folder))
    return None if any(max(own.modified, own.changed) > settled for own in stamps) else ascii(stamps).encode()


def folder_digest(folder: Path) -> bytes | None:
    """Digests all names and contents in `folder`. Returns None if it holds a link, a pipe or a huge file."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_symlink():
            return None
        if not path.is_dir():
            try:
                data = read_bytes(path, MAX_JSON_BYTES)
            except InputError:
                return None
            digest.update(os.fsencode(f"{path}\0{len(data)}\0") + data)
    return digest.digest()


def source_digest(package: ModuleType) -> bytes:
    """Digests every module of a package, wherever Python found it. No folder is named, so any may move."""
    sources = sorted(path for folder in package.__path__ for path in Path(folder).rglob("*.py"))
    if not sources:
        raise RuntimeError(f"The cache cannot find the source of {package.__name__}.")
    return hashlib.sha256(b"\0".join(os.fsencode(path) + path.read_bytes() for path in sources)).digest()


@cache
def _software() -> tuple[object, ...]:
    """Identifies the code that this process runs: ours, Python, and every installed package."""
    packages = sorted(path.name for folder in sys.path for path in Path(folder).glob("*.*-info"))
    return source_digest(generator), source_digest(runner), sys.version, packages


def _secret() -> bytes:
    """A user who cannot keep a secret gets a new one each time, so the cache serves only one build."""
    if (folder := user_cache()) is None:
        return os.urandom(_KEY_BYTES)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / "secret", "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(os.urandom(_KEY_BYTES))
    with suppress(OSError):
        if len(secret := (folder / "secret").read_bytes()) == _KEY_BYTES:
            return secret
    return os.urandom(_KEY_BYTES)
