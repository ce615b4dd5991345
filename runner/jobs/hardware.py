"""This module describes machines, and chooses those that can play a job."""

import os
import platform
import re
from collections import Counter
from pathlib import Path

from runner.failures import Misconfigured
from runner.plan import IDENTICAL
from runner.sandboxes import SANDBOXES


def describe() -> str:
    """Returns, for instance, "AMD EPYC, x86_64, 2 cores, 24 GB". Equal machines have comparable times."""
    facts = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*:\s*(.+)", facts.read_text(), re.MULTILINE) if facts.exists() else None
    processor = " ".join((named[1] if named else platform.processor() or "unknown processor").split())
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else 0
    return f"{processor}, {platform.machine()}, {cores} cores, {round(memory / 2**30) or '?'} GB"


def inspect(kinds: set[str]) -> tuple[str, str | None]:
    """Returns this machine's hardware, and why it cannot start these kinds of sandbox, if it cannot."""
    try:
        for name in sorted(kinds):
            SANDBOXES[name].check()
    except Misconfigured as error:
        return describe(), str(error)
    return describe(), None


def choose(machines: dict[str, tuple[str, str | None]], wanted: str | None) -> tuple[list[str], str | None]:
    """Returns the machines that can do the job, and the hardware that it is held to."""
    able = {name: own for name, (own, error) in machines.items() if error is None}
    if not able:
        raise Misconfigured(next(error for _, error in machines.values() if error))
    if wanted == IDENTICAL:
        wanted = Counter(able.values()).most_common(1)[0][0]
    if not (chosen := [name for name, own in able.items() if wanted in (None, own)]):
        raise Misconfigured(f"the job needs the hardware {wanted!r}, not {next(iter(able.values()))!r}")
    return chosen, wanted
