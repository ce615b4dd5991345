"""The repository is itself a site, and its examples are real plans."""

import json
import shutil

import pytest

from tests.conftest import ROOT
from tests.sites import SiteFolder


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    for folder in ("content", "results"):
        shutil.copytree(ROOT / folder, root / folder)
    return SiteFolder(root)


def test_it_builds_without_a_warning_and_every_episode_has_a_trace(own):
    assert own.run("build").stderr == ""
    (found,) = own.query("select count(*) as episodes, count(trace) as traces from episodes")
    assert found["episodes"] == found["traces"] >= 200


def test_the_committed_results_are_the_whole_of_their_plan(own):
    rows = json.loads(own.run("run", ROOT / "examples/smollm2/plan.yaml", "--dry-run", "--json").stdout)
    assert [(row["planned"], row["done"]) for row in rows] == [(50, 50)] * 4


def test_the_starter_example_is_read(own):
    rows = json.loads(own.run("run", ROOT / "examples/starter.yaml", "--dry-run", "--json").stdout)
    assert len(rows) == 2 and rows[0]["settings"]["agent"] == "oracle"
