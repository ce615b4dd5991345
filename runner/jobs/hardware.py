"""Describes the machine that runs a sandbox."""

import os
import platform
import re
from functools import cache
from pathlib import Path


@cache
def describe() -> str:
    """Such as "AMD EPYC, x86_64, 2 cores, 24 GB". Equal for machines whose times can be compared."""
    facts = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*:\s*(.+)", facts.read_text(), re.MULTILINE) if facts.exists() else None
    processor = " ".join((named[1] if named else platform.processor() or "unknown processor").split())
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    gigabytes = round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30)
    return f"{processor}, {platform.machine()}, {cores} cores, {gigabytes} GB"
