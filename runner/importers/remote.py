"""Fetches `host:path` from another machine, through the user's own rsync and ssh."""

import os
import posixpath
import re
import shutil
import subprocess
from pathlib import Path

from runner.base.problems import Problem, count, refuse, warning

_REMOTE = re.compile(r"((?:[^/:\[]*@)?\[[^/\]]*\]|[^/:]+):(.*)", re.DOTALL)
_HOST = re.compile(r"(\w[\w.@+-]*@)?(\w[\w.-]*|\[[0-9A-Fa-f:.]+\])")
_UNREAD = (".git/", "*.cast", "*.pane")
_VANISHED = 24  # rsync exits with this when files go away meanwhile, as they do in a running job.
_REMEDIES = {
    3: "Check the path on that machine.",
    23: "Check the path on that machine, and its rights.",
    11: "Check the free space in the temporary folder.",
}


def is_remote(source: str) -> bool:
    """As in scp, a remote path has a colon before any slash. What exists here is local, whatever its name."""
    return bool(_REMOTE.fullmatch(source)) and not os.path.lexists(source) and not Path(source).drive


def fetch(source: str, scratch: Path, report: list[Problem]) -> Path:
    """Copies the folder or file into the new folder `scratch`, and returns the copy."""
    host, path = _parts(source)
    if shutil.which("rsync") is None:
        raise refuse(source, "cannot be fetched without rsync", "Install rsync on both machines.")
    name = posixpath.basename(posixpath.normpath(path))
    copy = scratch.absolute() / ("fetched" if name in ("", ".", "..") else name)
    scratch.mkdir()
    has_contents_only = path.endswith("/") or posixpath.basename(path) in (".", "..")
    # With --protect-args the path travels inside rsync's protocol, so no shell there reads it.
    command = ["rsync", "--recursive", "--compress", "--protect-args", "--chmod=u+rwX"]
    command += [*(f"--exclude={pattern}" for pattern in _UNREAD), "--", f"{host}:{path}"]
    command.append(f"{copy if has_contents_only else scratch.absolute()}/")
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode not in (0, _VANISHED):
        said = " ".join(done.stderr.partition("rsync error:")[0].split())[-400:].rstrip(".")
        remedy = _REMEDIES.get(done.returncode, f"Check that `ssh {host} rsync --version` works.")
        raise refuse(source, f"cannot be fetched ({said or f'rsync exited with {done.returncode}'})", remedy)
    if links := done.stdout.count("skipping non-regular file"):
        cause = f"left out {count(links, 'link or device', 'links or devices')}"
        report.append(warning(source, cause, "To follow a link to a folder, name it with a final slash."))
    return copy if copy.exists() else scratch


def _parts(source: str) -> tuple[str, str]:
    match = _REMOTE.fullmatch(source)
    assert match
    host, path = match.groups()
    if path.startswith(("//", ":")):
        raise refuse(source, "is an address, not a path", "Download it first, or write HOST:PATH for ssh.")
    if not _HOST.fullmatch(host):
        cause = f"does not exist here, and {host!r} is no host's name"
        raise refuse(source, cause, "Write [USER@]HOST:PATH.")
    if path in ("", "~"):
        raise refuse(source, "names no folder on that machine", "Write HOST:PATH.")
    # A relative path starts in the home folder, and `./` keeps it from being read as an option.
    return host, path if path.startswith("/") else f"./{path.removeprefix('~/')}"
