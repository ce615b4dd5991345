from decimal import Decimal, localcontext
from itertools import combinations

import numpy as np
import pytest

from runner.experiments.estimators.ridge import Ridge
from runner.experiments.grid import Grid
from runner.experiments.suite import SHIPPED, read_references
from runner.records.store import read_run
from tests.conftest import ROOT

TABLES = read_references(SHIPPED["workflows-6"])


def purchases(grid, degree, budget):
    ridge, measured = Ridge(grid, degree), {0: 0, grid.size - 1: 0}
    while len(measured) < budget + 2 and (candidates := grid.candidates(measured)):
        measured[ridge.choose(measured, candidates, 1)] = 0
    return list(measured)[2:]


def purchases_to_sixty_digits(grid, degree):
    """Works the stated rule out another way: it conditions the prior covariance on one mask at a time."""
    signs = (2 * grid.bits[grid.representative] - 1).astype(int)
    pairs = [a * b for a, b in combinations(signs.T, 2)] if degree == 2 else []
    terms = np.column_stack([signs, *pairs])
    covariance = (10**8 + 100 * terms @ terms.T).astype(object) * Decimal(1)
    bought = [0, grid.size - 1]
    with localcontext(prec=60):
        for position, index in enumerate(bought):
            column = covariance[index]
            covariance = covariance - np.outer(column, column / (column[index] + 1))
            if position and (candidates := grid.candidates(bought)):
                top = max(covariance[i, i] for i in candidates)
                bought.append(min(i for i in candidates if top - covariance[i, i] <= max(1, top) / 10**11))
    return bought[2:]


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("task", ["co2", "concrete", "astronaut", "wine", "cranfield", "graph_karate"])
def test_rounding_errors_decide_no_purchase(task, degree):
    grid = Grid(6, TABLES[f"{task}__d6"].inactive)
    assert purchases(grid, degree, 62) == purchases_to_sixty_digits(grid, degree)


def test_our_own_results_are_what_pair_ridge_buys_today():
    runs = [read_run(path) for path in ROOT.glob("results/workflows-6/ridge-pair-*/run.json")]
    assert runs
    for run in runs:
        for episode in run.episodes:
            grid = Grid(6, TABLES[episode.task].inactive if run.settings["equivalences"] else None)
            recorded = [int(measurement.mask, 2) for measurement in episode.experiment.measurements[2:]]
            assert recorded == purchases(grid, 2, run.settings["budget"])
