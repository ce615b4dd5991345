"""OpenHands' published episodes, in which single runs have extra or missing tasks, and Epoch's scores."""

from itertools import count

from pytest import approx

from bench.overall import Field, rank_correlation

INDEX = {("OpenHands", "claude-opus-4-8"): 71.9, ("OpenHands", "GPT-5.5"): 65.9}


def test_openhands_makes_five_boards_and_its_own_index_with_no_flag(site, data):
    site.run("import", data / "many-benchmarks/openhands-episodes.csv", "--json")
    field = Field(site.root)
    assert (len(field.benchmarks), len(list(site.root.glob("results/*/*/")))) == (5, 215)
    assert len(field.entries) >= 205

    # With episodes really hidden, the command agrees with the quick way that the many draws take.
    hidden = next(own for own in map(field.draw, count()) if INDEX.keys().isdisjoint(key for key, _ in own))
    found = field.overall_of_site_without(hidden)
    assert found == {key: approx(own, abs=1e-4) for key, own in field.overall_without(hidden).items()}
    assert {key: round(100 * found[key][0], 1) for key in INDEX} == INDEX

    guess = field.mean_guess(100)
    assert guess.error <= 0.03 < guess.error_of_plain_mean
    assert guess.coverage >= 0.9
    assert 1.1 < guess.widening < 2


def test_epochs_scores_give_the_order_of_its_index(site, data):
    site.run("import", "--reported", data / "many-benchmarks/epoch-scores.csv", "--json")
    overall = site.query("FROM overall")
    assert (len(overall), sum(row["benchmarks"] for row in overall)) == (222, 2249)
    assert rank_correlation(overall, data / "many-benchmarks/epoch-index.csv") >= 0.99
