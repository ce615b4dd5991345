"""The repository is itself a site, and its examples are real plans."""

import json
import shutil

import pytest

from tests.conftest import ROOT
from tests.sites import SiteFolder

PLANS = [ROOT / "examples/smollm2/plan.yaml", *sorted(ROOT.glob("examples/experiments/*.yaml"))]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    for folder in ("content", "results"):
        shutil.copytree(ROOT / folder, root / folder)
    return SiteFolder(root)


def test_it_builds_without_a_warning_and_every_episode_has_a_trace_or_its_purchases(own):
    assert own.run("build").stderr == ""
    shown = "select run_id, task from process union select run_id, task from effects where delivered"
    assert own.query(f"select run_id, task from episodes except ({shown})") == []
    assert own.query("select count(distinct benchmark) as n from entries") == [{"n": 4}]


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan.stem)
def test_the_committed_results_are_the_whole_of_their_plan(own, plan):
    rows = json.loads(own.run("run", plan, "--dry-run", "--json").stdout)
    assert rows and all(row["planned"] == row["done"] for row in rows)


def test_the_starter_example_is_read(own):
    rows = json.loads(own.run("run", ROOT / "examples/starter.yaml", "--dry-run", "--json").stdout)
    assert len(rows) == 2 and rows[0]["settings"]["agent"] == "oracle"
