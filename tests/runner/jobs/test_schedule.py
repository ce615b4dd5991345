"""The order of play, stopping early, and replaying tasks that changed."""

import json
import re

import numpy as np
import pytest
import yaml

from bench.stopping import replay, simulated
from runner.jobs.stopping import half_width
from tests.sites import SiteFolder, contents
from tests.task_folders import write_plan, write_task

pytestmark = pytest.mark.usefixtures("pretend_sandbox")
BOTH = {"agent": ["oracle", "nop"]}


@pytest.fixture
def suite(tmp_path):
    for name in "abcd":
        write_task(tmp_path / "suite", name)
    return tmp_path / "suite"


def order(site, plan, *flags):
    """The agent, attempt and task of each episode, as they were played."""
    return re.findall(r"\] (\w+)-\w+-(\d) (\w):", site.run("run", plan, *flags).stderr)


def test_entries_take_turns_and_each_task_is_played_once_before_any_twice(site, tmp_path, suite):
    played = order(site, write_plan(tmp_path, runs=2, matrix=BOTH))
    assert [attempt for _, attempt, _ in played] == ["1"] * 8 + ["2"] * 8
    assert all(a[1:] == b[1:] and a[0] != b[0] for a, b in zip(played[::2], played[1::2], strict=True))
    assert {agent for agent, _, _ in played[::2]} == {"oracle", "nop"}
    assert order(SiteFolder(tmp_path / "same"), write_plan(tmp_path, matrix=BOTH)) == played[:8]
    assert order(SiteFolder(tmp_path / "other"), write_plan(tmp_path, matrix=BOTH, seed=1)) != played[:8]


def test_until_stops_after_a_whole_run_and_a_narrower_width_carries_on(site, tmp_path, suite):
    plan = write_plan(tmp_path, runs=9, concurrency=3, until={"half_width": 50})
    assert "stopped after 2 runs" in site.run("run", plan).stdout
    assert site.query("select runs, average from entries") == [{"runs": 2, "average": 1}]
    assert "0 to play" in site.run("run", plan).stderr
    site.run("run", write_plan(tmp_path, runs=9, until={"half_width": 30}))
    assert site.query("select counted from runs") == [{"counted": True}] * 3
    assert "needs whole runs" in site.run("run", plan, "--shard", "1/2", code=1).stderr


def test_stopping_does_not_look_at_how_high_the_score_is():
    scores, weights = np.random.default_rng(0).random((2, 40)) / 2, np.full(40, 1 / 40)
    assert half_width(scores, weights, 5) == pytest.approx(half_width(scores + 0.5, weights, 5))
    assert half_width(scores, weights, 2) == 0


@pytest.mark.parametrize("tasks", [10, 89])
def test_a_stopped_entry_is_as_near_as_was_asked(tasks):
    cost, held = replay(simulated(tasks, 10, 300), 8)
    assert cost < 0.75 and held >= 0.93


def test_a_smoke_test_does_not_fix_the_task_list(site, tmp_path, suite):
    site.run("run", write_plan(tmp_path, only=["a"], job="smoke"))
    site.run("run", write_plan(tmp_path))
    assert len(site.query("from tasks")) == 4


@pytest.mark.parametrize("pinned", [False, True])
def test_a_changed_task_is_replayed_and_the_old_episode_stays(site, tmp_path, suite, pinned):
    write_task(suite, "b", check="false")
    site.run("run", plan := write_plan(tmp_path))
    file = site.root / "content/benchmarks/demo.yaml"
    if pinned:
        tasks = yaml.safe_load(file.read_text())["tasks"]
        file.write_text(f"# Mine\r\ntasks: {json.dumps(tasks)}\r\n")
    [folder] = site.root.glob("results/demo/*")
    before = contents(folder / "traces")
    write_task(suite, "b", instruction="Mended.")
    assert "add --replay b" in site.run("run", plan, code=1).stderr
    assert [task for *_, task in order(site, plan, "--replay", "b")] == ["b"]
    assert site.query("select average from entries") == [{"average": 1}]
    assert before.items() < contents(folder / "traces").items() and ("# Mine" in file.read_text()) == pinned
    [old] = json.loads((folder / "run.json").read_text())["episodes"][1]["retries"]
    assert old["score"] == 0 and "Write hi" in (folder / old["trace"]).read_text()
    assert "0 errors, 0 warnings" in site.run("validate").stdout
    assert "0 to play" in site.run("run", plan).stderr

    (elsewhere := SiteFolder(tmp_path / "elsewhere")).run("import", site.root / "results")
    assert contents(elsewhere.root / "results").keys() == contents(site.root / "results").keys()


def test_replay_never_replaces_a_grade_of_the_same_task(site, tmp_path, suite):
    site.run("run", plan := write_plan(tmp_path))
    before = contents(site.root / "results")
    assert "a grade is never replaced" in site.run("run", plan, "--replay", "a").stderr
    assert "'z' is no task" in site.run("run", plan, "--replay", "z", code=1).stderr
    assert contents(site.root / "results") == before


def test_a_replayed_version_wins_over_more_runs_of_the_old_one(site, tmp_path, suite):
    site.run("run", write_plan(tmp_path, runs=2, job="theirs"))
    site.run("run", plan := write_plan(tmp_path))
    write_task(suite, "b", instruction="Mended.")
    assert "2 other runs on the old version" in site.run("run", plan, "--replay", "b").stderr
    assert site.query("select changed from runs order by 1") == [{"changed": n} for n in (0, 1, 1)]
