import subprocess
import sys

import pytest

from runner.failures import Misconfigured
from runner.jobs import hardware
from tests.task_folders import write_plan, write_task


def test_a_cluster_with_no_shared_disk_survives_a_killed_worker(site, tmp_path, bubblewrap):
    for n in range(4):
        write_task(tmp_path / "suite", f"t{n}", solve="sleep 0.3; echo hi > out.txt")
    plan = write_plan(tmp_path, runs=4, concurrency=4, hardware="identical")
    only_loopback = ("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent")
    command = (
        *only_loopback,
        sys.executable,
        "-m",
        "tests.runner.jobs.cluster_scenario",
        tmp_path,
        site.root,
        plan,
    )
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0 and "Killed a worker." in done.stdout, done.stdout + done.stderr
    assert done.stdout.count("finished, score 1") == 16
    assert site.query("select runs, episodes, average from entries") == [
        {"runs": 4, "episodes": 16, "average": 1}
    ]
    assert "0 errors, 0 warnings" in site.run("validate").stdout


def test_only_machines_that_fit_are_chosen():
    machines = {"a": ("Big", None), "b": ("Small", None), "c": ("Big", None), "d": ("Big", "no engine")}
    assert hardware.choose(machines, None) == (["a", "b", "c"], None)
    assert hardware.choose(machines, "identical") == (["a", "c"], "Big")
    assert hardware.choose(machines, "Small") == (["b"], "Small")
    with pytest.raises(Misconfigured, match="no engine"):
        hardware.choose({"d": machines["d"]}, None)
