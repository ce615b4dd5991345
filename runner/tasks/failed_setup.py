"""Recognises tests that never ran, because the script that starts them could not download its tools.

An agent can make its own sandbox print anything. So these signs decide nothing until a sandbox that no agent
has touched shows them too.
"""

import re

from runner.tasks.base import VerifierResult

_FAILED_DOWNLOAD = re.compile(
    r"Could not resolve (host|'|proxy)|Temporary failure (resolving|in name resolution)"
    r"|Network is unreachable|Name or service not known|unable to resolve host address|dns error|EAI_AGAIN"
    r"|ENOTFOUND|Failed to (fetch|download)|Unable to locate package|No matching distribution found",
    re.IGNORECASE,
)
_MISSING_TOOL = re.compile(r": (command )?not found$|No module named", re.MULTILINE)
_TESTS_RAN = re.compile(
    r"test session starts|\b\d+ (passed|failed|passing|failing)\b|^Ran \d+ test", re.MULTILINE
)


def failed_download(result: VerifierResult) -> str | None:
    """Returns the line that tells of it, if the tests gave no points and show no sign of having run."""
    if any(result.rewards.values()) or result.ctrf or _TESTS_RAN.search(result.output):
        return None
    return next((line.strip() for line in result.output.splitlines() if _FAILED_DOWNLOAD.search(line)), None)


def lacks_a_tool(result: VerifierResult) -> bool:
    return bool(_MISSING_TOOL.search(result.output))


def has_failed_download(output: str) -> bool:
    return bool(_FAILED_DOWNLOAD.search(output))
