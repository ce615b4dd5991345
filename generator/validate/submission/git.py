"""Asks git what a working tree has changed. Git runs no hook, pager or diff program for this."""

import os
import posixpath
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from runner.base.problems import InputError, refuse

_ORDINARY_MODES = ("100644", "100755", "000000")
_BENCHMARK = re.compile(r"content/benchmarks/[^/]+\.ya?ml", re.IGNORECASE)
_PRIVATE = re.compile(r"""private["' ]*:""", re.IGNORECASE)
_DIFF = ("diff", "--raw", "-z", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")


@dataclass(frozen=True)
class Changes:
    """Files are named from the site, so those outside it start with `../`."""

    added: set[str]
    altered: dict[str, str]
    """This says of each merged file that was touched whether it was "changed" or "deleted"."""
    special: set[str]
    """These are links, submodules and nested repositories."""
    merged: set[str]
    """This is every file at the merge base or at the base's tip."""
    is_unveiled: bool
    """A merged benchmark's file that speaks of private tasks was changed or deleted."""


def _git(folder: Path, *arguments: str, failure: InputError | None = None) -> str:
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except FileNotFoundError:
        raise refuse("--base", "needs git, which is not installed", "Install it.", code="system") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        remedy = "Run this in a checkout of the site."
        raise failure or refuse("--base", f"git failed ({said})", remedy, code="system")
    return os.fsdecode(done.stdout)


def prefix_of(site: Path) -> str:
    """Returns the site's path in its repository with a closing slash, or "" at the top or without git."""
    try:
        return _git(site, "rev-parse", "--show-prefix").removesuffix("\n")
    except InputError:
        return ""


def changes_since(site: Path, ref: str, ignored: Path | None = None) -> Changes:
    """Returns all that is committed, staged, edited or untracked since the merge base with `ref`."""
    top, prefix = Path(_git(site, "rev-parse", "--show-toplevel").removesuffix("\n")), prefix_of(site)
    fetch = "Fetch it with its history; in GitHub Actions, check out with `fetch-depth: 0`."
    unknown = refuse("--base", f"is {ref!r}, which names no commit", fetch, code="no-match")
    if ref.startswith("-"):
        raise unknown
    tip = _git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}", failure=unknown).strip()
    unrelated = refuse("--base", f"is {ref!r}, which shares no history with HEAD", fetch)
    base = _git(top, "merge-base", tip, "HEAD", failure=unrelated).strip()

    at_base, at_tip = _tree(top, base), _tree(top, tip)
    untracked = _git(top, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
    touched = {name for name in untracked if ignored is None or top / name != ignored.resolve()}
    special = {name for name in touched if name.endswith("/")}
    for sides in ((base, "HEAD"), ("--cached", base), (base,)):
        fields = _git(top, *_DIFF, *sides, "--").split("\0")[:-1]
        touched.update(fields[1::2])
        pairs = zip(fields[::2], fields[1::2], strict=True)
        special.update(name for about, name in pairs if about.split()[1] not in _ORDINARY_MODES)

    def local(name: str) -> str:
        return posixpath.relpath(f"/{name}", f"/{prefix}")

    # Another submission may have brought the same file since this one began.
    twins = {name for name in touched - at_base.keys() if name in at_tip and _blob(top, name) == at_tip[name]}
    merged = at_base.keys() | at_tip.keys()
    altered, blobs = (touched & merged) - twins, at_base | at_tip
    benchmarks = (blobs[name] for name in altered if _BENCHMARK.fullmatch(local(name)))
    return Changes(
        {local(name) for name in touched - merged},
        {local(n): "changed" if os.path.lexists(top / n) else "deleted" for n in altered},
        set(map(local, special)),
        set(map(local, merged)),
        any(_PRIVATE.search(_git(top, "cat-file", "blob", blob)) for blob in benchmarks),
    )


def _tree(top: Path, commit: str) -> dict[str, str]:
    rows = (row.split("\t", 1) for row in _git(top, "ls-tree", "-r", "-z", commit).split("\0")[:-1])
    return {name: about.split()[2] for about, name in rows}


def _blob(top: Path, name: str) -> str | None:
    path = top / name
    return _git(top, "hash-object", "--", name).strip() if path.is_file() and not path.is_symlink() else None
