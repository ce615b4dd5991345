import json

import pytest
from click.testing import CliRunner

from generator.cli import main
from runner.experiments.own_workflow import read_workflow
from runner.experiments.suite import SHIPPED, read_description, read_references
from runner.records.reference import Reference, write_reference
from tests.conftest import ROOT

OWN = '''INACTIVE = {"Deep": "prune = off"}
def workflow(prune: bool, deep: bool) -> float:
    """A made-up score."""
    print("working")
    return 0.25 + 0.5 * prune + 0.125 * (prune and deep)
'''


def replay(*arguments):
    return CliRunner().invoke(main, ["experiment", "replay", *map(str, arguments)], catch_exceptions=False)


def rows(result):
    return {row["task"]: row for row in json.loads(result.stdout)}


def test_absent_sources_are_skipped_with_the_remedy():
    result = replay("--only", "iris", "--only", "YAC*", "--only", "retrieval", "--json")
    found = rows(result)
    assert result.exit_code == 0
    assert [task for task, row in found.items() if row["status"] != "skipped"] == ["iris"]
    assert "yacht_hydrodynamics.data" in found["yacht"]["note"]
    assert "--sources" in found["cranfield__d6"]["note"]


def test_a_changed_table_fails_until_it_is_written_again(tmp_path):
    nile = read_references(SHIPPED["workflows-4"])["nile"]
    nile.truth["0110"] += 0.01
    for table in (nile, Reference(instance="other", family="regression", truth=nile.truth)):
        write_reference(tmp_path / "benchmark/evaluator/references", table)
    result = replay(tmp_path, "--json")
    assert result.exit_code == 1
    assert rows(result)["nile"]["difference"] == pytest.approx(0.01)
    assert rows(result)["nile"]["note"].startswith("0110")
    assert rows(result)["other"]["status"] == "skipped"
    assert replay(tmp_path, "--tolerance", 0.02).exit_code == 0
    assert replay(tmp_path, "--write").exit_code == 0
    assert replay(tmp_path, "--tolerance", 1e-9).exit_code == 0


def test_a_damaged_source_fails_only_its_own_task(tmp_path):
    (tmp_path / "dolphins.csv").write_text("from,to\nBeak,Fish\n")
    result = replay("--only", "graph_dolphins", "--only", "iris", "--sources", tmp_path, "--json")
    assert result.exit_code == 1
    assert {task: row["status"] for task, row in rows(result).items()} == {
        "iris": "same",
        "graph_dolphins": "failed",
    }
    assert "dolphins.csv: has 1 pairs" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["workflows-5"], "is not a suite"),
        (["--only", "nil"], "no task matches 'nil'"),
        (["workflows-4", "--workflow", "my.py"], "a folder of your own"),
        (["--tolerance", "nan"], "--tolerance"),
    ],
)
def test_mistakes_are_refused(arguments, message):
    result = replay(*arguments)
    assert result.exit_code != 0
    assert message in result.stderr


def test_an_own_workflow_becomes_a_task(tmp_path):
    path, suite = tmp_path / "My tree.py", tmp_path / "suite"
    path.write_text(OWN, encoding="utf-8-sig", newline="\r\n")
    assert "--write" in replay(suite, "--workflow", path).stderr
    assert rows(replay(suite, "--workflow", path, "--write", "--json"))["My tree"]["status"] == "written"
    table = read_references(suite)["My tree"]
    assert (table.utilities, table.inactive) == ([0.25, 0.25, 0.75, 0.875], {"B": ["A=0"]})
    assert read_description(suite, "My tree")["source_code"] == OWN
    assert replay(suite, "--workflow", path).exit_code == 0
    path.write_text(OWN.replace("0.125", "0.1"))
    assert replay(suite, "--workflow", path).exit_code == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.25 +", "1 / prune +", "line 5: workflow(prune=False, deep=False) raised ZeroDivisionError"),
        ('print("working")', "raise SystemExit(0)", "line 4"),
        ("float:", "float", "line 2: is not valid Python"),
        ("def workflow", "def other", "no function named"),
        ("deep: bool", "deep=3", "not an on/off option"),
        ("return ", "", "returned None"),
        ("0.25 +", "7 +", "from 0 to 1"),
        ("prune and deep", "deep", "differ only in an inactive option"),
        ("prune = off", "prone=0", "The options are prune, deep"),
    ],
)
def test_a_faulty_workflow_is_refused_and_writes_nothing(tmp_path, old, new, message):
    (tmp_path / "my.py").write_text(OWN.replace(old, new))
    result = replay(tmp_path / "suite", "--workflow", tmp_path / "my.py", "--write")
    assert result.exit_code == 1
    assert message in result.stderr
    assert not (tmp_path / "suite").exists()


@pytest.mark.parametrize("name", ["iris", "nile__d6", "mitdb_100"])
def test_an_own_workflow_cannot_take_a_shipped_name(tmp_path, name):
    (path := tmp_path / f"{name}.py").write_text(OWN)
    assert "name of the shipped task" in replay(tmp_path / "suite", "--workflow", path, "--write").stderr


def test_the_example_runs():
    workflow = read_workflow(ROOT / "examples/workflows/nearest_digits.py")
    assert workflow.inactive == {"C": ["B=0"]}
    assert 0.5 < workflow.measure("0010") == workflow.measure("0000") != workflow.measure("0110")
