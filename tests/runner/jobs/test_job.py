"""Saving, carrying on, retrying and stopping."""

import json
import random
import signal
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from runner.jobs import hardware
from tests.sites import SiteFolder, contents
from tests.task_folders import DOCKERFILE, write_plan, write_task
from tests.waiting import eventually


def saved(site):
    """Each episode, by run and task."""
    runs = [json.loads(path.read_text()) for path in site.root.glob("results/*/*/run.json")]
    found = {(run["id"], episode["task"]): episode for run in runs for episode in run["episodes"]}
    assert len(found) == sum(len(run["episodes"]) for run in runs)
    return found


@pytest.fixture
def suite(tmp_path):
    for name in "abc":
        write_task(tmp_path / "suite", name, config="[metadata]\ncategory = 'files'")
    return tmp_path / "suite"


def test_a_plan_becomes_records_traces_and_a_board(site, tmp_path, suite, bubblewrap):
    result = site.run(
        "run", write_plan(tmp_path, runs=2, concurrency=2, matrix={"agent": ["oracle", "nop"]}), "--json"
    )
    assert [(row["done"], row["passed"], row["errors"]) for row in json.loads(result.stdout)] == [
        (6, 6, 0),
        (6, 0, 0),
    ]
    assert "[12/12: 6 passed, 0 errors]" in result.stderr
    shared = "(select distinct conditions ->> 'hardware' as h, category from runs, tasks)"
    assert site.query(
        f"select agent, runs, average, h, category from entries, {shared} order by position"
    ) == [
        {"agent": agent, "runs": 2, "average": average, "h": hardware.describe(), "category": "files"}
        for agent, average in (("oracle", 1), ("nop", 0))
    ]
    (folder,) = site.root.glob("results/demo/oracle-*-1/traces/a")
    assert [step["source"] for step in json.loads((folder / "trajectory.json").read_text())["steps"]] == [
        "user",
        "agent",
    ]
    assert (folder / "verifier.txt").read_text() == "checked\n"
    assert site.run("validate").stdout == "4 runs checked: 0 errors, 0 warnings.\n"
    assert not any(str(tmp_path).encode() in data for data in contents(site.root / "results").values())


def test_running_again_changes_nothing_and_more_runs_are_only_added(site, tmp_path, suite, pretend_sandbox):
    site.run("run", write_plan(tmp_path))
    first = contents(site.root / "results")
    assert "0 to play" in site.run("run", write_plan(tmp_path)).stderr
    assert "6 episodes, 3 to play" in site.run("run", write_plan(tmp_path, runs=2)).stderr
    assert len(saved(site)) == 6 and first.items() <= contents(site.root / "results").items()
    site.run("run", write_plan(tmp_path, job="someone-else"))
    assert site.query("select runs from entries") == [{"runs": 3}]


def test_a_changed_task_is_refused_before_anything_is_spent(site, tmp_path, suite, pretend_sandbox):
    site.run("run", write_plan(tmp_path))
    (suite / "b/instruction.md").write_text("Something else.")
    assert (
        "demo.yaml: has other contents for b" in site.run("run", write_plan(tmp_path, runs=2), code=1).stderr
    )
    assert len(saved(site)) == 3


def test_killing_the_runner_at_random_moments_loses_and_doubles_nothing(site, tmp_path, bubblewrap, request):
    for n in range(5):
        write_task(tmp_path / "suite", f"t{n}")
    plan, chance, before = write_plan(tmp_path, runs=5, concurrency=2), random.Random(4), {}
    for sign in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM):
        with site.launch("run", plan) as runner:
            assert f"{25 - len(before)} to play" in runner.stderr.readline()
            lines = [runner.stderr.readline() for _ in range(chance.randrange(1, 4))]
            time.sleep(chance.random() / 10)
            runner.send_signal(sign)
            lines += runner.stderr.readlines()
        now = saved(site)
        announced = {
            tuple(line.partition("] ")[2].partition(":")[0].split()) for line in lines if line.startswith("[")
        }
        assert before.items() <= now.items() and announced <= now.keys() - before.keys()
        assert "Traceback" not in "".join(lines) and (sign != signal.SIGINT or runner.returncode == 130)
        before = now
    request.getfixturevalue("pretend_sandbox")
    site.run("run", plan)
    assert len(before) < 25 == len(saved(site)) and before.items() <= saved(site).items()
    assert not list(site.root.rglob("*.tmp"))
    assert site.query("select runs, average from entries") == [{"runs": 5, "average": 1}]
    assert "0 errors, 0 warnings" in site.run("validate").stdout


