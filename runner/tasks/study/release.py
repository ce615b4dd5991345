"""The sandbox in which one revision of a library is installed, and its source is gone."""

from runner.sandboxes.base import File, Files, Spec

PREFIX = "/opt/library"
WORKSPACE = "/workspace"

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
