import json

import numpy as np
import pytest

from runner.base.problems import InputError
from runner.experiments.grading import grade
from runner.experiments.grid import Grid
from runner.experiments.lab import Lab, NotAccepted
from runner.records.reference import Reference
from tests.experiments import TABLES, write_suite
from tests.sites import contents


@pytest.fixture
def lab():
    return Lab(Reference(**TABLES[0]), 2, {}, {})


def test_repeats_are_free_and_a_batch_over_budget_is_refused_whole(lab):
    assert lab.measure(["0001", "0001", "1111"]) == {m: TABLES[0]["truth"][m] for m in ("0001", "1111")}
    with pytest.raises(NotAccepted, match="2 new masks and the budget has 1 left"):
        lab.measure(["0010", "0100"])
    lab.measure(["0001", "0100"])
    assert ([m.mask for m in lab.record().measurements], lab.left) == (["0000", "1111", "0001", "0100"], 0)


@pytest.mark.parametrize("change", [{"0010": 1.5}, {"0010": "0.5"}, {"0010": float("nan")}, {"010": 0.5}])
def test_a_bad_table_is_refused_and_may_be_sent_again(lab, change):
    good = dict.fromkeys(lab.masks, 0.5)
    with pytest.raises(NotAccepted, match="010"):
        lab.submit(good | change)
    assert lab.record().predictions is None
    lab.submit(good)
    with pytest.raises(NotAccepted, match="over"):
        lab.measure(["0010"])


def test_grades_equal_those_worked_out_on_paper():
    # True effects 0.4, 0.6, 0.1 and 0.3; predicted 0.4, 0.2, 0.1 and -0.1.
    result = grade(Grid(2), np.array([0.1, 0.2, 0.5, 0.8]), np.array([0.1, 0.2, 0.5, 0.4]))
    figures = (result.effect_recovery, result.effect_error, result.interaction_error, result.grid_error)
    assert (*figures, result.regret) == pytest.approx((1 - 0.2 / 0.35, 0.2, 0.4, 0.1, 0.3))
    assert (result.choice, result.exact_optimum, result.strict) == ("10", False, False)
    flat = np.full(4, 0.5)
    assert (grade(Grid(2), flat, flat).effect_recovery, grade(Grid(2), flat, flat).choice) == (1, "00")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"inactive": {"A": "B=0"}}, "inactive option that matters"),
        ({"inactive": {"Z": "B=0"}}, "Name options from A to D"),
        ({"truth": {"00": 0, "01": 0, "11": 1}}, "not a whole table"),
    ],
)
def test_a_broken_reference_is_refused(change, words):
    with pytest.raises(InputError, match=words):
        Reference.parse(TABLES[0] | change, "p.json")


def plan(site, **more):
    if not (suite := site.root / "suite").exists():
        write_suite(suite)
    return site.write("plan.yaml", {"benchmark": "lab", "tasks": "suite", "settings": {"budget": 4}} | more)


def test_the_board_and_the_effects_view_weigh_families_alike(site):
    file = plan(site, runs=2, matrix={"agent": ["ridge-random", "gp-effect"], "equivalences": [True, False]})
    site.run("run", file)
    before = contents(site.root / "results")
    site.run("run", file)
    assert contents(site.root / "results") == before
    by_family = """SELECT entry_id, avg(mean) AS average FROM (SELECT entry_id, avg(effect_recovery) AS mean
        FROM effects WHERE inference = 'submitted' GROUP BY entry_id, family) GROUP BY 1"""
    averages = {row["entry_id"]: row["average"] for row in site.query(by_family)}
    entries = site.query("FROM entries")
    assert {row["entry_id"]: row["average"] for row in entries} == pytest.approx(averages)
    assert {(row["agent"], row["worst"] < row["best"]) for row in entries} == {
        ("ridge-random", True),
        ("gp-effect", False),
    }


