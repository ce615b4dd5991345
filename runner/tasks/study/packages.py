"""This module downloads from a Python package index, without pip, which would run an sdist's code."""

import hashlib
import html
import io
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from urllib.parse import unquote, urljoin, urlsplit

import httpx2

from runner.base.files import write_atomically
from runner.base.folders import cache_folder
from runner.records.ids import digest
from runner.sandboxes.base import File
from runner.tasks.study.release import MAX_SOURCE_BYTES, TOO_LARGE, LibrarySource, is_inside

INDEX = "https://pypi.org/simple"
_LINK = re.compile(r"""href=["']([^"']+)""", re.IGNORECASE)


def source_at(package: str, version: str) -> LibrarySource:
    """Raises ValueError(cause, remedy)."""
    name, data = _download(package, version, r"\.(tar\.gz|zip)", "source archive")
    files, room = {}, MAX_SOURCE_BYTES
    try:
        for path, file in _members(name, data):
            if (room := room - len(file.data)) < 0:
                raise ValueError(*TOO_LARGE)
            if is_inside(path := path.removeprefix("./").partition("/")[2]):
                files[path] = file
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError):
        raise ValueError(f"has the damaged archive {name}", "Choose another version.") from None
    return LibrarySource(f"sha256:{hashlib.sha256(data).hexdigest()[:12]}", files)


def wheel(pinned: str) -> tuple[str, File]:
    package, _, version = pinned.partition("==")
    name, data = _download(package, version, r"-(py2\.)?py3-none-any\.whl", "pure-Python wheel")
    return name, File(data)


def _members(name: str, data: bytes) -> Iterator[tuple[str, File]]:
    most = MAX_SOURCE_BYTES + 1
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from ((path, File(archive.open(path).read(most))) for path in archive.namelist())
        return
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        for member in tar:
            if member.isfile() and (stream := tar.extractfile(member)):
                yield member.name, File(stream.read(min(member.size, most)), bool(member.mode & 0o100))


def _download(package: str, version: str, ending: str, what: str) -> tuple[str, bytes]:
    """Returns a file's name and contents. An index never changes a file, so each is fetched once."""
    index, words = os.environ.get("PIP_INDEX_URL") or INDEX, re.split(r"[-_.]+", package.lower())
    wanted = re.compile(f"{'[-_.]+'.join(words)}-{re.escape(version)}{ending}", re.IGNORECASE)
    folder = cache_folder("packages") / digest(index, 12)
    for path in sorted(folder.glob("*")):
        if wanted.fullmatch(path.name):
            return path.name, path.read_bytes()
    address, page = _get(f"{index.rstrip('/')}/{'-'.join(words)}/", package)
    for link in _LINK.findall(page.decode(errors="replace")):
        url = urlsplit(urljoin(address, html.unescape(link)))
        if wanted.fullmatch(name := unquote(url.path).rpartition("/")[2]):
            _, data = _get(url.geturl(), name)
            if url.fragment.startswith("sha256=") and url.fragment[7:] != hashlib.sha256(data).hexdigest():
                raise ValueError(f"needs {name}, which arrived with the wrong checksum", "Try again.")
            write_atomically(folder / name, data)
            return name, data
    raise ValueError(f"the index has no {what} of {package} {version}", "Spell the version as it does.")


def _get(url: str, what: str) -> tuple[str, bytes]:
    """Returns the final address and the body. No message holds an address, which may hold a password."""
    remedy = "Check the name, the network and PIP_INDEX_URL."
    try:
        with httpx2.stream("GET", url, follow_redirects=True, timeout=60) as response:
            if response.status_code != 200:
                raise ValueError(f"the index answers {response.status_code} for {what}", remedy)
            data = bytearray()
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_SOURCE_BYTES:
                    raise ValueError(*TOO_LARGE)
            return str(response.url), bytes(data)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ValueError(f"{what} cannot be downloaded ({type(error).__name__})", remedy) from None
