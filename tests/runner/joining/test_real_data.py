"""OpenHands' published episodes, in which single runs have extra or missing tasks."""


def test_openhands_makes_five_boards_with_no_flag(site, data):
    site.run("import", data / "many-benchmarks/openhands-episodes.csv")
    [found] = site.query("select count(distinct benchmark) b, count(*) n, count_if(counted)::int c from runs")
    assert (found["b"], found["n"]) == (5, 215)
    assert found["c"] >= 205