def test_a_code_aware_agent_stops_when_every_class_is_measured(site):
    site.run("run", plan(site, settings={"agent": "ridge-main", "budget": 14, "equivalences": "yes"}))
    rows = site.query(
        "SELECT DISTINCT spent, round(effect_recovery, 9) AS r FROM effects WHERE inference = 'submitted'"
    )
    assert rows == [{"spent": 10, "r": 1}]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"agent": "gp-grid"}, "no budget is given"),
        ({"agent": "oracle", "budget": 4}, "takes no experiment tasks"),
        ({"agent": "gp-grid", "budget": 4, "equivalence": True}, "no setting 'equivalence'"),
    ],
)
def test_a_plan_that_cannot_be_honoured_is_refused(site, settings, words):
    assert words in site.run("run", plan(site, settings=settings), code=1).stderr


FORGERIES = {
    "differ from the reference table": lambda run, e: e["experiment"]["measurements"][3].update(utility=0.99),
    "bought 4 measurements on a budget of 3": lambda run, e: run["settings"].update(budget=3),
    "but its table earns": lambda run, e: e.update(score=0.999),
    "no `experiment` to work it out from": lambda run, e: e.pop("experiment"),
    "ran on other tables": lambda run, e: run["reference_digests"].update(p="0"),
}


def test_a_forged_record_fails_validation(site):
    site.run("run", plan(site, settings={"agent": "gp-effect", "budget": 4}))
    (path,) = site.root.glob("results/lab/*/run.json")
    honest = path.read_text()
    for words, forge in FORGERIES.items():
        forge(run := json.loads(honest), run["episodes"][0])
        path.write_text(json.dumps(run))
        assert words in site.run("validate", code=1).output


def test_a_ruling_replaces_only_the_recovery_of_the_submitted_table(site):
    site.run("run", plan(site, settings={"agent": "ridge-pair", "budget": 4}))
    grades = "select task, inference, effect_recovery, effect_error from effects"
    expected = site.query(grades)
    (ruled,) = (row for row in expected if (row["task"], row["inference"]) == ("r", "submitted"))
    earned, ruled["effect_recovery"] = ruled["effect_recovery"], 0
    ruling = {"match": {"benchmark": "lab"}, "tasks": "r", "score": 0, "reason": "It saw the table."}
    site.write("content/curation.yaml", {"rulings": [ruling]})
    assert earned > 0 and site.query(grades) == expected
    (row,) = site.query(
        "select average, (select original_score from episodes where task = 'r') as original, "
        "(select sum(weight * effect_recovery) from effects where inference = 'submitted') as recovery "
        "from entries"
    )
    assert row == pytest.approx({"average": row["recovery"], "original": earned, "recovery": row["average"]})


def test_a_job_follows_no_link_to_its_lock(site, tmp_path):
    site.run("run", file := plan(site, settings={"agent": "ridge-main", "budget": 2}))
    (lock,) = site.root.glob(".proofboard/job-*.lock")
    (notes := tmp_path / "notes.txt").write_text("mine")
    lock.unlink()
    lock.symlink_to(notes)
    assert "is a symbolic link" in site.run("run", file, code=1).stderr
    assert notes.read_text() == "mine"


def test_measurements_overwrite_predictions_and_no_table_scores_nothing(site):
    site.add_benchmark("pq", "lab")
    for reference in TABLES[:2]:
        site.write(f"content/benchmarks/lab/references/{reference['instance']}.json", reference)
    truth = TABLES[0]["truth"]
    bought = [{"mask": "0010", "utility": truth["0010"]}]
    table = truth | {"0010": 0.0, "0001": 0.42, "1000": 0.59, "1001": 0.61}
    episodes = {
        "p": {"score": None, "experiment": {"measurements": bought, "predictions": table}},
        "q": {"score": 0, "experiment": {"measurements": []}},
    }
    site.add_run("r", {"agent": "a", "budget": 1}, episodes, "lab")
    rows = {(row["task"], row["inference"]): row for row in site.query("FROM effects")}
    assert rows["p", "submitted"]["grid_error"] == pytest.approx(0.04 / 16)
    assert rows["p", "projected"]["effect_recovery"] == pytest.approx(1)
    assert (rows["q", "submitted"]["delivered"], rows["q", "submitted"]["effect_recovery"]) == (False, 0)
    assert site.query("SELECT score FROM runs")[0]["score"] == pytest.approx(
        rows["p", "submitted"]["effect_recovery"] / 2
    )
