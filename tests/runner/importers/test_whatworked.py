import json

import pytest

from tests.experiments import TABLES, write_suite
from tests.runner.importers.outside import write
from tests.sites import contents


def test_the_ten_recorded_episodes_regrade_to_their_recorded_scores(site, data):
    site.run("import", data / "whatworked")
    rows = site.query("SELECT e.*, settings ->> 'model' AS model FROM effects e JOIN runs USING (run_id)")
    ours = {(r["task"].removesuffix("__d6"), r["model"], r["budget"], r["inference"]): r for r in rows}
    files = (data / "whatworked/results").rglob("*_results.json")
    records = [record for file in files for record in json.loads(file.read_text())]
    assert len(records) == sum(row["inference"] == "submitted" for row in rows) == 10
    blocks = {"score": "submitted", "shared_degree1_score": "ridge-main"}
    blocks |= {"shared_degree2_score": "ridge-pair", "shared_gp_score": "gp"}
    metrics = {"effect_recovery": "effect_recovery", "effect_mae": "effect_error", "grid_mae": "grid_error"}
    metrics |= {"interaction_mae": "interaction_error", "support_regret": "regret"}
    for record in records:
        key = (record["instance"].removesuffix("__d6"), record["model"], record["budget"])
        assert ours[*key, "submitted"]["delivered"] == record["artifact_valid"]
        for block in blocks.keys() & record.keys():
            theirs = {metrics[name]: value for name, value in record[block].items() if name in metrics}
            assert {name: ours[*key, blocks[block]][name] for name in theirs} == pytest.approx(
                theirs, abs=1e-8
            )


def test_repeats_become_runs_and_one_bad_record_loses_no_other(site, tmp_path):
    checkout, truth = write_suite(tmp_path / "checkout"), TABLES[0]["truth"]
    record = {"instance": "p", "model": "m", "budget": 0, "job_id": "j", "artifact_valid": True}
    record |= {"score": {"effect_recovery": 1, "prediction_table": truth}}
    lost = record | {"repeat": 1, "artifact_valid": False, "score": {"effect_recovery": 0}}
    (checkout / "results").mkdir()
    listed = [record, record | {"instance": "unknown"}, lost]
    (checkout / "results/agent_results.json").write_text(json.dumps(listed))
    assert "agent_results.json[1]: is of unknown" in site.run("import", checkout, code=1).stderr
    assert site.query("SELECT runs, average FROM entries") == [{"runs": 2, "average": 0.5}]
    before = contents(site.root)
    site.run("import", checkout / "results/agent_results.json", code=1)
    assert contents(site.root) == before


def test_the_deepest_results_that_are_found_also_find_their_tables(site, tmp_path):
    checkout = write_suite(tmp_path / "checkout")
    record = {"instance": "p", "model": "m", "budget": 0, "job_id": "j", "artifact_valid": False}
    write(checkout / "paper/results/more/model_results.json", [record | {"score": {"effect_recovery": 0}}])
    assert "1 run (1 new)" in site.run("import", checkout).stdout
