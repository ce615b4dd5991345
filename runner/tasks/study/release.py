"""A release is one revision of a library: its files, and a sandbox with it installed and its source gone."""

from dataclasses import dataclass

from runner.base.files import MB
from runner.records.settings import Value
from runner.sandboxes.base import File, Files, Spec

PREFIX = "/opt/library"
WORKSPACE = "/workspace"
SOURCE_FOLDER, SKILL_FILE = "source", "SKILL.md"
MAX_SOURCE_BYTES = 500 * MB
TOO_LARGE = f"holds over {MAX_SOURCE_BYTES // MB} MB", "Study a smaller part of the library."

_DOCKERFILE = f"""\
ARG BASE_IMAGE=python:3.11-bookworm
FROM ${{BASE_IMAGE}}
ENV PATH={PREFIX}/bin:$PATH
COPY build /build
RUN sh /build/build.sh && rm -rf /build
"""
# A virtual environment without a pip of its own needs nothing but Python. It borrows the image's pip, or
# one among the wheels.
_BUILD = f"""\
set -e
export PREFIX={PREFIX} PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
mkdir -p $PREFIX/bin /build/bin /build/wheels
if command -v python3 >/dev/null; then python3 -m venv --without-pip --system-site-packages $PREFIX; fi
pip='-m pip'
for wheel in /build/wheels/pip-*.whl; do if [ -f "$wheel" ]; then pip=$wheel/pip; fi; done
printf '#!/bin/sh\\nexec %s/bin/python %s "$@"\\n' $PREFIX "$pip" >/build/bin/pip
chmod +x /build/bin/pip
cd /build/source
PATH=/build/bin:$PATH $(command -v bash || echo sh) -e /build/install.sh
"""
_OFFLINE = "export PIP_NO_INDEX=1 PIP_FIND_LINKS=/build/wheels\n"


@dataclass(frozen=True)
class LibrarySource:
    """On the host, a library's files are only ever data."""

    commit: str
    """For a package, this is the digest of its archive."""
    files: Files


@dataclass(frozen=True)
class Release:
    library: str
    source: LibrarySource
    spec: Spec
    skill: str | None
    skill_in_prompt: bool

    def at(self, tier: Value) -> tuple[str, Files]:
        """Returns what the prompt opens with, and what the workspace holds."""
        opening = f"The library {self.library} is installed."
        if tier == "clone":
            return f"{opening} Its source is in {SOURCE_FOLDER}/.", below(SOURCE_FOLDER, self.source.files)
        if tier == "skill" and self.skill:
            more = f"\n{self.skill.strip()}" if self.skill_in_prompt else f" {SKILL_FILE} says how to use it."
            return opening + more, {SKILL_FILE: File(self.skill.encode())}
        return opening, {}


def is_inside(name: str) -> bool:
    """Says whether a path from an archive stays in its folder, and out of git's own."""
    return {"", ".", "..", ".git"}.isdisjoint(name.lower().split("/"))


def below(folder: str, files: Files) -> dict[str, File]:
    return {f"{folder}/{name}": file for name, file in files.items()}


def environment(source: Files, install: str, wheels: Files | None, timeout: float) -> Spec:
    """With `wheels`, even none, the build has no network."""
    scripts = {"build.sh": ("" if wheels is None else _OFFLINE) + _BUILD, "install.sh": f"{install}\n"}
    build = {name: File(text.encode()) for name, text in scripts.items()}
    build |= below("source", source) | below("wheels", wheels or {})
    return Spec(
        {"Dockerfile": File(_DOCKERFILE.encode()), **below("build", build)},
        build_timeout=timeout,
        build_network=wheels is None,
        installs_to=PREFIX,
        network=True,
        workdir=WORKSPACE,
    )