def kill_sandbox_of(seconds, kind):
    """From the host, as an out-of-memory killer or a restart would."""
    sleeper = eventually(
        lambda: next(
            (p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", seconds]), None
        )
    )
    if kind == "docker":
        container = open(f"/proc/{sleeper.pid}/environ").read().partition("HOSTNAME=")[2][:12]  # noqa: SIM115
        subprocess.run(["docker", "kill", container], check=True, capture_output=True)
    else:
        next(parent for parent in sleeper.parents() if parent.name() == "bwrap").kill()
    eventually(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize("kind", ["bubblewrap", "docker"])
def test_a_sandbox_that_dies_is_retried_and_every_try_is_kept(site, tmp_path, request, kind, bubblewrap):
    seconds, gate = f"300.{uuid.uuid4().int % 10**9}", tmp_path / "gate"
    gate.mkdir()
    write_task(tmp_path / "suite", "a", solve=f"[ -e /gate/open ] || sleep {seconds}; echo hi > out.txt")
    settings = {"sandbox": kind} | (
        {"base_image": request.getfixturevalue("docker_image")} if kind == "docker" else {}
    )
    plan = write_plan(tmp_path, settings, retry={"attempts": 1, "wait": 0}, mounts={"/gate": "gate"})
    with ThreadPoolExecutor(1) as killer:
        killed = killer.map(kill_sandbox_of, [seconds] * 2, [kind] * 2)
        assert "infrastructure_error, unscored" in site.run("run", plan, code=1).stderr
        assert len(list(killed)) == 2
    (episode,) = saved(site).values()
    assert (episode["score"], episode["error"], len(episode["retries"])) == (None, "SandboxFailed", 1)

    (gate / "open").touch()
    assert "0 to play" in site.run("run", plan).stderr
    site.run("run", plan, "--retry-errors")
    (episode,) = saved(site).values()
    assert (episode["score"], [retry["outcome"] for retry in episode["retries"]]) == (
        1,
        ["infrastructure_error"] * 2,
    )


def test_a_task_that_cannot_start_is_set_aside_and_the_rest_goes_on(site, tmp_path, suite, bubblewrap):
    write_task(suite, "b", files={"environment/Dockerfile": DOCKERFILE + "RUN echo no disk; false"})
    errors = site.run("run", write_plan(tmp_path, runs=2), code=1).stderr
    assert errors.count("task b in bubblewrap") == 1 and "no disk" in errors
    assert sorted(task for _, task in saved(site)) == ["a", "a", "c", "c"]


def test_a_plan_can_require_identical_hardware(site, tmp_path, suite, monkeypatch, pretend_sandbox):
    site.run("run", write_plan(tmp_path, hardware="identical"))
    here = hardware.describe()
    monkeypatch.setattr(hardware, "describe", lambda: "Another machine")
    assert (
        f"needs the hardware {here!r}"
        in site.run("run", write_plan(tmp_path, runs=2, hardware="identical"), code=1).stderr
    )
    site.run("run", write_plan(tmp_path, runs=2))
    site.run("build")
    (page,) = site.public.glob("boards/demo/entries/*.html")
    assert "These runs differ in hardware" in page.read_text()


def test_shards_merge_into_whole_runs(site, tmp_path, suite, monkeypatch, pretend_sandbox):
    plan = write_plan(tmp_path, runs=4, matrix={"agent": ["oracle", "nop"]})
    shards = [SiteFolder(tmp_path / "shards" / str(n)) for n in (1, 2, 3)]
    for n, shard in enumerate(shards, 1):
        monkeypatch.setattr(hardware, "describe", lambda n=n: f"Machine {n // 3}")
        shard.run("run", plan, "--shard", f"{n}/3")
    assert [len(saved(shard)) for shard in shards] == [8, 8, 8]

    result = site.run("import", tmp_path / "shards")
    assert "8 runs (8 new), 2 entries, 24 episodes, 24 traces" in result.stdout
    assert "warning" not in result.stderr
    ids = {key: episode["source_id"] for shard in shards for key, episode in saved(shard).items()}
    assert {key: episode["source_id"] for key, episode in saved(site).items()} == ids
    assert site.query("select runs, average from entries") == [
        {"runs": 4, "average": 1},
        {"runs": 4, "average": 0},
    ]
    machines = "select coalesce(e.conditions ->> 'hardware', r.conditions ->> 'hardware') as h, count(*) as n"
    assert site.query(f"{machines} from episodes e join runs r using (run_id) group by h order by h") == [
        {"h": "Machine 0", "n": 16},
        {"h": "Machine 1", "n": 8},
    ]
    merged = contents(site.root / "results")
    assert "8 unchanged" in site.run("import", shards[1].root / "results").stdout
    assert "0 to play" in site.run("run", plan).stderr
    assert contents(site.root / "results") == merged

    rival = SiteFolder(tmp_path / "rival")
    rival.run("run", plan, "--shard", "1/8")
    assert "has other attempts at tasks" in site.run("import", rival.root, code=1).stderr
    assert contents(site.root / "results") == merged
