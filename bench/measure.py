"""What the benchmarks share: the outside data, the baseline, and timing a command."""

import os
import statistics
import subprocess
import sys
import tarfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
ARCHIVE = (
    Path(os.environ.get("PROOFBOARD_TEST_DATA", ROOT.parent / "shared" / "data")) / "wolfbench-runs.tar.xz"
)

_BASELINE = """
import glob, json, sys
for path in glob.glob(sys.argv[1] + "/*/*/*/result.json"):
    with open(path, "rb") as file:
        json.loads(file.read())
"""
# An installed package has its bytecode.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

Command = list[str]


def unpack_real_runs(scratch: Path) -> Path:
    if not ARCHIVE.exists():
        sys.exit(f"{ARCHIVE} is absent. PROOFBOARD_TEST_DATA names the folder of the outside data.")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(scratch, filter="data")
    return scratch / "wolfbench-runs"


def baseline(jobs: Path) -> Command:
    """One Python process that finds every trial's result.json and parses it."""
    return [sys.executable, "-c", _BASELINE, str(jobs)]


def proofboard(site: Path, *arguments: str | Path) -> Command:
    return [sys.executable, "-m", "generator", "-C", str(site), *map(str, arguments)]


def seconds(command: Command) -> float:
    """Wall time."""
    start = time.perf_counter()
    done = subprocess.run(command, env=_ENVIRONMENT, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start


def peak_megabytes(command: Command) -> float:
    return watch(command, pause=0.01)[1]


def watch(command: Command, pause: float = 0.25) -> tuple[float, float]:
    """Wall time, and the most megabytes that the command and its workers held, counting shared pages once."""
    quiet, start = subprocess.DEVNULL, time.perf_counter()
    process = psutil.Popen(command, env=_ENVIRONMENT, stdout=quiet, stderr=quiet)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = (process, *process.children(recursive=True))
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        with suppress(psutil.TimeoutExpired):
            if process.wait(pause):
                sys.exit(f"{' '.join(command)} failed")
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, peak / 1e6


def spread(values: list[float], digits: int = 2) -> str:
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def check(name: str, value: float, target: float, unit: str) -> bool:
    print(f"{name}: {value:.2f} {unit}; target {target:g}: {'met' if value <= target else 'MISSED'}")
    return value <= target
