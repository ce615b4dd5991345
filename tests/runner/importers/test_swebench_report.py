import pytest

from tests.conftest import ROOT
from tests.runner.importers.outside import records, write

REPORT = {
    "total_instances": 5,
    "submitted_ids": ["a", "b", "c", "d", "of-another-split"],
    "resolved_ids": ["a"],
    "unresolved_ids": ["b"],
    "error_ids": ["c"],
    "empty_patch_ids": ["d"],
    "incomplete_ids": ["e"],
}


def board(site):
    return [tuple(row.values()) for row in site.query("SELECT model, runs, average FROM entries ORDER BY 1")]


def test_a_report_whose_name_gives_no_model_asks_for_one(site):
    case = ROOT / "tests/cases/formats/swe-bench-report.json"
    assert "--set model=NAME" in site.run("import", case, code=1).stderr
    site.run("import", case, "--set", "model=m")
    site.run("import", case, "--set", "model=m")
    assert board(site) == [("m", 1, 0.5)]


def test_errors_and_empty_patches_fail_and_logs_come_along(site, tmp_path):
    logs = tmp_path / "in/logs/run_evaluation/v1.2"
    write(tmp_path / "in/acme__m-4.1.v1.2.json", REPORT)
    write(logs / "run.json", {"dataset": "SWE-bench/SWE-bench_Verified", "split": "test"})
    write(logs / "acme__m-4.1/a/patch.diff", "+fixed in /home/zelda/x")
    write(logs / "acme__m-4.1/a/test_output.txt", "1 passed")
    write(logs / "acme__m-4.1/c/run_instance.log", ">>>>> Patch Apply Failed:")
    site.run("import", tmp_path / "in")
    assert board(site) == [("acme/m-4.1", 1, 0.2)]
    [run] = records(site)
    assert (run["benchmark"], run["source"]["job"]) == ("swe-bench-verified", "v1.2")
    errors = [episode.get("error") for episode in run["episodes"]]
    assert errors == [None, None, "patch_apply_failed", "empty_patch", "no_prediction"]
    [trace] = site.root.glob("results/*/*/traces/a/trajectory.json")
    assert "+fixed" in trace.read_text() and "zelda" not in trace.read_text()
    assert (trace.parent / "verifier.txt").read_text() == "1 passed"


@pytest.mark.parametrize(
    ("name", "model"),
    [("gpt-4.1.first", "gpt-4.1"), ("gpt-4.1", None), ("m.a.b", None), ("output.report", None)],
)
def test_a_name_that_parts_in_two_ways_is_not_guessed_at(site, tmp_path, name, model):
    site.run("import", write(tmp_path / f"{name}.json", REPORT), code=0 if model else 1)
    assert [run["settings"]["model"] for run in records(site)] == ([model] if model else [])


def test_reports_of_one_model_are_its_runs(site, tmp_path):
    write(tmp_path / "in/m.first.json", REPORT)
    write(tmp_path / "in/m.second.json", REPORT | {"resolved_ids": ["b"], "unresolved_ids": ["a"]})
    write(tmp_path / "in/n.first.json", REPORT | {"resolved_ids": ["a", "b"], "unresolved_ids": []})
    site.run("import", tmp_path / "in")
    assert board(site) == [("m", 2, 0.2), ("n", 1, 0.4)]


def test_a_report_on_a_few_predictions_is_not_a_whole_run(site, tmp_path):
    few = {"total_instances": 5, "resolved_ids": ["a"], "incomplete_ids": list("bcde")}
    site.run("import", write(tmp_path / "m.first.json", REPORT), write(tmp_path / "smoke.first.json", few))
    runs = site.query("SELECT source, counted FROM runs ORDER BY 1")
    assert [tuple(run.values()) for run in runs] == [("m.first.json", True), ("smoke.first.json", False)]


def test_lists_that_do_not_cover_the_split_need_its_ids(site, tmp_path):
    lists = {"total_instances": 3, "resolved_ids": ["a"], "unresolved_ids": ["b"]}
    path = write(tmp_path / "m.first.json", lists)
    assert "--tasks FILE" in site.run("import", path, code=1).stderr
    site.run("import", path, "--tasks", write(tmp_path / "ids.txt", "a\nb\nc\n"))
    assert board(site) == [("m", 1, pytest.approx(1 / 3))]
