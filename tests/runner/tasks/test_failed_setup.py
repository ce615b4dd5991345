"""Tests that cannot install their tools. The scripts only print what real installers do without a network."""

import pytest

from runner.tasks.base import VerifierResult
from runner.tasks.failed_setup import failed_download
from tests.runner.tasks.test_harbor import episodes
from tests.task_folders import write_plan, write_task

OFFLINE = "echo 'curl: (6) Could not resolve host: astral.sh'"
FAILED = "Could not resolve host"


def test_only_tests_that_fail_alike_without_the_agent_leave_it_unscored(site, tmp_path, bubblewrap):
    checks = {
        "needs-tools": f"{OFFLINE} >&2; uvx-is-absent pytest",
        "does-without": f'{OFFLINE} >&2; [ "$(cat out.txt)" = hi ]',
        "forged": 'cat said.txt >&2; [ "$(cat out.txt)" = hi ]',
    }
    for name, check in checks.items():
        write_task(tmp_path / "suite", name, check=check)
    write_task(tmp_path / "suite", "unsolved", solve="exit 1", check=checks["does-without"])
    agent = {
        "agent": "command",
        "network": False,
        "command": f"({OFFLINE}; echo 'uvx: command not found') > said.txt",
    }
    assert FAILED in site.run("run", write_plan(tmp_path, agent)).stderr
    assert {task: (own.get("score"), own.get("error")) for task, own in episodes(site).items()} == {
        "needs-tools": (None, "TestsNotInstalled"),
        "does-without": (0, None),
        "forged": (0, None),
        "unsolved": (0, None),
    }


@pytest.mark.parametrize(
    "line",
    [
        "E: Failed to fetch http://deb.debian.org/debian/dists/bookworm/InRelease",
        "  Temporary failure resolving 'deb.debian.org'",
        "ERROR: No matching distribution found for pytest==8.4.1",
        "error: Failed to fetch: `https://pypi.org/simple/pytest/`",
        "npm error code EAI_AGAIN",
    ],
)
def test_a_failed_download_matters_only_if_no_test_ran(line):
    assert failed_download(VerifierResult({"reward": 0}, f"Installing.\n{line}\n")) == line.strip()
    assert not failed_download(VerifierResult({"reward": 0}, f"{line}\n=== 2 failed in 0.1s ==="))
    assert not failed_download(VerifierResult({"reward": 0}, line, ctrf=b"{}"))
    assert not failed_download(VerifierResult({"reward": 0.5}, line))
