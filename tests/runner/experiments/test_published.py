"""Our estimators and grades against the figures that WhatWorkedBench published."""

import json
from collections import defaultdict
from statistics import fmean

import numpy as np
import pytest

from runner.experiments.estimators import ESTIMATORS
from runner.experiments.estimators.base import investigate, tied_for_best
from runner.experiments.estimators.ridge import Ridge
from runner.experiments.grading import Grader, grade
from runner.experiments.grid import Grid
from runner.experiments.suite import read_references
from runner.records.schema import Experiment

METHODS = {
    "design_degree1": ("ridge-main", False),
    "design_degree2": ("ridge-pair", False),
    "random_degree2": ("ridge-random", False),
    "gp_grid_variance": ("gp-grid", False),
    "gp_effect_variance": ("gp-effect", False),
    "code_canonical_design_degree1": ("ridge-main", True),
    "code_canonical_design_degree2": ("ridge-pair", True),
    "gp_code_effect_variance": ("gp-effect", True),
}
# WhatWorkedBench's pair ridge bought these six-option masks, with no rules and with each family's. They are
# from its results/controls/scaling_invariance_baseline_results.json, at commit 1a6821c.
PAIR_PURCHASES = {
    None: "7 25 42 52 18 12 33 11 53 19 20 39 59 34 48 45 5 60 46 54 31 36 6 26 40 9 28 49 2 16 22 50",
    "regression": "14 21 56 27 44 52 28 8 49 16 58 32 25 61 4 42 "
    "30 26 46 29 57 62 36 53 60 31 59 12 40 10 17 24",
    "image_restoration": "22 44 49 24 50 37 52 59 28 62 41 32 55 56 61 26 "
    "12 20 18 36 40 16 51 33 48 4 8 53 57 45 30 60",
    "clustering": "11 21 44 30 57 37 48 13 24 58 43 46 4 60 10 32 "
    "9 49 40 15 27 16 1 29 52 45 12 28 25 41 53 56",
    "retrieval": "13 60 22 49 38 37 19 40 35 21 24 7 4 50 57 9 2 52 16 32 1 29 45 12 17 20 33 36 53 56 5 48",
}


class Recorded(Ridge):
    """This pair ridge buys what WhatWorkedBench's did, and checks that each purchase is tied for best."""

    def __init__(self, grid, family):
        super().__init__(grid, 2)
        self.purchases = map(int, PAIR_PURCHASES[family].split())

    def choose(self, measured, candidates, left):
        index = next(self.purchases)
        assert index in tied_for_best(self.leverages(measured), candidates)
        return index


@pytest.fixture(scope="module")
def references(data):
    return read_references(data / "whatworked")


@pytest.fixture(scope="module")
def published(data):
    return json.loads((data / "whatworked/published.json").read_text())


def sit(reference, method, budget, seed=0):
    agent, code_aware = METHODS[method]
    grid, truth = Grid(reference.options, reference.inactive if code_aware else None), reference.utilities
    anchors = {0: truth[0], grid.size - 1: truth[-1]}
    estimator = ESTIMATORS[agent](grid, seed)
    if (agent, reference.options) == ("ridge-pair", 6):  # There, rounding errors broke some of their ties.
        estimator = Recorded(grid, reference.family if code_aware and reference.inactive else None)
    table = investigate(estimator, grid, anchors, budget, truth.__getitem__)
    return grade(grid, np.array(truth), table)


def by_family(scores):
    """`scores` is a list of (reference, score)."""
    families = defaultdict(lambda: defaultdict(list))
    for reference, score in scores:
        families[reference.family][reference.instance].append(score)
    return fmean(fmean(map(fmean, tasks.values())) for tasks in families.values())


@pytest.mark.parametrize("method", METHODS)
def test_every_published_score_of_a_task(references, published, method):
    seeds = range(20 if method == "random_degree2" else 1)
    rows = [row for row in published if row["method"] == method and "per_task" in row]
    assert rows
    for row in rows:
        ours = {
            task: fmean(sit(references[task], method, row["budget"], seed).effect_recovery for seed in seeds)
            for task in row["per_task"]
        }
        assert ours == pytest.approx(row["per_task"], abs=1e-9)
        assert by_family((references[t], s) for t, s in ours.items()) == pytest.approx(row["value"], abs=1e-9)


@pytest.mark.parametrize(("method", "counts"), [("design_degree2", (15, 3)), ("gp_effect_variance", (16, 1))])
def test_optima_and_strict_tables_at_a_budget_of_eight(references, method, counts):
    grades = [sit(reference, method, 8) for reference in references.values() if reference.options == 4]
    assert (sum(g.exact_optimum for g in grades), sum(g.strict for g in grades)) == counts


@pytest.mark.parametrize("cohort", ["flash_original_b8", "flash_additional_b8"])
def test_shared_inference_on_recorded_measurements(data, references, published, cohort):
    scores = defaultdict(list)
    for episode in json.loads((data / "whatworked/agent_observations.json").read_text())[cohort]:
        reference = references[episode["task"]]
        bought = [{"mask": mask, "utility": reference.truth[mask]} for mask in episode["masks"]]
        grader = Grader(reference)
        for inference, table in grader.tables(Experiment(measurements=bought)).items():
            scores[inference].append((reference, grader.grade(table).effect_recovery))
    theirs = {row["method"]: row["value"] for row in published if row["cohort"] == cohort}
    for ours, name in (
        ("gp", "shared_gp"),
        ("ridge-main", "shared_degree1"),
        ("ridge-pair", "shared_degree2"),
    ):
        assert by_family(scores[ours]) == pytest.approx(theirs[name], abs=1e-9)
