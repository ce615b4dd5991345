"""Which episodes make one run, and which grade holds."""

import json
import shutil
from itertools import permutations

import pytest

from tests.harbor_jobs import Job, by_task, records, write_json
from tests.runner.joining.boards import CASES, play, ranked, tasks
from tests.sites import SiteFolder, contents

FOUR = {"a": 1, "b": 0, "c": 1, "d": 0}


@pytest.mark.parametrize(
    ("case", "size", "scores"),
    [
        ("two-folders", 6, [83.3, 100]),
        ("finished-later", 6, [50, 83.3]),
        ("retried", 4, [75]),
        ("retired-tasks", 3, [33.3, 66.7]),
        ("regrade", 4, [75]),
    ],
)
def test_a_case_makes_its_board_in_every_order(tmp_path, case, size, scores):
    folder = CASES / "harbor" / case
    for number, order in enumerate([[folder], *permutations(sorted(folder.iterdir()))]):
        site = SiteFolder(tmp_path / str(number))
        for job in order:
            site.run("import", job, "--json")
        assert (len(tasks(site)), sorted(ranked(site).values())) == (size, [(1, own) for own in scores])
    before = contents(site.root / "results")
    site.run("import", folder)
    assert contents(site.root / "results") == before
    site.run("validate")


def test_a_lost_try_is_kept_and_a_graded_one_is_never_replaced(site, tmp_path):
    site.run("import", play(tmp_path / "first", FOUR | {"d": None}))
    site.run("import", play(tmp_path / "replay", {"d": 1}, day=2))
    site.run("import", play(tmp_path / "luckier", {"b": 1}, day=3))
    assert ranked(site) == {"m1": (1, 75)}
    whole, stray = sorted(records(site), key=lambda run: -len(run["episodes"]))
    assert [retry["outcome"] for retry in by_task(whole, "retries")["d"]] == ["infrastructure_error"]
    assert by_task(stray, "score") == {"b": 1}


def test_a_whole_job_lends_nothing_to_an_earlier_one(site, tmp_path):
    site.run("import", play(tmp_path / "smoke", {"a": 0}), play(tmp_path / "whole", FOUR, day=2))
    assert ranked(site) == {"m1": (1, 50)}


def test_a_job_that_first_looked_like_a_replay_gives_the_lost_try_back(site, tmp_path):
    site.run("import", play(tmp_path / "first", {"d": None, "a": 1, "b": 1, "c": 1}))
    site.run("import", play(tmp_path / "early/second", {"d": 0}, day=2))
    site.run("import", play(tmp_path / "second", {"d": 0, "a": 0, "b": 0, "c": 0}, day=2))
    runs = site.query("select episodes, unscored, solved from runs order by started_at")
    assert [list(run.values()) for run in runs] == [[4, 1, 3], [4, 0, 0]]


def test_a_trial_that_a_resumed_job_deleted_is_a_retry(site, tmp_path):
    site.run("import", play(tmp_path / "job", FOUR | {"d": None}))
    shutil.rmtree(next((tmp_path / "job").glob("d__*")))
    Job(tmp_path / "job").trial("d", 1, id="played-after-the-resume", started_at="2026-03-02T00:00:00Z")
    site.run("import", tmp_path / "job")
    assert ranked(site) == {"m1": (1, 75)}
    assert site.query("select sum(retries)::int as n, count(*) as m from episodes") == [{"n": 1, "m": 4}]


def test_links_and_rules_follow_a_run_that_was_joined(site, tmp_path):
    site.run("import", play(tmp_path / "second", {"c": 1, "d": 0}, day=2))
    [second] = records(site)
    site.run("import", play(tmp_path / "first", {"a": 1, "b": 0}))
    [whole] = records(site)
    site.write("content/curation.yaml", {"exclusions": [{"match": {"run": second["id"]}, "reason": "No."}]})
    site.run("build")
    assert f"{whole['id']}.html" in (site.public / f"boards/demo-1.0/runs/{second['id']}.html").read_text()
    assert ranked(site) == {}


def test_an_excluded_job_is_not_completed(site, tmp_path):
    site.run("import", play(tmp_path / "broken", dict.fromkeys(FOUR)))
    site.write("content/curation.yaml", {"exclusions": [{"match": {"source": "broken"}, "reason": "Down."}]})
    site.run("import", play(tmp_path / "again", FOUR, day=2))
    assert ranked(site) == {"m1": (1, 50)}


