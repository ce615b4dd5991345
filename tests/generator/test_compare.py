"""`proofboard compare`, against scipy and the formulas of the methods page."""

import json
import random
from collections import Counter
from itertools import combinations
from math import ceil

import pytest
from pytest import approx
from scipy import stats

from generator.analysis.boards import read_boards
from generator.analysis.comparison import compare
from generator.site import open_site
from runner.records.ids import entry_id
from tests import reference_statistics as reference
from tests.sites import SiteFolder


def add_entries(site, entries, benchmark="demo", **more):
    """`entries` maps an agent to its runs, each a list of scores."""
    tasks = [f"t{n:02}" for n in range(len(next(iter(entries.values()))[0]))]
    site.add_benchmark(tasks, benchmark)
    for agent, runs in entries.items():
        for n, run in enumerate(runs):
            episodes = dict(zip(tasks, run, strict=True))
            site.add_run(f"{agent}-{n}", {"agent": agent, **more.get(agent, {})}, episodes, benchmark)


def noisy_entries(tasks=40):
    chance = random.Random(3)
    skills = {"one": (0.8, 3), "two": (0.7, 4), "three": (0.62, 2), "four": (0.3, 3), "five": (0.68, 1)}
    return {
        agent: [
            [chance.choice([1, 1, 1, 0.5]) * (chance.random() < skill) for _ in range(tasks)]
            for _ in range(runs)
        ]
        for agent, (skill, runs) in skills.items()
    }


def weigh_by_family(site, tasks=40):
    listed = [{"name": f"t{n:02}", "family": "few" if n < 15 else "many"} for n in range(tasks)]
    site.add_benchmark(listed, weights="family")
    return [0.5 / (15 if n < 15 else tasks - 15) for n in range(tasks)]


def asked(site, *arguments):
    [found] = json.loads(site.run("compare", *arguments, "--json").stdout)
    return found


@pytest.mark.parametrize("weighted", [False, True])
def test_numbers_equal_the_reference_and_the_pairs_view(site, weighted):
    add_entries(site, entries := noisy_entries())
    weights = weigh_by_family(site) if weighted else [1 / 40] * 40
    with open_site(site.root) as opened:
        [board] = read_boards(opened)
        found = [compare(board, a, b) for a, b in combinations(board.ranked, 2)]
        view = {(row["a"], row["b"]): row for row in opened.database.ask("FROM pairs")[1]}
    for c in found:
        a, b = entries[c.a.settings["agent"]], entries[c.b.settings["agent"]]
        gap, p, rerun_p = reference.paired(a, b, weights)
        gaps = [x - y for x, y in zip(reference.task_means(a), reference.task_means(b), strict=True)]
        (similar, df), (rerun, _) = reference.spreads([a, b], gaps, weights)
        assert (c.gap.difference, c.gap.similar.p, c.gap.rerun.p) == approx((gap, p, rerun_p), abs=1e-9)
        assert c.gap.similar.interval == approx(stats.t.interval(0.95, df, gap, similar**0.5), abs=1e-9)
        assert [p, rerun_p] == approx([view[c.a.id, c.b.id][name] for name in ("p", "rerun_p")], abs=1e-9)
        assert len(c.tasks) == sum(abs(gap) > 1e-9 for gap in gaps)
        if c.verdict["advice"] == "more_runs":
            of_one_run = rerun * 2 / (1 / len(a) + 1 / len(b))
            assert c.facts["runs_needed"] == ceil(of_one_run * (2.8 / gap) ** 2)
    assert {"settled", "more_runs", "second_run"} <= {c.verdict["advice"] for c in found}


def test_what_would_settle_it_has_a_price(site):
    def priced(runs, cost):
        return [[{"score": score, "cost_usd": cost} for score in run] for run in runs]

    entries = noisy_entries()
    add_entries(site, {"two": priced(entries["two"], 0.5), "three": priced(entries["three"], 0.1)})
    found = asked(site, "two", "three")
    more = found["runs_needed"] - 4, found["runs_needed"] - 2
    assert found["cost_needed"] == approx(more[0] * 20 + more[1] * 4)
    said = f"About {more[0]} more runs of A and {more[1]} more runs of B, for ${found['cost_needed']:,.0f}"
    assert said in site.run("compare", "two", "three").stdout


EDGES = {
    "one task": ([[1], [1]], [[0], [0]], "more_runs", "One task says nothing"),
    "the same scores": ([[1, 0, 1]], [[1, 0, 1]], "no_gap", "They differ on no task"),
    "the same average": ([[1, 0, 1]], [[0, 1, 1]], "no_gap", "score the same"),
    "no spread, few tasks": ([[1] * 5], [[0] * 5], "second_run", "about 6 tasks in place of 5"),
    "no spread": ([[1] * 6], [[0] * 6], "settled", "a sign test decides"),
    "one run": ([[1, 1, 0, 1]], [[0, 1, 1, 0]] * 2, "second_run", "a second run will"),
    "no noise": ([[1, 1, 0, 1]] * 2, [[0, 1, 1, 0]] * 2, "more_runs", "would show it on these tasks"),
    "sure of these tasks": ([[1, 1]] * 6, [[0, 1]] * 6, "more_tasks", "A scores higher on these tasks"),
    "sure of one task": ([[0]] * 6, [[1]] * 6, "more_tasks", "B scores higher on these tasks"),
}


