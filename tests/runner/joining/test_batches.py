"""Joining in batches stores what joining all at once does."""

from itertools import permutations

import pytest

from runner.importers.base import Options
from runner.importers.ingest import convert_job
from runner.importers.search import find_jobs
from runner.joining import batches
from runner.joining.intake import importing, take_in
from runner.records.ids import entry_id
from runner.records.store import stored_runs


@pytest.fixture(autouse=True, params=[1, batches.BATCH_EPISODES])
def batch_size(request, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_EPISODES", request.param)


def take(site, tables):
    """Imports the tables together, and returns the causes of their problems."""
    for name, rows in tables.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text("\n".join(("model,task,score", *rows.split())))
    jobs = [job for name in tables for job in find_jobs(site / name, site / name)]
    with importing(site) as scratch:
        arrivals = [convert_job(job, Options(benchmark="b"), scratch, lambda *_: ()) for job in jobs]
        take_in(site, arrivals, scratch, lambda runs: [entry_id(run.settings) for run in runs], True)
    return [problem.cause for arrival in arrivals for problem in arrival.problems]


def stored(site):
    runs = stored_runs(site, "b")
    return sorted(((run.settings["model"], {e.task: e.score for e in run.episodes}) for run in runs), key=str)


def test_an_entrys_files_meet_in_one_batch(tmp_path):
    assert take(tmp_path, {"one.csv": "m,a,1 n,a,0"}) == []
    assert take(tmp_path, {"two.csv": "n,b,1 m,b,0", "three.csv": "m,c,1"}) == []
    assert stored(tmp_path) == [("m", {"a": 1, "b": 0, "c": 1}), ("n", {"a": 0, "b": 1})]


def test_a_job_that_is_refused_in_a_later_batch_adds_nothing(tmp_path):
    take(tmp_path, {"one.csv": "m,a,1 n,a,0"})
    [cause] = take(tmp_path, {"one.csv": "m,a,1 m,b,1 n,a,1", "two.csv": "o,a,1"})
    assert cause.startswith("differs in a from the stored run")
    assert stored(tmp_path) == [("m", {"a": 1}), ("n", {"a": 0}), ("o", {"a": 1})]


SAME, OTHER = "m,a,1 m,b,1", "m,a,0 m,b,0"


@pytest.mark.parametrize(
    ("tables", "runs"),
    [
        ({"run1.csv": SAME, "run2.csv": SAME, "run3.csv": OTHER}, 3),
        ({"run1/m.csv": SAME, "run2/m.csv": SAME, "run2/copy.csv": SAME}, 2),
        ({"Seed_1/m.csv": SAME, "Seed_2/m.csv": OTHER, "old/m.csv": SAME}, 2),
        ({"m_seed-0.csv": SAME, "m_Seed-1.csv": SAME, "latest.csv": SAME}, 2),
        ({"run1.csv": SAME, "run2.csv": SAME, "both.csv": f"{SAME} {SAME}"}, 2),
        ({"run1.csv": SAME, "run1 (2).csv": SAME, "run01.csv": SAME}, 1),
        ({"run1.csv": SAME, "run2.csv": f"{SAME} {OTHER}"}, 2),
        ({"run-20260301.csv": SAME, "run-20260302.csv": SAME}, 1),
        ({"run1.csv": "m,a,1", "run2.csv": "m,b,1"}, 1),
    ],
)
def test_equal_rows_are_two_runs_if_their_files_are_named_so(tmp_path, tables, runs):
    for number, order in enumerate(permutations(tables)):
        (site := tmp_path / str(number)).mkdir()
        for name in order:
            take(site, {name: tables[name]})
        assert len(stored(site)) == runs, order
    take(site, tables)
    take(tmp_path, tables)
    assert stored(tmp_path) == stored(site)


def test_a_job_is_a_copy_only_if_all_of_it_is(tmp_path):
    tables = {"one.csv": "m,a,1 n,a,0", "two.csv": "m,a,1 n,a,0", "three.csv": "m,a,1 o,a,1"}
    assert take(tmp_path, tables) == ["is a copy of one.csv"]
