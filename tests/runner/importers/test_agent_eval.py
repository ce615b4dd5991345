import json

import pytest

from runner.records.answers import Expectation
from tests.sites import contents


def test_the_sample_gives_its_own_counts_and_no_local_path(site, data):
    site.run("import", data / "samples/agent-eval")
    counts = site.query("SELECT score, count(*) AS n FROM episodes GROUP BY 1 ORDER BY 1 DESC NULLS LAST")
    assert [tuple(row.values()) for row in counts] == [(1, 33), (0, 15), (None, 24)]
    assert site.query("SELECT count(*) AS n, sum(tool_calls) AS calls FROM process") == [
        {"n": 72, "calls": 106}
    ]
    assert site.query("SELECT count(*) AS n, min(runs) AS runs FROM entries") == [{"n": 12, "runs": 2}]
    before = contents(site.root)
    assert not any(b"/srv/ae" in text for text in before.values())
    site.run("import", data / "samples/agent-eval/mock/results")
    assert contents(site.root) == before


def test_it_asks_for_the_answers_and_says_where_it_counts_otherwise(site):
    tokens = {"in": 10, "out": 3, "cache_read": 5, "cache_creation": 1}
    right = {"tier": "bare", "task": "t", "run": 1, "meta": {"tokens": tokens}}
    right["events"] = [{"type": "result", "result": "It is Paris."}]
    late = {"tier": "bare", "task": "t", "run": 2, "meta": {"status": "timeout"}}
    site.write("ae/results/v1/ref.json", {"profile": "lib"})
    site.write("ae/results/v1/pi/org--m/t.jsonl", f"{json.dumps(right)}\n{json.dumps(late)}\n")
    assert "--answers" in site.run("import", site.root / "ae", code=1).stderr
    answers = site.write("answers.yaml", {"tasks": [{"id": "t", "expected": "paris", "category": "x"}]})
    assert (
        "1 episode with no final answer" in site.run("import", site.root / "ae", "--answers", answers).stderr
    )
    rows = site.query("SELECT score, outcome, input_tokens FROM episodes ORDER BY 1")
    assert [tuple(row.values()) for row in rows] == [(0, "timeout", None), (1, "finished", 16)]


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ({"expected": "Paris"}, "It is PARIS.", "Pari s"),
        ({"expected": "Paris", "match": "exact"}, " paris\n", "Paris."),
        ({"expected": r"\bv\d+$", "match": "regex"}, "Use V12", "v12 or so"),
        ({"expected": "1200", "match": "number"}, "Of 7 files, 1,200.0 rows.", "1200 or 12000"),
        ({"expected": "-0.5", "match": "number", "tolerance": 0.01}, "about -.505", "0.5"),
    ],
)
def test_each_kind_of_expected_answer(expected, right, wrong):
    assert [Expectation(**expected).accepts(reply) for reply in (right, wrong, None)] == [True, False, False]
