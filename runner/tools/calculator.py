"""The calculator runs an agent's Python, each time in a new sandbox that holds only what it knows."""

import inspect
import json
import re
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from runner.base.extras import has_extra, install_line
from runner.experiments.lab import Lab
from runner.failures import Misconfigured, SandboxFailed
from runner.records import reference
from runner.sandboxes.base import File, Result, Sandbox
from runner.sandboxes.shell import KILLED
from runner.tools.confinement import LIBRARIES, PYTHON, VERSION

_FOLDER = "/calculation"
_ENV = {"PYTHONPATH": LIBRARIES, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONUTF8": "1"}
# An image may lack what this machine's interpreter links to. Its own, of the same version, serves too.
_INTERPRETERS = (
    f"env PYTHONHOME={PYTHON} LD_LIBRARY_PATH={PYTHON}/{sys.platlibdir} {PYTHON}/bin/python",
    f"python{VERSION}",
)
_SOURCES = (
    "experiments/grid.py",
    "experiments/estimators/base.py",
    "experiments/estimators/ridge.py",
    "tools/calculator_helpers.py",
)
_OF_REFERENCES = ("masks_of", "representatives", "_terms")
_MAIN = "import lab, runpy; runpy.run_path('main.py', {n: getattr(lab, n) for n in lab.__all__}, '__main__')"


class Calculator:
    def __init__(self, sandbox: Sandbox, start: Callable[[], Sandbox]) -> None:
        """Tries `sandbox`, which is like those that `start` makes, before anything is spent on a model."""
        if not has_extra("experimenter"):  # A cluster's worker finds that out only here.
            raise Misconfigured(f"this machine lacks an extra. Run `{install_line('experimenter')}` on it")
        self._start, said = start, ""
        for self._python in _INTERPRETERS:
            tried = sandbox.run(f"{self._python} -c 'import ctypes, numpy'", 120, env=_ENV)
            if tried.exit_code == 0:
                return
            said = said or tried.output.strip()[-300:]
        remedy = f"It needs a Linux machine, and with Docker a `base_image` that has Python {VERSION}"
        raise Misconfigured(f"this machine's numpy does not run in the sandbox ({said}). {remedy}")

    def run(self, code: str, lab: Lab, seconds: float) -> Result:
        state = {
            "options": lab.options,
            "rules": lab.rules,
            "measured": lab.measured,
            "budget_left": lab.left,
        }
        texts = {"main.py": code, "lab.py": _helpers(), "state.json": json.dumps(state)}
        with closing(self._start()) as sandbox:
            sandbox.put(_FOLDER, {name: File(text.encode(errors="replace")) for name, text in texts.items()})
            try:
                return sandbox.run(f'cd {_FOLDER} && exec {self._python} -u -c "{_MAIN}"', seconds, env=_ENV)
            except SandboxFailed:  # The code most likely killed it, and the next call gets another.
                return Result(KILLED, "The sandbox died.")


def _helpers() -> str:
    """Returns one module with the very ridge that `submit` uses, since our package stays outside."""
    here = Path(__file__).parent.parent
    parts = ["from __future__ import annotations\nimport re\nfrom string import ascii_uppercase\n"]
    parts += (inspect.getsource(getattr(reference, name)) for name in _OF_REFERENCES)
    parts += ((here / name).read_text() for name in _SOURCES)
    return re.sub(r"^from runner\..*\n", "", "\n".join(parts), flags=re.MULTILINE)