def test_the_spelling_of_a_version_splits_neither_a_run_nor_an_entry(site, tmp_path):
    site.run("import", play(tmp_path / "one", {"a": 1, "b": 0}, version="v1.4.0"))
    site.run("import", play(tmp_path / "two", {"c": 1, "d": 0}, day=2, version="unknown"))
    site.run("import", play(tmp_path / "three", FOUR, day=3, version="1.4.0"))
    assert ranked(site) == {"m1": (2, 50)}
    site.run("import", play(tmp_path / "four", FOUR, day=4, version="1.5.0"))
    assert len(site.query("from entries")) == 2


def test_a_chosen_reward_stays_chosen(site, tmp_path):
    site.run("import", CASES / "harbor/two-rewards", "--reward", "strict")
    site.run("import", CASES / "harbor/two-rewards")
    assert site.query("select average from entries") == [{"average": 0}]

    other = SiteFolder(tmp_path / "other")
    rewards = {"reward": 1, "strict": 0}
    other.run("import", play(tmp_path / "one", {"a": rewards}), "--reward", "strict")
    other.run("import", play(tmp_path / "two", {"a": rewards}, model="m2"))
    assert ranked(other) == {"m1": (1, 0), "m2": (1, 0)}
    other.run("import", tmp_path / "one", tmp_path / "two", "--reward", "reward")
    assert ranked(other) == {"m1": (1, 100), "m2": (1, 100)}


def test_another_set_moves_the_episodes_and_doubles_none(site, tmp_path):
    (table := tmp_path / "scores.csv").write_text("task,score\na,1\nb,0\nc,1\nd,0\n")
    for model in ("first", "second"):
        site.run("import", table, "--benchmark", "demo-1.0", "--set", f"model={model}")
    for variant in ("x", "y"):
        site.run("import", play(tmp_path / "job", FOUR), "--set", f"variant={variant}")
    site.run("import", tmp_path / "job")
    assert ranked(site) == {"second": (1, 50), "m1": (1, 50)}
    assert [run["settings"].get("variant") for run in records(site)] == [None, "y"]


def test_two_models_that_score_alike_in_two_files_stay_apart(site, tmp_path):
    for model in ("first", "second"):
        (table := tmp_path / model / "results.csv").parent.mkdir()
        table.write_text("task,score\na,1\nb,0\n")
        site.run("import", table, "--benchmark", "b", "--set", f"model={model}")
    assert ranked(site) == {"first": (1, 50), "second": (1, 50)}


def test_a_table_under_another_name_counts_once_even_when_it_has_grown(site, tmp_path):
    text = "model,task,score\nm,a,1\nm,b,0\n"
    for name, rows, runs in (("monday", "", 1), ("copy", "", 1), ("tuesday", "m,a,0\nm,b,1\n", 2)):
        (table := tmp_path / f"{name}.csv").write_text(text + rows)
        site.run("import", table, "--benchmark", "b")
        assert ranked(site) == {"m": (runs, 50)}


@pytest.mark.parametrize("scrub", ["edit", "delete", "delete and unname"])
def test_what_the_maintainer_scrubbed_does_not_return(site, tmp_path, scrub):
    job = Job(tmp_path / "job")
    step = {"step_id": 1, "source": "agent", "message": "The door code is swordfish."}
    write_json(job.trial("a") / "agent/trajectory.json", {"steps": [step]})
    site.run("import", job.path)
    [trace], [record] = site.root.rglob("trajectory.json"), site.root.rglob("run.json")
    if scrub == "edit":
        trace.write_text(trace.read_text().replace("swordfish", "[gone]"))
    else:
        trace.unlink()
    if scrub == "delete and unname":
        run = json.loads(record.read_text())
        del run["episodes"][0]["trace"]
        write_json(record, run)
    job.trial("b")
    site.run("import", job.path)
    assert not [name for name, data in contents(site.root).items() if b"swordfish" in data]
    assert tasks(site) == ["a", "b"]