@pytest.mark.parametrize("case", EDGES)
def test_edges_are_told_honestly(site, case):
    a, b, advice, words = EDGES[case]
    add_entries(site, {"one": a, "two": b})
    found, text = asked(site, "one", "two"), site.run("compare", "one", "two").stdout
    assert (found["advice"], found["distinguishable"], found["approximate"]) == (
        advice,
        advice == "settled",
        True,
    )
    assert words in text
    assert "equal" not in text


def test_settings_tasks_and_budgets(site):
    add_entries(
        site, {"one": [[1, 0, 1]], "two": [[0, 0.5, 1]]}, one={"budget": 8}, two={"budget": 4, "x": True}
    )
    found = asked(site, "two", "one")
    assert [list(row.values()) for row in found["differing_settings"]] == [
        ["agent", "two", "one"],
        ["budget", 4, 8],
        ["x", True, None],
    ]
    assert [(row["task"], row["difference"]) for row in found["differing_tasks"]] == [
        ("t00", -1),
        ("t01", 0.5),
    ]
    assert not found["same_budget"]
    assert "not ranked together" in site.run("compare", "two", "one").stdout


def test_names_and_their_mistakes(site):
    entries = {"alpha": [[1, 0]], "alpine": [[0, 0]], "beta": [[1, 1]]}
    add_entries(site, entries | {"lost": [[None, None]]})
    add_entries(site, {"alpha": [[1]], "beta": [[0]], "gamma": [[0]]}, "other")
    correction = {"match": {"run": "alpine-0"}, "set": {"variant": "new"}, "reason": "Found out."}
    site.write("content/curation.yaml", {"corrections": [correction]})
    assert asked(site, entry_id({"agent": "alpine"}), "b")["a"] == entry_id(
        {"agent": "alpine", "variant": "new"}
    )
    assert asked(site, "alpha", "beta", "--benchmark", "other")["tasks"] == 1
    for arguments, message in [
        (("alpha", "beta"), "Choose with --benchmark: demo, other"),
        (("alp", "beta", "--benchmark", "demo"), "could mean 2 entries"),
        (("alpine", "gamma"), "different benchmarks"),
        (("alpine", "alpi"), "the same entry"),
        (("lost", "beta"), "counts. It has no score"),
        (("x" + entry_id({"agent": "beta"}), "alpha"), "Did you mean beta-"),
        (("alpha", "beta", "--benchmark", "nope"), "It has: demo, other"),
    ]:
        assert message in site.run("compare", *arguments, code=1).stderr


def sign_flip_p(a, b):
    """For pass or fail: the share of all sign patterns of the tasks' gaps whose sum is as far from 0."""
    gaps = [
        round(sum(x) * len(b) - sum(y) * len(a))
        for x, y in zip(zip(*a, strict=True), zip(*b, strict=True), strict=True)
    ]
    sums = Counter({0: 1})
    for gap in gaps:
        sums = Counter({s + gap: n for s, n in sums.items()}) + Counter({s - gap: n for s, n in sums.items()})
    return sum(n for s, n in sums.items() if abs(s) >= abs(sum(gaps))) / 2 ** len(gaps)


def test_no_real_neighbours_are_distinguishable(wolfbench, wolfbench_expected, tmp_path):
    """Some WolfBench groups mix our entries, so each is also rebuilt whole. Their p is a sign-flip test's."""
    adjacent = wolfbench_expected["statistics"]["adjacent"]
    assert len(adjacent) == 62
    with open_site(wolfbench.root) as opened:
        [board] = read_boards(opened)
        runs = {run.metrics["source"].removeprefix("wolfbench-runs/"): run for run in board.runs}
        ours = {frozenset(entry.counted): entry for entry in board.ranked}
        same = {
            g["runs"][0]: ours.get(frozenset(map(runs.get, g["runs"]))) for g in wolfbench_expected["groups"]
        }
        shared = [pair for pair in adjacent if same[pair["a"]] and same[pair["b"]]]
        assert len(shared) > 45
        for pair in shared:
            c = compare(board, same[pair["a"]], same[pair["b"]])
            assert not c.gap.similar.significant
            assert c.facts["lost"] or c.gap.difference == approx(pair["diff"], abs=1e-9)

    scores = {}
    for n, group in enumerate(wolfbench_expected["groups"]):
        scores[f"g{n}"] = [[mark.score for mark in runs[source].marks] for source in group["runs"]]
    agents = {group["runs"][0]: f"g{n}" for n, group in enumerate(wolfbench_expected["groups"])}
    add_entries(regrouped := SiteFolder(tmp_path), scores)
    with open_site(regrouped.root) as opened:
        [board] = read_boards(opened)
        for pair in adjacent:
            names = [agents[pair[side]] for side in "ab"]
            c = compare(board, *(board.entries[entry_id({"agent": name})] for name in names))
            assert c.gap.difference == approx(pair["diff"], abs=1e-9)
            assert c.gap.similar.standard_error >= pair["se"] - 1e-9  # Drift only adds to it.
            assert not c.gap.similar.significant
            assert sign_flip_p(*(scores[name] for name in names)) == approx(pair["p"], abs=0.01)


def test_a_verdict_on_single_runs_warns_of_drift(site):
    tasks = [f"t{n}" for n in range(12)]
    site.add_benchmark(tasks)
    site.add_run("good", {"agent": "good"}, dict.fromkeys(tasks, 1))
    site.add_run("poor", {"agent": "poor"}, dict.fromkeys(tasks, 0))
    assert "Each entry has one run" in site.run("compare", "good", "poor").output
    site.add_run("again", {"agent": "good"}, dict.fromkeys(tasks, 1))
    assert "Each entry has one run" not in site.run("compare", "good", "poor").output
