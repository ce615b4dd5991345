"""How jobs split into runs, and what importing again does."""

import json
import shutil

import pytest

from tests.harbor_jobs import Job, by_task, imported, records, write_json
from tests.sites import contents


def statuses(site, *sources):
    return [row["status"] for row in json.loads(site.run("import", *sources, "--json").stdout)]


def test_agents_arguments_datasets_and_attempts_make_runs_of_their_own(site, job):
    job.trial("a", 0.2, minute=9)
    job.trial("a", 0.1, minute=3)
    job.trial("a", 0.3, agent="other")
    job.trial("a", 0.4, kwargs={"temperature": 0})
    job.trial("a", 0.5, dataset="second")
    found = {
        run["episodes"][0]["score"]: (
            run["benchmark"],
            run["settings"]["agent"],
            run["settings"].get("temperature"),
            run["source"].get("attempt", 1),
        )
        for run in imported(site, job)
    }
    assert found == {
        0.1: ("demo-1.0", "terminus-2", None, 1),
        0.2: ("demo-1.0", "terminus-2", None, 2),
        0.3: ("demo-1.0", "other", None, 1),
        0.4: ("demo-1.0", "terminus-2", 0, 1),
        0.5: ("second", "terminus-2", None, 1),
    }
    assert "holds several datasets" in site.run("import", job.path, "--benchmark", "one", code=1).stderr


def test_attempts_that_start_together_are_ordered_by_trial_id(site, job):
    job.trial("a", 0, minute=1, id="z")
    job.trial("a", 1, minute=1, id="y")
    assert [by_task(run, "source_id") for run in imported(site, job)] == [{"a": "y"}, {"a": "z"}]


def test_a_benchmark_file_is_added_with_the_datasets_name_and_digests(site, job):
    job.trial("a")
    assert [run["benchmark"] for run in imported(site, job, "--benchmark", "mine")] == ["mine"]
    written = (site.root / "content/benchmarks/mine.yaml").read_text()
    assert "title: demo\nversion: '1.0'\nallowance: 10%\n" in written
    assert written.endswith("tasks:\n- name: a\n  digest: sum-of-a\n")


def test_importing_twice_or_from_elsewhere_changes_nothing(site, job, tmp_path):
    write_json(job.trial("a") / "agent/trajectory.json", {"steps": []})
    assert statuses(site, job.path) == ["new"]
    before = contents(site.root)
    moved = shutil.copytree(job.path, tmp_path / "deep/er/renamed")
    assert statuses(site, job.path) == statuses(site, moved.parent.parent) == ["unchanged"]
    assert "is a copy of first" in site.run("import", job.path, moved).stderr
    assert contents(site.root) == before


def test_a_tree_of_many_jobs(site, tmp_path):
    for number in range(9):
        Job(tmp_path / f"tree/{number % 2}/job-{number}").trial("a", number / 10)
    assert "demo-1.0: 9 runs (9 new), 1 entry, 9 episodes" in site.run("import", tmp_path / "tree").stdout
    scores = {run["source"]["path"]: run["episodes"][0]["score"] for run in records(site)}
    assert scores == {f"{number % 2}/job-{number}": number / 10 for number in range(9)}


def test_an_unfinished_job_is_completed_under_the_same_id(site, job, tmp_path):
    job.lock(["a", "b", "c"])
    job.trial("a", version="unknown")
    (job.trial("b") / "result.json").unlink()
    job.summary(3, finished=False)
    early = shutil.copytree(job.path, tmp_path / "early")
    warnings = site.run("import", job.path).stderr
    assert "has not finished: 1 of 3 trials" in warnings
    assert "b__0000002: has no result.json" in warnings
    [before] = site.query("select run_id, reason from runs")
    assert before["reason"] == "It lacks 2 of the 3 tasks."

    job.trial("b", minute=0)
    job.trial("c", 0, config={"job_id": "resumed"})
    job.summary(3)
    assert statuses(site, job.path) == ["updated"]
    assert statuses(site, early) == ["unchanged"]
    assert site.query("select run_id, counted, solved from runs") == [
        {"run_id": before["run_id"], "counted": True, "solved": 2}
    ]


def test_a_trial_that_ends_late_takes_its_place_and_none_counts_twice(site, job):
    write_json(job.trial("a", 1, minute=5) / "agent/trajectory.json", {"steps": []})
    site.run("import", job.path)
    job.trial("a", 0, minute=1)
    first, second = imported(site, job)
    assert (by_task(first, "source_id"), by_task(second, "source_id")) == ({"a": "trial-2"}, {"a": "trial-1"})
    assert [path.parts[-4] for path in site.root.rglob("trajectory.json")] == [second["id"]]


