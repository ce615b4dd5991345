"""Boards with more entries than can be tested, or shown, one pair at a time."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from generator.analysis.what_worked import factors
from generator.base.paired import all_gaps, gap, gaps, rerun_p
from generator.base.ranks import rank, with_usual_drift
from generator.base.reruns import against_later
from generator.base.samples import MOST_DF, Tasks, sample
from generator.base.student import LEVEL, holm
from generator.render import packed
from runner.records import crowding
from tests.sites import contents


def random_board(seed, entries):
    """Returns samples, best first, with their averages and tasks. Some have lost episodes."""
    rng = np.random.default_rng(seed)
    weights = rng.random(count := rng.choice([1, 3, 40, 80])) + 0.2
    tasks, tables = Tasks.of(weights / weights.sum()), []
    for _ in range(entries):
        shape, skill = (rng.integers(1, 2 + seed % 4), count), rng.random()
        scores = 1.0 * (rng.random(shape) < skill) if seed % 3 else rng.normal(skill, 0.1, shape).clip(0, 1)
        tables.append(np.where(rng.random(shape) < rng.choice([0, 0, 0, 0.1, 0.6, 1]), np.nan, scores))
    averages = np.array([np.nan_to_num(table).mean(0) @ tasks.weights for table in tables])
    order = np.argsort(-averages)
    return [sample(tables[n], tasks) for n in order], averages[order], tasks


@pytest.mark.parametrize("seed", range(12))
def test_ranks_are_those_of_holms_correction_over_every_pair(seed):
    samples, averages, tasks = random_board(seed, entries := 40)
    cautious, ps, differences = with_usual_drift(samples), [], []
    for n, (full, found) in enumerate(
        zip(all_gaps(samples, tasks), against_later(samples, tasks), strict=True)
    ):
        assert found.mean == approx(full["difference"], abs=1e-11)
        assert np.sqrt(found.rerun.variance) == approx(full["rerun_error"], abs=1e-9)
        assert rerun_p(found) == approx(full["rerun_p"], rel=1e-6, abs=1e-12)
        ps += list(np.maximum(full["rerun_p"], cautious(n, found)))
        differences += list(full["difference"])
    a, b = np.triu_indices(entries, 1)
    clear = (holm(np.array(ps)) <= LEVEL) & (np.array(differences) > 0) & (averages[a] > averages[b])
    ranks = rank(samples, averages, tasks)
    assert list(ranks["rank_low"]) == list(1 + np.bincount(b[clear], minlength=entries))
    assert list(ranks["rank_high"]) == list(entries - np.bincount(a[clear], minlength=entries))


def test_gaps_tested_together_equal_those_tested_alone():
    samples, _, tasks = random_board(2, 6)
    pairs = list(combinations(samples, 2))
    groups = [pairs[n : n + 1 + n % 3] for n in range(len(pairs))]
    drifts = [n / 1000 for n in range(len(groups))]
    alone = [gap(group, tasks, assumed_drift=drift) for group, drift in zip(groups, drifts, strict=True)]
    for x, y in zip(gaps(groups, tasks, [(drift, MOST_DF) for drift in drifts]), alone, strict=True):
        assert (*x[:4], *x.similar[:2], *x.rerun[:2]) == approx((*y[:4], *y.similar[:2], *y.rerun[:2]))


def test_too_many_pairs_are_sampled_and_a_rare_change_stays(monkeypatch):
    monkeypatch.setattr(factors, "MOST_PAIRS", 30)
    settings = [{"agent": agent, "model": model} for agent in "abcde" for model in "vwxyz"]
    found = factors.Factors([*settings, settings[0] | {"seed": 1}])
    names = [names for *_, names in found.pairs()]
    assert found.sampled and len(names) == 30 and names.count(("seed",)) == 1
    assert abs(names.count(("agent",)) - names.count(("model",))) <= 1


def test_entries_past_the_limit_are_refused_at_import_and_at_build(site, tmp_path, monkeypatch):
    def take(*models, **more):
        (table := tmp_path / f"{models[0]}.csv").write_text(
            "model,task,score\n" + "".join(f"{m},t,1\n" for m in models)
        )
        return site.run("import", table, "--benchmark", "demo", **more)

    monkeypatch.setattr(crowding, "MOST_ENTRIES", 3)
    take("a", "b")
    before = contents(site.root / "results")
    assert "would have 4 entries, and a benchmark can have 3" in take("c", "d", code=1).stderr
    assert contents(site.root / "results") == before
    take("c")
    site.run("build")
    site.add_run("by-hand", {"model": "d"}, {"t": 1})
    for command in ("build", "validate"):
        done = site.run(command, code=1)
        assert "results/demo: has 4 entries" in done.stdout + done.stderr


def test_a_long_list_of_unranked_entries_is_cut_short(site, monkeypatch):
    monkeypatch.setattr(packed, "MOST_LIST_BYTES", 1_000)
    site.add_benchmark(["a", "b"])
    for number in range(6):
        site.add_run(f"r{number}", {"model": f"m{number}"}, {"a": 1})
    site.run("build")
    shown, note = (site.public / "index.html").read_text(encoding="utf-8").split('data-rest="unranked-rows"')
    assert "<b>m0</b>" in shown and "<b>m5</b>" not in shown and "<b>m5" in note.replace("\\u003c", "<")
