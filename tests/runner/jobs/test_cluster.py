import subprocess
import sys

import pytest

from runner.failures import Misconfigured
from runner.jobs import hardware
from tests.task_folders import write_task


def test_a_cluster_with_no_shared_disk_survives_a_killed_worker_and_keeps_the_cap(site, tmp_path, bubblewrap):
    for n in range(4):
        write_task(tmp_path / "suite", f"t{n}", solve="sleep 0.3; echo hi > out.txt")
    site.write("content/prices.yaml", {"prices": [{"model": "m", "input": 4_000, "output": 5_000}]})
    only_loopback = ("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent")
    command = (
        *only_loopback,
        sys.executable,
        "-m",
        "tests.runner.jobs.cluster_scenario",
        tmp_path,
        site.root,
    )
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0 and "Killed a worker." in done.stdout, done.stdout + done.stderr
    assert done.stderr.count("finished, score 1") == 8
    assert "is reached at $1.50" in done.stderr and "The model was asked 3 times." in done.stdout
    assert site.query("select runs, episodes, average from entries") == [
        {"runs": 2, "episodes": 8, "average": 1}
    ]
    assert "0 errors, 0 warnings" in site.run("validate").stdout


def test_only_machines_that_fit_are_chosen():
    machines = {"a": ("Big", None), "b": ("Small", None), "c": ("Big", None), "d": ("Big", "no engine")}
    assert hardware.choose(machines, None) == (["a", "b", "c"], None)
    assert hardware.choose(machines, "identical") == (["a", "c"], "Big")
    assert hardware.choose(machines, "Small") == (["b"], "Small")
    with pytest.raises(Misconfigured, match="no engine"):
        hardware.choose({"d": machines["d"]}, None)