def test_a_summary_that_disagrees_is_reported_and_not_believed(site, job):
    job.trial("a", 1)
    job.trial("b", 0, error="AgentTimeoutError")

    def claim(trials, passed, errors):
        stats = {"reward": {"1.0": passed}}
        one = {"n_errors": errors, "metrics": [{"mean": len(passed) / 2}], "reward_stats": stats}
        job.summary(trials, evals={"key": one})
        return site.run("import", job.path).stderr

    assert "warning" not in claim(2, ["a"], 1)
    assert (
        "disagrees with its trials: it counts 3 trials, and 2 were read; its rewards add up to 2, theirs "
        "to 1; its mean is 100.0%, theirs 50.0%; it counts 0 errors, they hold 1."
    ) in claim(3, ["a", "b"], 0)
    assert by_task(records(site)[0], "score") == {"a": 1, "b": 0}


@pytest.mark.parametrize(
    "damage",
    [
        b'{"task_name": "b", "conf',
        b"",
        b"[]",
        b"\xff\x00\xfe",
        b'{"task_name": ""}',
        b'{"task_name": "b", "x": ' + b"[" * 100_000,
        {"agent_result": {"n_output_tokens": -5}},
        {"verifier_result": {"rewards": "all"}},
    ],
    ids=range(8),
)
def test_one_unreadable_trial_loses_no_other(site, job, damage):
    job.trial("a")
    file = job.trial("b", **(damage if isinstance(damage, dict) else {})) / "result.json"
    if isinstance(damage, bytes):
        file.write_bytes(damage)
    assert f"error: {file}: " in site.run("import", job.path, code=1).stderr
    [run] = records(site)
    assert (by_task(run, "score"), run["tasks"]) == ({"a": 1}, ["a", "b"])


def test_trials_are_enough_without_the_jobs_own_files(site, job):
    file = job.trial("a") / "result.json"
    file.write_bytes(file.read_text().encode("utf-16"))
    (job.path / "config.json").write_text("{")
    assert "The trials were imported without it" in site.run("import", job.path).stderr
    assert [(run["benchmark"], by_task(run, "score")) for run in records(site)] == [("demo", {"a": 1})]


def test_a_wrong_source_is_reported_and_the_others_are_imported(site, job, tmp_path):
    job.trial("a")
    (tmp_path / "empty").mkdir()
    errors = site.run("import", tmp_path / "absent", tmp_path / "empty", job.path, code=1).stderr
    assert "absent: does not exist" in errors
    assert "empty: holds no results" in errors
    assert len(records(site)) == 1


def test_only_a_local_folder_is_named_as_one(site, job):
    job.trial("registry")
    job.trial("local", dataset="drafts")
    job.trial("loose", dataset=None)
    job.trial("git", dataset="cloned", task_id={"path": "git", "git_url": "https://example.org/tasks"})
    job.trial("package", dataset="acme/set", config={"task": {"name": "acme/package"}})
    assert {run["tasks"][0]: run["source"].get("folder") for run in imported(site, job)} == {
        "registry": None,
        "local": "drafts",
        "loose": "adhoc",
        "git": None,
        "package": None,
    }


def test_one_benchmark_can_name_several_local_folders(site, job):
    job.trial("a", dataset="drafts")
    job.trial("b", dataset="final")
    assert {run["benchmark"] for run in imported(site, job, "--benchmark", "one")} == {"one"}


@pytest.mark.parametrize(("finished", "lost"), [(True, False), (True, True), (False, False)])
def test_a_job_that_stopped_short_is_marked(site, job, finished, lost):
    job.trial("a")
    if lost:
        (job.trial("b") / "result.json").unlink()
    job.summary(2, finished=finished)
    [run] = imported(site, job)
    assert run["source"].get("unfinished", False) == (lost or not finished)


def test_a_regrade_names_the_trial_that_it_graded(site, job):
    origin = {"action": "regrade", "type": "local", "path": "/jobs/old"}
    regrade = {"finished_at": "2026-03-02T10:00:00Z", "agent_execution": None}
    job.trial("a", config={"source_trial": origin | {"trial_id": "first-a"}}, error="OddError", **regrade)
    folder = job.trial("b", config={"source_trial": origin}, **regrade)
    write_json(folder / "lock.json", {"source_trial": origin | {"trial_id": "first-b"}})
    [run] = imported(site, job)
    assert by_task(run, "source_id") == {"a": "first-a", "b": "first-b"}
    assert by_task(run, "regrade_ids") == {"a": ["trial-1"], "b": ["trial-2"]}
    assert by_task(run, "graded_at") == dict.fromkeys("ab", "2026-03-02T10:00:00Z")
    assert by_task(run, "outcome")["a"] == "agent_error"
