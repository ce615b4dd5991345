import json

from generator.pages import audit
from tests.generator.traces.traces import add_traced_run, runs, trace, user


def rule(site, *rulings):
    listed = [{"match": {"run": "r"}, "reason": f"R{n}", **own} for n, own in enumerate(rulings)]
    site.write("content/curation.yaml", {"rulings": listed})


def test_the_last_ruling_holds_and_one_that_matches_nothing_is_an_error(site):
    site.add_benchmark(["a_1", "ab1", "c"])
    site.add_run(
        "r", {"agent": "a"}, {"a_1": 1, "ab1": 1, "c": {"score": 1, "settings": {"agent_version": "2"}}}
    )
    rule(
        site,
        {"tasks": "a*", "score": 0},
        {"tasks": ["a_1", "typo"], "score": 0.5},
        {"dismiss": ["Mixed versions", "loop"]},
        {"match": {"run": "other"}, "tasks": "*", "score": 0},
    )
    rows = site.query("SELECT score, original_score, ruling FROM episodes ORDER BY task")
    assert [tuple(row.values()) for row in rows] == [(0.5, 1, "R1"), (0, 1, "R0"), (1, 1, None)]
    assert site.query("SELECT dismissed FROM flags") == [{"dismissed": "R2"}]
    found = json.loads(site.run("validate", "--json", code=1).stdout)
    assert {(p["place"], p["severity"], p["cause"]) for p in found} == {
        ("rulings[1]", "error", "matches no episode of the task 'typo'"),
        ("rulings[2]", "warning", "matches no loop flag"),
        ("rulings[3]", "error", "matches no run"),
    }


def test_mistakes_in_rulings_are_reported_together(site):
    rule(
        site,
        {},
        {"score": 0},
        {"tasks": "a", "score": 2},
        {"dismiss": "lop"},
        {"dismiss": "loop", "reason": ""},
    )
    output = site.run("validate", code=1).output
    for words in ("decides nothing", "to no task", "rulings[2].score", "no audit", "rulings[4].reason"):
        assert words in output


def test_a_flood_of_one_kind_hides_no_other(site, monkeypatch):
    monkeypatch.setattr(audit, "MOST_FLAGS", 3)
    traces = {f"t{n}": trace(user("Go."), runs("ls /tests")) for n in range(5)}
    add_traced_run(site, traces | {"u": trace(user("Go."), runs("git log --all"))})
    site.run("build")
    page = (site.public / "boards/demo/audit.html").read_text()
    assert "3 of the 6 flags" in page
    assert (page.count("<samp>ls /tests"), page.count("<samp>git log")) == (2, 1)
