"""Where this copy of Proofboard came from, so that a site's workflows can install the same."""

import json
import re
import subprocess
from contextlib import suppress
from importlib.metadata import distribution
from urllib.parse import urlsplit
from urllib.request import url2pathname


def requirement() -> str | None:
    """For pip. None where it came from a place that only this machine has."""
    installed = distribution("proofboard")
    if (text := installed.read_text("direct_url.json")) is None:
        return None
    origin = json.loads(text)  # PEP 610.
    url, commit = origin["url"], origin.get("vcs_info", {}).get("commit_id")
    if "archive_info" in origin:
        return f"proofboard @ {public}" if (public := _public(url)) else None
    if url.startswith("file:"):
        folder = url2pathname(urlsplit(url).path)
        url, commit = _git(folder, "remote", "get-url", "origin"), _git(folder, "rev-parse", "@{upstream}")
    return f"proofboard @ git+{public}@{commit}" if (public := _public(url)) and commit else None


def _public(url: str) -> str | None:
    """The address over https, without credentials."""
    found = re.fullmatch(r"(?:https://(?:[^/]*@)?|(?:ssh://)?git@)([\w.-]+\.\w+)[:/]([^\s?#]+)", url)
    return found and f"https://{found[1]}/{found[2]}"


def _git(folder: str, *arguments: str) -> str:
    with suppress(OSError):
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, check=False)
        return "" if done.returncode else done.stdout.strip()
    return ""
