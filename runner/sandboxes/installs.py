"""What an image is to Docker, for bubblewrap: a folder that is built once and then mounted read-only."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path

from runner.base.files import write_atomically
from runner.base.folders import cache_folder, locked
from runner.sandboxes.base import Spec
from runner.sandboxes.shell import pack

Shell = tuple[str, dict[str, str]]
"""The working folder and the variables."""


def installed(spec: Spec, build: Callable[[Path], Shell]) -> tuple[Path, Shell]:
    """The host never opens what `build` put in the folder."""
    python = Path("/usr/bin/python3").resolve().name  # What is installed outlives no upgrade of it.
    key = hashlib.sha256(pack(spec.context) + python.encode()).hexdigest()[:24]
    folder = cache_folder("installs") / key
    finished = folder.with_suffix(".json")
    with locked(folder.with_suffix(".lock")):
        if not (finished.exists() and folder.exists()):
            finished.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            write_atomically(finished, json.dumps(build(folder)).encode())
    workdir, env = json.loads(finished.read_bytes())
    return folder, (workdir, env)
