"""Revisions are read from git's objects, with no checkout, so no hook or filter of the library runs."""

import io
import os
import posixpath
import re
import subprocess
from pathlib import Path

from runner.base.folders import cache_folder, locked
from runner.records.ids import digest
from runner.sandboxes.base import File
from runner.tasks.study.release import MAX_SOURCE_BYTES, TOO_LARGE, LibrarySource, is_inside

TIMEOUT = 1_800
_REMOTE = re.compile(r"(https?|ssh|git|file)://\S+|\w[\w.-]*@\w[\w.-]*:\S+")
_LINK, _PROGRAM = "120000", "100755"


def repository(written: str, beside: Path) -> Path:
    """Returns a local repository or a fresh copy of a remote one, or raises ValueError(cause, remedy)."""
    if not _REMOTE.fullmatch(written):
        folder = (beside / Path(written.replace("\\", "/")).expanduser()).resolve()
        if not ((folder / ".git").exists() or (folder / "HEAD").is_file()):
            remedy = "Give its address, or its top folder relative to the study."
            raise ValueError(f"is {written!r}, which is not a git repository", remedy)
        return folder
    copy = cache_folder("git") / digest(written, 24)
    copy.mkdir(exist_ok=True)
    with locked(copy.with_suffix(".lock")):
        _git(copy, "init", "--bare", "--quiet")
        branches, tags = "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"
        _git(copy, "fetch", "--quiet", "--prune", "--", written, branches, tags)
    return copy


def source_at(folder: Path, revision: str) -> LibrarySource:
    found = _git(folder, "cat-file", "--batch-check", stdin=f"{revision}^{{commit}}\n").decode().split()
    if found[1:2] != ["commit"]:
        raise ValueError(f"is {revision!r}, which the repository lacks", "Name a tag, a branch or a commit.")
    blobs, size = {}, 0
    for line in filter(None, _git(folder, "ls-tree", "-rlz", "--full-tree", found[0]).split(b"\0")):
        facts, _, name = line.decode(errors="replace").partition("\t")
        mode, kind, blob, length = facts.split()
        if kind == "blob" and is_inside(name):
            blobs[name], size = (mode, blob), size + int(length)
    if size > MAX_SOURCE_BYTES:
        raise ValueError(*TOO_LARGE)
    wanted = "".join(f"{blob}\n" for _, blob in blobs.values())
    stream = io.BytesIO(_git(folder, "cat-file", "--batch", stdin=wanted))
    files, links = {}, {}
    for name, (mode, _) in blobs.items():
        data = stream.read(int(stream.readline().split()[2]) + 1)[:-1]
        if mode == _LINK:
            target = posixpath.join(posixpath.dirname(name), data.decode(errors="replace"))
            links[name] = posixpath.normpath(target)
        else:
            files[name] = File(data, mode == _PROGRAM)
    return LibrarySource(found[0], files | {name: files[to] for name, to in links.items() if to in files})


def _git(folder: Path, *arguments: str, stdin: str = "") -> bytes:
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *arguments],
            input=stdin.encode(),
            capture_output=True,
            timeout=TIMEOUT,
            env=env | {"GIT_TERMINAL_PROMPT": "0"},
        )
    except FileNotFoundError:
        raise ValueError("needs git", "Install it.") from None
    except subprocess.TimeoutExpired:
        raise ValueError(f"was not read within {TIMEOUT:,} seconds", "Clone it, and give the path.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0][:300]
        raise ValueError(f"cannot be read by git ({said})", "Check that `git clone` can.")
    return done.stdout
