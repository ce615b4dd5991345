"""What worked pools clean pairs, and keeps false findings rare over the whole page."""

import re

import numpy as np
from pytest import approx

from bench.calibration_what_worked import Scenario, false_shares, power
from generator.analysis.boards import Entry, read_boards
from generator.analysis.what_worked.evidence import weigh, weighted_holm
from generator.analysis.what_worked.factors import Factors
from generator.analysis.what_worked.findings import reversals
from generator.analysis.what_worked.measures import measure
from generator.base.samples import Tasks
from generator.base.student import holm
from generator.content.curation import EntryNotes
from generator.pages.what_worked import headline
from generator.site import open_site
from tests.generator.test_what_worked import TASKS, evidence_of, words


def judged(name, runs=3, **solved):
    """Each keyword is a model, and gives the number of tasks solved, of 100, at each value of the setting."""
    tasks, entries, measures = Tasks.of([0.01] * 100), [], {}
    for model, by_value in solved.items():
        for value, number in by_value.items():
            settings = {"model": model} | ({} if value is None else {name: value})
            entries.append(Entry(f"{model}-{value}", settings, [], {}, [], EntryNotes(), "", ""))
            scores = [np.arange(100) < number] * runs
            measures[entries[-1].id] = measure(scores, [[0] * 100] * runs, [[np.nan] * 100] * runs, tasks)
    changes, pools, _ = weigh(entries, Factors([entry.settings for entry in entries]), measures, tasks)
    return [c for c in changes if c.setting == name], [pool for pool in pools if pool.setting == name]


def add_grid(site, solved):
    site.add_benchmark(TASKS)
    for (model, prompt), tasks in solved.items():
        scores = {task: int(n in tasks) for n, task in enumerate(TASKS)}
        site.add_run(f"{model}-{prompt}", {"agent": "a", "model": model, "prompt": prompt}, scores)


def test_weighted_holm():
    ps = np.array([0.03, 0.001, 0.02])
    assert weighted_holm(ps, np.ones(3)) == approx(holm(ps))
    assert weighted_holm(ps, np.array([8, 1, 1])) == approx([0.03375, 0.01, 0.03375])
    assert weighted_holm(ps, np.array([1, 8, 1])) == approx([0.04, 0.00125, 0.04])


def test_pairs_of_an_unordered_setting_turn_together():
    _, [pool] = judged("prompt", x={"a": 50, "b": 20}, y={"a": 20, "b": 48})
    assert [(c.values, c.size) for c in pool.changes] == [(("b", "a"), 0.3), (("b", "a"), -0.28)]
    assert (pool.size, pool.score.clear) == (0.01, False)


def test_steps_up_are_pooled_but_different_values_from_unset_are_not():
    _, [pool] = judged("temperature", x={0: 50, 1: 40}, y={1: 50, 2: 30})
    assert pool.size == -0.15
    assert judged("reasoning_effort", x={None: 50, "low": 40}, y={None: 50, "max": 60})[1] == []


def test_a_reversal_needs_a_clear_gain_and_a_clear_loss_on_two_backgrounds():
    def found(**solved):
        return reversals(judged("temperature", **solved)[0])[1]

    assert found(x={0: 20, 1: 50}, y={0: 50, 1: 20}) == 1
    assert found(x={0: 20, 1: 50}, y={0: 50, 1: 47}) == 0
    assert found(x={0: 20, 1: 50, 2: 20}) == 0


def test_an_outage_is_no_finding_and_cost_is_a_total(site):
    site.add_benchmark(TASKS)
    lost = {"score": None, "outcome": "infrastructure_error", "cost_usd": 0}
    for run in range(3):
        before = {task: {"score": 1, "cost_usd": 1} for task in TASKS}
        after = {task: {"score": 1, "cost_usd": 0.5 if n else 100} for n, task in enumerate(TASKS)}
        after |= dict.fromkeys(TASKS[1 + 4 * run :][:4], lost)
        site.add_run(f"before-{run}", {"agent": "a"}, before)
        site.add_run(f"after-{run}", {"agent": "a", "prompt": "new"}, after)
    [change] = evidence_of(site).changes
    assert (change.size, change.cost.before, change.cost.after) == approx((0, 40, 119.5))


def test_a_pool_finds_what_no_pair_does_and_leads_the_page(site):
    solved = {(f"m{n}", "long"): range(10) for n in range(3)}
    add_grid(
        site, solved | {(f"m{n}", "short"): [*range(10), *range(10 + 4 * n, 14 + 4 * n)] for n in range(3)}
    )
    site.run("build")
    page = (site.public / "boards/demo/what-worked.html").read_text()
    first = re.search("<article.*?</article>", page, re.DOTALL)[0]
    assert "Prompt clear long → short +10.0 points on average The score rose in 3 of 3 pairs" in words(first)
    assert first.count('href="compare.html?a=') == first.count("<circle") == 3
    assert "No single pair has a clear effect" in page
    with open_site(site.root) as opened:
        [board] = read_boards(opened)
        assert headline(opened, board, 1)["background"] == "averaged over 3 pairs"
        assert headline(opened, board, 1000) is None


def test_simulated_pages_are_seldom_false():
    scenario = Scenario(30, (1, 3), lost=0.09, drift=0.02, interaction=0.15, models=2)
    found = false_shares(scenario, 150)
    assert found["any"] <= 0.06
    assert found["reversal"] == 0


def test_single_runs_that_drift_make_few_false_pages():
    assert false_shares(Scenario(500, (1,), drift=0.06), 40)["any"] <= 0.05


def test_single_runs_show_an_effect_only_if_it_is_large_or_repeats():
    def clear(*gains):
        solved = {f"m{n}": {"a": 20, "b": 20 + gain} for n, gain in enumerate(gains)}
        changes, pools = judged("prompt", runs=1, **solved)
        return [each.score.clear for each in (*pools, *changes)]

    assert (clear(10), clear(30)) == ([False], [True])
    assert clear(10, 10, 10, 10, 10)[0] and not any(clear(30, -30, 0, 25, -25))


def test_simulated_pools_have_more_power_than_pairs():
    found = power(Scenario(40, (3,)), [0.1] * 3, 25)
    assert found["pooled"] >= 0.6 > 2 * found["one pair"]
