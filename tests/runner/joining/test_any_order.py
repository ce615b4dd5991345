"""Any order, split or repeat of imports gives the same board."""

import random
import shutil
from datetime import datetime, timedelta
from itertools import zip_longest

import pytest

from generator.site import open_site
from runner.joining.runs import attempts_of, sort_into_runs
from runner.joining.series import take_apart
from runner.records.schema import Run
from runner.records.store import Filed
from tests.harbor_jobs import Job
from tests.sites import SiteFolder

TASKS = [f"task-{n}" for n in range(6)]


def board(site):
    with open_site(site.root) as opened:
        opened.database.compute()
        rows = opened.database.rows
        return (
            rows("select task from tasks"),
            rows("select model, runs, solid, worst, average, best, ceiling, ci_low from entries"),
            rows(
                """select r.settings ->> 'model' as model, counted,
                list((task, e.score, retries) order by task) as episodes
                from runs r join episodes e using (run) group by run, 1, 2 order by all"""
            ),
        )


def trials(chance):
    """Two models, with up to three attempts at each task, in an order that mixes the attempts."""
    played = [(m, t) for m in ("a", "b") for _ in range(chance.randint(1, 3)) for t in TASKS]
    chance.shuffle(played)
    start = datetime(2026, 3, 1)
    return [
        {"model": model, "task": task, "reward": chance.choice((0, 1, 0.5))}
        | {"id": f"{chance.getrandbits(128):032x}", "started_at": f"{start + timedelta(minutes=n)}Z"}
        for n, (model, task) in enumerate(played)
    ]


def write(folder, played, dataset="demo"):
    job = Job(folder, datasets=[{"path": f"/data/{dataset}"}])
    for trial in played:
        job.trial(dataset=dataset, **trial)
    return folder


def import_somehow(site, sources, chance, *options):
    """In any order, some together and some twice."""
    waiting = [*sources, *chance.sample(sources, 2)]
    chance.shuffle(waiting)
    while waiting:
        site.run(
            "import",
            *(waiting.pop() for _ in range(min(len(waiting), chance.randint(1, 3)))),
            *options,
            "--json",
        )
    return board(site)


@pytest.mark.parametrize("seed", range(3))
def test_jobs_split_by_task_give_the_board_of_one_job(tmp_path, seed):
    chance = random.Random(seed)
    played = trials(chance)
    whole = SiteFolder(tmp_path / "whole")
    whole.run("import", write(tmp_path / "all", played))
    shard = {(model, task): chance.randrange(3) for model in "ab" for task in TASKS}
    shards = [[t for t in played if shard[t["model"], t["task"]] == n] for n in range(3)]
    jobs = [write(tmp_path / f"job-{n}", own) for n, own in enumerate(shards) if own]
    jobs.append(shutil.copytree(jobs[0], tmp_path / "copy"))
    assert import_somehow(SiteFolder(tmp_path / "split"), jobs, chance) == board(whole)
    assert len(board(whole)[1]) == 2


def dealt(jobs):
    """The runs that some jobs' trials make, each as the ids of its trials."""
    runs = []
    for number, played in enumerate(jobs):
        attempts = [[trial for trial in played if trial["task"] == task] for task in TASKS]
        for attempt, own in enumerate(zip_longest(*attempts), 1):
            episodes = [
                {"task": t["task"], "score": t["reward"], "source_id": t["id"], "started_at": t["started_at"]}
                for t in filter(None, own)
            ]
            record = {"schema_version": 1, "benchmark": "b", "id": f"job{number}-{attempt}"}
            record |= {"settings": {"model": "m"}, "source": {"format": "harbor", "attempt": attempt}}
            runs.append(Filed(Run.parse(record | {"episodes": episodes}, "test"), {}))
    attempts = [share for own in take_apart(runs, are_stored=False).values() for share in attempts_of(own)]
    return sorted(
        sorted(slot[-1].episode.source_id for slot in draft.slots.values())
        for draft in sort_into_runs(attempts)
    )


def test_trials_split_anyhow_make_the_runs_of_one_job():
    """A job that holds a whole run keeps it, so such splits are left out."""
    checked = 0
    for seed in range(300):
        chance = random.Random(seed)
        played = [trial for trial in trials(chance) if trial["model"] == "a"]
        shard = [chance.randrange(chance.randint(2, 5)) for _ in played]
        jobs = [[trial for trial, own in zip(played, shard, strict=True) if own == n] for n in range(5)]
        if all(len({trial["task"] for trial in job}) < len(TASKS) for job in jobs):
            assert dealt(jobs) == dealt([played]), seed
            checked += 1
    assert checked > 200


@pytest.mark.parametrize("seed", range(4))
def test_untidy_jobs_give_one_board_in_any_order(tmp_path, seed):
    """With lost episodes and their replays, unfinished copies, a smoke test and tasks that moved."""
    chance = random.Random(seed)
    played = trials(chance)
    lost = chance.sample(played, 3)
    replays = [t | {"id": t["id"][::-1], "started_at": t["started_at"].replace("-03-", "-04-")} for t in lost]
    for trial in lost:
        trial |= {"reward": None, "error": "EnvironmentStartTimeoutError"}
    first = [trial for trial in played if trial["model"] == "a"]
    second = [trial for trial in played if trial["model"] == "b"]
    jobs = [
        write(tmp_path / "early/a", first[:3], "old-name"),
        write(tmp_path / "a", first, "old-name"),
        write(tmp_path / "b-1", [trial for trial in second if trial["task"] < "task-3"], "easy"),
        write(tmp_path / "b-2", [trial for trial in second if trial["task"] >= "task-3"], "hard"),
        write(tmp_path / "replays", replays, "new-name"),
        write(tmp_path / "smoke", [first[0] | {"model": "c", "id": "s" * 20}], "old-name"),
    ]
    one, other = (import_somehow(SiteFolder(tmp_path / name), jobs, chance) for name in ("one", "other"))
    assert one == other
    listed, entries, runs = one
    assert [row["task"] for row in listed] == TASKS
    assert {e["model"]: e["runs"] for e in entries} == {"a": len(first) / 6, "b": len(second) / 6}
    assert sum(retries for run in runs for _, _, retries in run["episodes"]) == 3


@pytest.mark.parametrize("seed", range(3))
def test_tables_split_anyhow_give_the_board_of_one_table(tmp_path, seed):
    chance = random.Random(seed)
    rows = [f"{m},{r},{t},{chance.randint(0, 1)}\n" for m in "ab" for r in (1, 2, 3) for t in TASKS]

    def table(name, own):
        (path := tmp_path / f"{name}.csv").write_text("model,run,task,score\n" + "".join(own))
        return path

    whole = SiteFolder(tmp_path / "whole")
    whole.run("import", table("all", rows), "--benchmark", "b")
    chance.shuffle(rows)
    cuts = [0, *sorted(chance.sample(range(1, len(rows)), 2)), len(rows)]
    files = [table(f"part-{n}", rows[cuts[n] : cuts[n + 1]]) for n in range(3)]
    files.append(table("overlap", rows[cuts[1] - 1 : cuts[2] + 1]))
    assert import_somehow(SiteFolder(tmp_path / "split"), files, chance, "--benchmark", "b") == board(whole)