def test_a_table_of_the_same_name_adds_trials_and_changes_no_grade(site, tmp_path):
    table = tmp_path / "results.csv"
    for rows, code in (("1,a,1\n1,b,1", 0), ("2,a,0\n2,b,0", 0), ("2,a,1\n2,b,0", 1)):
        table.write_text(f"trial,task,score\n{rows}\n")
        said = site.run("import", table, "--benchmark", "b", "--set", "model=m", code=code).stderr
    assert "differs in a from the stored run" in said
    assert ranked(site) == {"m": (2, 50)}


@pytest.mark.parametrize(("case", "score"), [("rescored", 25), ("retry", 100)])
def test_inspects_later_log_holds_in_either_order(tmp_path, case, score):
    for number, order in enumerate(permutations(sorted((CASES / "inspect" / case).iterdir()))):
        site = SiteFolder(tmp_path / str(number))
        for log in order:
            site.run("import", log, "--json")
        assert (list(ranked(site).values()), len(records(site))) == ([(1, score)], 1)


def regrade(folder, of, scores, day, **more):
    job = Job(folder, datasets=[{"path": "/data/fixed"}])
    for task, score in scores.items():
        origin = {"source_trial": {"trial_id": f"{of}-{task}".rjust(20, "0"), "action": "regrade"}}
        when = dict.fromkeys(("started_at", "finished_at"), f"2026-03-{day:02}T10:00:00Z")
        name = f"{folder.name}-{task}".rjust(20, "0")
        trial = job.trial(task, score, dataset="fixed", config=origin, id=name, **when, **more)
        write_json(trial / "verifier/test-stdout.txt", f"swordfish on day {day}")
    return folder


def test_the_last_of_a_chain_of_regrades_holds_in_any_order_and_from_any_folder(tmp_path):
    jobs = [
        play(tmp_path / "played", dict.fromkeys(FOUR, 0)),
        regrade(tmp_path / "second", "played", dict.fromkeys(FOUR, 1), 2),
        regrade(tmp_path / "third", "second", FOUR, 3),
    ]
    for number, order in enumerate(permutations(jobs)):
        site = SiteFolder(tmp_path / str(number))
        for job in order:
            site.run("import", job, "--json")
        assert site.query("select benchmark, score from runs") == [{"benchmark": "demo-1.0", "score": 0.5}]


def test_a_replay_completes_the_restart_and_not_the_job_that_was_given_up(site, tmp_path):
    site.run("import", play(tmp_path / "given-up", {"a": 1, "b": None, "c": None, "d": None}))
    site.run("import", play(tmp_path / "restart", FOUR | {"d": None}, day=2))
    site.run("import", play(tmp_path / "replay", {"d": 0}, day=3))
    assert ranked(site) == {"m1": (1, 50)}


def test_a_scrubbed_secret_returns_neither_with_a_regrade_nor_in_another_benchmark(site, tmp_path):
    job = regrade(tmp_path / "second", "played", FOUR, 2)
    site.run("import", job, "--json")
    for path in site.root.rglob("verifier.txt"):
        path.write_text("[gone]")
    site.run("import", job, "--benchmark", "mine")
    site.run("import", regrade(tmp_path / "third", "played", dict.fromkeys(FOUR, 1), 3))
    assert not [name for name, data in contents(site.root).items() if b"swordfish" in data]
    assert {row["score"] for row in site.query("select score from runs")} == {0.5, 1}


@pytest.mark.parametrize("heading", ["model", "run"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_table_and_its_parts_count_once(site, tmp_path, order, heading):
    first, second = ([(run, f"t{n},{int(n < 3 * run)}") for n in range(12)] for run in (1, 2))
    for name, rows in [("a", first[:8]), ("b", first[8:]), ("c", second), ("all", first + second)][::order]:
        is_named = name == "all" and heading == "run"
        lines = [f"{row},m,{run}" if is_named else f"{row},m" for run, row in rows]
        (table := tmp_path / f"{name}.csv").write_text(
            "\n".join(["task,score,model" + ",run" * is_named, *lines])
        )
        site.run("import", table, "--benchmark", "b")
    assert ranked(site) == {"m": (2, 37.5)}


def test_an_older_record_keeps_its_reward_and_gains_what_is_now_read(site):
    site.run("import", CASES / "harbor/two-rewards", "--reward", "strict")
    [path], [run] = site.root.rglob("run.json"), records(site)
    del run["source"]["reward"], run["settings"]["model"]
    write_json(path, run)
    site.run("import", CASES / "harbor/two-rewards")
    assert list(ranked(site).values()) == [(1, 0)]
