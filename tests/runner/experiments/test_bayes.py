import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from runner.experiments.estimators import ESTIMATORS
from runner.experiments.estimators.base import investigate
from runner.experiments.estimators.bayes import Bayes
from runner.experiments.estimators.bayes.particles import log_evidence
from runner.experiments.estimators.bayes.posterior import best_table
from runner.experiments.estimators.bayes.prior import PRIORS
from runner.experiments.grading import grade
from runner.experiments.grid import Grid

FOUR = Grid(4)
A, B, C, D = FOUR.bits.T
GATED = 0.3 + 0.4 * A + 0.15 * A * B - 0.05 * C


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def play(grid, truth, budget, seed=0, name="gp-bayes"):
    bought = []

    def measure(index):
        bought.append(index)
        return truth[index]

    anchors = {0: truth[0], grid.size - 1: truth[-1]}
    return investigate(ESTIMATORS[name](grid, seed), grid, anchors, budget, measure), bought


def test_it_recovers_a_gated_workflow_better_than_the_published_gp():
    ours, theirs = (grade(FOUR, GATED, play(FOUR, GATED, 8, name=n)[0]) for n in ("gp-bayes", "gp-effect"))
    assert ours.effect_recovery > max(0.9, theirs.effect_recovery)


@pytest.mark.parametrize("name", PRIORS)
def test_every_candidate_prior_fills_in_a_gated_table(name):
    measured = {index: GATED[index] for index in (0, 15, 3, 5, 6, 8, 9, 10, 12)}
    assert grade(FOUR, GATED, Bayes(FOUR, 0, PRIORS[name]).predict(measured)).effect_recovery > 0.9


def test_the_seed_fixes_the_episode():
    first, again, other = (play(FOUR, GATED, 3, seed)[0].tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_with_rules_it_buys_each_class_once_and_keeps_classes_equal():
    grid = Grid(4, {"B": ["A=0"], "D": ["A=0", "A=1"]})
    table, bought = play(grid, GATED, 2)
    assert table.tolist() == table[grid.representative].tolist()
    table, bought = play(grid, GATED, 14)
    assert (len(bought), table.tolist()) == (4, GATED.tolist())


@pytest.mark.parametrize("budget", [0, 3, 14])
def test_a_constant_table_stays_constant(budget):
    assert play(FOUR, np.full(16, 0.7), budget)[0].tolist() == [0.7] * 16


def test_with_no_budget_it_shares_the_rise_among_the_options():
    effects = FOUR.effects(play(FOUR, GATED, 0)[0]).reshape(4, -1).mean(axis=1)
    assert effects == pytest.approx([0.125] * 4, abs=0.06)


def test_equal_anchors_do_not_hide_what_lies_between():
    grid, truth = Grid(2), np.array([0.5, 0.9, 0.1, 0.5])
    assert play(grid, truth, 2)[0].tolist() == truth.tolist()


def test_measurements_of_one_class_are_enough_to_go_on():
    grid, measured = Grid(3, {"C": ["A=0"]}), {0: 2.0, 1: 4.0}
    estimator = Bayes(grid, 0)
    assert estimator.choose(measured, grid.candidates(measured), 1) in grid.candidates(measured)
    assert estimator.predict(measured).tolist() == [3.0] * 8


@pytest.mark.parametrize(("scale", "shift"), [(1e9, -5e9), (1e-9, 0)])
def test_any_cells_at_once_on_any_scale(scale, shift):
    measured = {index: GATED[index] for index in (9, 3, 12, 6, 5, 10)}
    moved = {index: scale * value + shift for index, value in measured.items()}
    plain, other, candidates = Bayes(FOUR, 0), Bayes(FOUR, 0), FOUR.candidates(measured)
    assert other.choose(moved, candidates, 1) == plain.choose(measured, candidates, 1)
    assert (other.predict(moved) - shift) / scale == pytest.approx(plain.predict(measured), abs=1e-3)


def test_it_beats_the_published_gp_where_two_options_of_eight_matter():
    grid = Grid(8)
    truth = 10 * grid.bits[:, 0] - 4 * grid.bits[:, 7]
    measured = {int(index): truth[index] for index in np.random.default_rng(0).permutation(256)[:16]}
    ours, theirs = (ESTIMATORS[name](grid, 0).predict(measured) for name in ("gp-bayes", "gp-effect"))
    assert grade(grid, truth, ours).effect_recovery > grade(grid, truth, theirs).effect_recovery


def test_evidence_is_that_of_the_differences_with_the_scale_integrated_out():
    rng = np.random.default_rng(0)
    roots, surface = rng.normal(size=(3, 5, 5)), rng.normal(size=5)
    kernels, differences = roots @ roots.swapaxes(1, 2), np.diff(np.eye(5), axis=0)
    among, rises = differences @ kernels @ differences.T, differences @ surface
    expected = -np.linalg.slogdet(among)[1] / 2 - 2 * np.log(np.linalg.inv(among) @ rises @ rises)
    assert log_evidence(kernels, surface) == pytest.approx(expected)


def test_the_submitted_table_ignores_a_wild_minority_of_draws():
    draws = np.array([[0, 0.4, 0.6, 1]] * 3 + [[0, 50, -50, 1]]).T
    assert best_table(Grid(2), draws, [0, 3]) == pytest.approx([0, 0.4, 0.6, 1], abs=0.01)
