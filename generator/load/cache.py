"""What a build worked out, kept in `.proofboard/cache/` for the next. It is always safe to delete.

An entry is signed with its inputs, Proofboard's code, the site's patterns and a secret of this user's. One
that is stale, damaged or came with a pull request is therefore never loaded.
"""

import hashlib
import hmac
import os
import pickle
import stat
import sys
import sysconfig
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import TypeVar

import generator
from runner.base.files import MAX_JSON_BYTES
from runner.base.folders import user_cache, work_folder
from runner.privacy.site_patterns import active_patterns

T = TypeVar("T")

_SIGNATURE_BYTES = 32


class Cache:
    def __init__(self, root: Path, *, writable: bool) -> None:
        self._folder, self._writable = work_folder(root) / "cache", writable
        secret = _secret() if (writable or self._folder.exists()) and not self._folder.is_symlink() else None
        self._key = secret and hmac.digest(secret, _code() + ascii(active_patterns()).encode(), "sha256")
        if self._key and writable:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)

    def get(self, kind: str, name: str, inputs: bytes | None, compute: Callable[[], T]) -> T:
        """`inputs` stands for all that `compute` reads, or is None if that cannot be told.

        A `kind` has one entry for each `name`, so an old result is overwritten and not piled up.
        """
        if self._key is None or inputs is None:
            return compute()
        path = f"{self._folder}/{kind}@{name.replace('/', '@')}"
        about = hashlib.sha256(os.fsencode(f"{kind} {name} ") + inputs)
        signer = hmac.new(self._key, about.digest(), "sha256")

        def signature(payload: bytes | memoryview) -> bytes:
            own = signer.copy()
            own.update(payload)
            return own.digest()

        with suppress(OSError), _open(path, os.O_RDONLY, "rb") as file:
            stored = memoryview(file.readall() if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else b"")
            if hmac.compare_digest(stored[:_SIGNATURE_BYTES], signature(stored[_SIGNATURE_BYTES:])):
                known: T = pickle.loads(stored[_SIGNATURE_BYTES:])
                return known
        value = compute()
        if self._writable:
            payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
            with suppress(OSError):
                with suppress(FileNotFoundError):
                    os.unlink(path)
                with _open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, "wb") as file:
                    file.write(signature(payload) + payload)  # If that is cut short, the signature fails.
        return value

    def keep_only(self, names: Iterable[str]) -> None:
        """Removes the entries of other names."""
        wanted = {name.replace("/", "@") for name in names}
        with suppress(OSError):
            for file in os.listdir(self._folder) if self._key else ():
                if file.partition("@")[2] not in wanted:
                    (self._folder / file).unlink()


def _open(path: str, flags: int, mode: str) -> FileIO:
    """A site may come from a stranger, so no link is followed and no pipe is waited for."""
    return FileIO(os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o666), mode)


def folder_digest(folder: Path) -> bytes | None:
    """Of all names and contents below `folder`. None where it holds a link, a device or a huge file."""
    digest, pending = hashlib.sha256(), [str(folder)]
    try:
        while pending:
            for entry in sorted(os.scandir(pending.pop()), key=lambda entry: entry.name):
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                elif (
                    entry.is_file(follow_symlinks=False) and (size := entry.stat().st_size) <= MAX_JSON_BYTES
                ):
                    digest.update(os.fsencode(f"{entry.path}\0{size}\0"))
                    with open(entry.path, "rb", buffering=0) as file:
                        digest.update(file.readall())
                else:
                    return None
    except OSError:
        return None
    return digest.digest()


def _secret() -> bytes | None:
    if (folder := user_cache()) is None:
        return None
    try:
        if not (folder / "secret").exists():
            folder.mkdir(parents=True, exist_ok=True)
            with open(os.open(folder / "secret", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(os.urandom(32))
        secret = (folder / "secret").read_bytes()
    except OSError:
        return None
    return secret if len(secret) == 32 else None


def _code() -> bytes:
    """Our source, and the versions of Python and of every installed package."""
    ours = Path(generator.__file__).parent
    theirs = ours.with_name("runner")
    digest = hashlib.sha256(sys.version.encode())
    for top in (ours, theirs):
        for folder, below, files in os.walk(top):
            below[:] = sorted(set(below) - {"__pycache__", "_shipped", "suites", "starter", "cli"})
            for name in sorted(files):
                with open(f"{folder}/{name}", "rb", buffering=0) as file:
                    digest.update(file.readall())
    for folder in sorted({sysconfig.get_path("purelib"), *filter(os.path.isdir, sys.path[1:])}):
        with suppress(OSError):
            digest.update(" ".join(sorted(n for n in os.listdir(folder) if n.endswith("-info"))).encode())
    return digest.digest()
