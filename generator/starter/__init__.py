"""Writes the files of a new site, for `proofboard init`."""

import json
import re
import subprocess
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from generator.base import shipped
from runner.base.files import write_atomically

REQUIREMENT_FILE = ".github/proofboard.txt"
_OWN_FILES = Path(__file__).parent / "files"
# A new site gets these files of Proofboard's own site. pyproject.toml puts each of them into the wheel.
_SHARED_FILES = (
    ".gitattributes",
    ".github/pull_request_template.md",
    ".github/workflows/deploy.yml",
    ".github/workflows/validate.yml",
    "CONTRIBUTING.md",
    "content/pages/methods.md",
)
_EMPTY_FOLDERS = ("content/benchmarks", "results", "public")


def start_site(root: Path, requirement: str | None) -> list[Path]:
    """Writes the files that are missing, and returns them. `requirement` tells pip where Proofboard is."""
    files = {name: (shipped.ROOT / name).read_bytes() for name in _SHARED_FILES}
    files |= {f"content/{path.name}": path.read_bytes() for path in _OWN_FILES.glob("content/*.yaml")}
    files[".gitignore"] = (_OWN_FILES / "dot.gitignore").read_bytes()  # Git would obey it by its real name.
    if requirement:
        files[REQUIREMENT_FILE] = f"# What the workflows and contributors install.\n{requirement}\n".encode()
    files |= {f"{folder}/.gitkeep": b"" for folder in _EMPTY_FOLDERS if not (root / folder).exists()}
    missing = {root / name: data for name, data in files.items() if not (root / name).exists()}
    for path, data in missing.items():
        write_atomically(path, data)
    return list(missing)


def own_requirement() -> str | None:
    """Returns the line with which pip installs this copy of Proofboard, unless its source is not public."""
    if (text := distribution("proofboard").read_text("direct_url.json")) is None:
        return None
    origin = json.loads(text)  # PEP 610 describes this file.
    url, commit = origin["url"], origin.get("vcs_info", {}).get("commit_id")
    if "archive_info" in origin:
        return f"proofboard @ {public}" if (public := _public(url)) else None
    if url.startswith("file:"):
        folder = url2pathname(urlsplit(url).path)
        url, commit = _git(folder, "remote", "get-url", "origin"), _git(folder, "rev-parse", "@{upstream}")
    return f"proofboard @ git+{public}@{commit}" if (public := _public(url)) and commit else None


def _public(url: str) -> str | None:
    """Returns the address over https, without credentials."""
    found = re.fullmatch(r"(?:https://(?:[^/]*@)?|(?:ssh://)?git@)([\w.-]+\.\w+)[:/]([^\s?#]+)", url)
    return found and f"https://{found[1]}/{found[2]}"


def _git(folder: str, *arguments: str) -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "-C", folder, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return ""
