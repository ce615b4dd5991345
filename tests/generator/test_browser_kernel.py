"""The browser's arithmetic and verdicts equal those of the build. Deno runs them, so no browser is needed."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

from deno import find_deno_bin
from pytest import approx

from generator.analysis import verdict
from generator.analysis.comparison import facts_of
from tests.generator.test_compare import EDGES, add_entries, noisy_entries


def in_deno(**cases):
    script = Path(__file__).with_name("browser_kernel.js")
    command = [find_deno_bin(), "run", "--no-remote", "--no-lock", script]
    env = os.environ | {"DENO_NO_UPDATE_CHECK": "1"}
    return json.loads(subprocess.check_output(command, input=json.dumps(cases).encode(), env=env))


def random_pair(chance):
    tasks = chance.choice([1, 2, 3, 5, 6, 12, 29, 30, 89])
    shares = [chance.choice([1, 1, 3]) for _ in range(tasks)]

    def entry():
        skill, credit = chance.uniform(0.3, 0.8), chance.choice([1, 1, 0.5, chance.random()])
        return [[credit * (chance.random() < skill) for _ in shares] for _ in range(chance.randint(1, 6))]

    return entry(), entry(), [share / sum(shares) for share in shares], chance.randint(1, 2)


def test_any_two_entries_get_the_same_facts_and_verdict():
    chance = random.Random(1)
    pairs = [random_pair(chance) for _ in range(1000)]
    pairs += [(a, b, [1 / len(a[0])] * len(a[0]), 1) for a, b, *_ in EDGES.values()]
    found = in_deno(rules=verdict.RULES, pairs=pairs)
    for (a, b, weights, budgets), (facts, texts) in zip(pairs, found, strict=True):
        expected = facts_of(a, b, weights)[1] | {"budgets": budgets}
        assert facts == approx(expected, abs=1e-9)
        assert texts == verdict.verdict_on(expected)

    # The pairs reach every case of the rules.
    for case in (case for cases in verdict.PARTS for case in cases):
        patterns = {n: re.sub(r"\{.*?\}|[()]", ".+", text) for n, text in case.items() if n != "when"}
        assert any(all(re.fullmatch(p, texts.get(n, "")) for n, p in patterns.items()) for _, texts in found)


def test_scores_on_a_subset_equal_those_of_a_board_with_only_those_tasks(site):
    entries = noisy_entries() | {"all": [[1] * 40] * 2, "none": [[0] * 40], "even": [[0.5] * 40] * 3}
    subsets = {f"subset-{n}": sorted(random.Random(n).sample(range(40), n)) for n in (1, 2, 7, 40)}
    for name, tasks in subsets.items():
        add_entries(site, {a: [[run[t] for t in tasks] for run in runs] for a, runs in entries.items()}, name)
        listed = [{"name": f"t{n:02}", "family": f"f{n < 2}"} for n in range(len(tasks))]
        site.add_benchmark(listed, name, weights="family", k=2)
    weights = "select benchmark, list(weight order by task) as w from tasks group by all"
    rows = site.query(f"from entries join ({weights}) using (benchmark)")
    assert len(rows) == len(entries) * len(subsets)
    found = in_deno(subsets=[(entries[row["agent"]], subsets[row["benchmark"]], row["w"], 2) for row in rows])
    for row, scores in zip(rows, found, strict=True):
        assert scores == approx({name: row[name] for name in scores}, abs=1e-9)
