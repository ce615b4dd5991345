import json

import pytest

from tests.conftest import ROOT
from tests.runner.importers.outside import records, write

CASE = ROOT / "tests/cases/formats/terminal-bench-1"
METADATA = {
    "run_id": "r",
    "uuid": "job-1",
    "dataset_path": "/home/zelda/puzzles",
    "agent_name": "terminus",
    "model_name": "acme/m",
    "n_attempts": 2,
    "task_ids": ["a", "b", ".DS_Store"],
}


def trial(task, attempt, is_resolved, **more):
    names = {"id": f"{task}-{attempt}", "trial_name": f"{task}.{attempt}-of-2.r", "task_id": task}
    return names | {"is_resolved": is_resolved, "failure_mode": "unset", "instruction": "Do it"} | more


def add_trial(job, row):
    return write(job / row["task_id"] / row["trial_name"] / "results.json", row).parent


def board(site):
    return [tuple(row.values()) for row in site.query("SELECT model, runs, worst, best FROM entries")]


@pytest.mark.parametrize("source", [CASE, CASE / "results.json"])
def test_the_score_is_the_harnesss_accuracy(site, source):
    site.run("import", source)
    assert board(site) == [("alpha", 1, 0.5, 0.5)]
    [run] = records(site)
    assert run["benchmark"] == "demo-0.1"
    episodes = site.query("SELECT outcome, input_tokens FROM episodes ORDER BY task")
    assert [e["outcome"] for e in episodes] == ["finished", "timeout", "verifier_error", "finished"]
    assert {e["input_tokens"] for e in episodes} == {900}


def test_results_alone_ask_for_the_model(site, tmp_path):
    path = write(tmp_path / "in/results.json", (CASE / "results.json").read_text())
    assert "--set model=NAME" in site.run("import", path, code=1).stderr
    site.run("import", path, "--set", "model=m")
    assert board(site) == [("m", 1, 0.5, 0.5)]


def test_a_job_without_a_summary_is_completed_by_a_later_import(site, tmp_path):
    job = write(tmp_path / "job/run_metadata.json", METADATA).parent
    rows = [trial("b", 2, False), trial("a", 1, True), trial("a", 2, True), trial("b", 1, True)]
    for row in rows[:3]:
        add_trial(job, row)
    site.run("import", job)
    assert [run["source"]["unfinished"] for run in records(site)] == [True, True]
    write(job / "results.json", {"id": "x", "results": rows})
    site.run("import", job)
    assert board(site) == [("m", 2, 0.5, 1)]
    assert {(run["benchmark"], run["source"]["folder"]) for run in records(site)} == {("puzzles", "puzzles")}


def test_a_crash_of_the_harness_is_unscored(site, tmp_path):
    job = write(tmp_path / "job/run_metadata.json", METADATA).parent
    crash = {"failure_mode": "unknown_agent_error"}
    rows = [trial("a", 1, None, **crash), trial("b", 1, False, **crash), trial(".DS_Store", 1, None, **crash)]
    write(job / "results.json", {"results": rows})
    site.run("import", job)
    episodes = site.query("SELECT score, outcome FROM episodes ORDER BY task")
    assert [tuple(e.values()) for e in episodes] == [(None, "infrastructure_error"), (0, "agent_error")]


def test_the_lock_gives_settings_and_logs_give_traces(site, tmp_path):
    job, key = write(tmp_path / "job/run_metadata.json", METADATA).parent, "plain-own-secret"
    arguments = {"no_rebuild": False, "model_name": "acme/m", "temperature": 0.5, "api_key": key}
    lock = {"agent": {"extra_kwargs": arguments}, "run_config": {"global_agent_timeout_sec": 60.0}}
    write(job / "tb.lock", {"lockfile_version": "1.0"} | lock)
    times = {"agent_started_at": "2025-07-12T00:02:00+00:00", "agent_ended_at": "2025-07-12T00:03:30+00:00"}
    first = add_trial(job, trial("a", 1, True, total_input_tokens=0, **times))
    write(first / "agent-logs/episode-0/prompt.txt", "Begin")
    write(first / "agent-logs/episode-0/response.json", '{"commands": []}')
    write(first / "panes/post-test.txt", "PASSED")
    write(add_trial(job, trial("b", 1, False)) / "panes/post-agent.txt", f"$ echo {key}")
    site.run("import", job)
    [run] = records(site)
    named = {"agent": "terminus", "model": "m", "provider": "acme", "sandbox": "docker"}
    assert run["settings"] == named | {"temperature": 0.5, "timeout": 60}
    assert (run["episodes"][0]["seconds"], run["episodes"][0].get("input_tokens")) == (90, None)
    traces = [json.loads(p.read_text()) for p in sorted(site.root.glob("results/*/*/traces/*/*.json"))]
    messages = [[step["message"] for step in trace["steps"]] for trace in traces]
    assert messages == [["Begin", '{"commands": []}'], ["Do it", "$ echo [redacted]"]]
    assert [path.read_text() for path in site.root.glob("results/*/*/traces/a/*.txt")] == ["PASSED"]
