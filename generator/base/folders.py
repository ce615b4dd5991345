"""A site's folders, and the rule that a build replaces only what a build made."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runner.base.folders import changing, work_folder
from runner.base.problems import refuse, some

MARKER = ".proofboard-build"
"""This file lists the names at the top of public/ that the build wrote."""
_HARMLESS = {".gitkeep", ".DS_Store"}


def require_site(root: Path) -> None:
    if not (root / "content").is_dir():
        remedy = "Start one with `proofboard init`, or name one with `proofboard -C SITE`."
        raise refuse(root.resolve(), "is not a site: it has no content/ folder", remedy, code="missing")


@contextmanager
def replacing_public(root: Path) -> Iterator[Path]:
    """Yields an empty folder that becomes public/ if the block succeeds, and vanishes if not."""
    public, work = root / "public", work_folder(root)
    new, old = work / "new-public", work / "old-public"
    require_site(root)
    _foreign_names(public)
    with changing(root):
        _tidy(public, new, old)  # A build that was killed may have left these.
        try:
            new.mkdir()
            yield new
            (new / MARKER).write_text("".join(f"{name}\n" for name in sorted(os.listdir(new))), "utf-8")
            for name in _foreign_names(public):
                _carry_over(public / name, new / name)
            if public.exists():
                public.rename(old)
            new.rename(public)
        finally:
            _tidy(public, new, old)


def _tidy(public: Path, new: Path, old: Path) -> None:
    if old.exists() and not public.exists():
        old.rename(public)
    for folder in (new, old):
        shutil.rmtree(folder, ignore_errors=True)


def _foreign_names(public: Path) -> list[str]:
    """Lists what someone else put at the top of public/, such as a CNAME file, which outlives the build."""
    remedy = "Move it away, and build again."
    if public.is_symlink() or (public.exists() and not public.is_dir()):
        raise refuse(public, "is not a plain folder", remedy)
    names = set(os.listdir(public)) if public.exists() else set()
    if MARKER in names:
        return sorted(names - {MARKER, *(public / MARKER).read_text(encoding="utf-8").splitlines()})
    if foreign := sorted(names - _HARMLESS):
        raise refuse(public, f"was not made by Proofboard, and holds {some(foreign)}", remedy)
    return sorted(names)


def _carry_over(source: Path, target: Path) -> None:
    if target.exists():
        raise refuse(source, "was not made by Proofboard, which now needs that name", "Move it away.")
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)
