import pytest

from generator.content.curation import Curation
from runner.base.problems import InputError
from runner.records.ids import entry_id
from runner.records.schema import Run
from tests.sites import contents

SETTINGS = {"agent": "a1", "provider": "gemini", "temperature": 1}


def curated(**curation):
    record = {"schema_version": 1, "benchmark": "demo", "id": "r1", "settings": SETTINGS, "episodes": []}
    run = Run.parse(record | {"source": {"format": "harbor", "path": "jobs/[int4]/one"}}, "run.json")
    return Curation.parse(curation, "curation.yaml").apply([run])[0]


@pytest.mark.parametrize(
    ("match", "matches"),
    [
        ({"run": "r1"}, True),
        ({"run": "r"}, False),
        ({"run": ["r0", "r*"]}, True),
        ({"run": "r1", "benchmark": "other"}, False),
        ({"source": "*/[int4]/*"}, True),
        ({"entry": entry_id(SETTINGS)}, True),
        ({"entry": entry_id(SETTINGS | {"provider": "google"})}, True),
        ({"settings": {"temperature": "1.0", "provider": "goo*"}}, True),
        ({"settings": {"seed": "*"}}, False),
    ],
)
def test_what_a_rule_matches(match, matches):
    run = curated(aliases={"provider": {"gemini": "google"}}, exclusions=[{"match": match, "reason": "R."}])
    assert bool(run.exclusions) == matches


def test_corrections_apply_in_order_and_the_old_ids_are_remembered():
    run = curated(
        corrections=[
            {"match": {"run": "r1"}, "set": {"variant": "int4"}, "reason": "R."},
            {"match": {"settings": {"variant": "int4"}}, "unset": "Temperature", "reason": "S."},
        ]
    )
    assert run.settings == {"agent": "a1", "provider": "gemini", "variant": "int4"}
    assert set(run.former_ids) == {entry_id(SETTINGS), entry_id(SETTINGS | {"variant": "int4"})}
    assert run.record.settings == SETTINGS


def test_an_alias_applies_once_whether_or_not_a_run_is_corrected():
    aliases = {"provider": {"gemini": "google", "google": "vertex"}, "variant": {"q4": "int4"}}
    correction = {"match": {"run": "r1"}, "set": {"variant": "q4"}, "reason": "R."}
    expected = SETTINGS | {"provider": "google", "variant": "int4"}
    assert curated(aliases=aliases, corrections=[correction]).settings == expected


@pytest.mark.parametrize(
    ("curation", "message"),
    [
        ({"exclusions": [{"match": {"run": "r1"}}]}, "reason: is missing"),
        ({"exclusions": [{"match": {}, "reason": "R."}]}, "would match every run"),
        ({"corrections": [{"match": {"run": "r1"}, "reason": "R."}]}, "changes nothing"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(curation, message):
    with pytest.raises(InputError, match=message):
        curated(**curation)


def test_a_key_with_nothing_under_it_is_ignored():
    assert (
        curated(names={"agent": None}, aliases={"provider": None}, entries={"e": None}).settings == SETTINGS
    )


def test_curating_changes_the_board_and_no_record(site):
    site.add_benchmark("a")
    for name, provider, score in (("r1", "gemini", 1), ("r2", "google", 0.5), ("r3", "google", 0)):
        site.add_run(name, {"agent": "a1", "provider": provider}, {"a": score})
    before = contents(site.root / "results")
    curation = {
        "aliases": {"provider": {"gemini": "google"}},
        "names": {"agent": {"a1": "Agent One"}},
        "exclusions": [{"match": {"run": "r3"}, "reason": "An outage."}],
    }
    site.write("content/curation.yaml", curation)
    assert site.query("select run_id, reason, runs, average from runs, entries where not counted") == [
        {"run_id": "r3", "reason": "Excluded: An outage.", "runs": 2, "average": 0.75}
    ]
    assert "Agent One" in site.run("show").stdout
    assert contents(site.root / "results") == before


def test_a_rule_that_matches_nothing_is_reported_and_an_exclusion_stops_the_build(site):
    curation = {
        "aliases": {"provider": {"gemini": "google"}},
        "exclusions": [{"match": {"run": "r9"}, "reason": "R."}],
        "entries": {"gone": {"verified": True}},
    }
    site.write("content/curation.yaml", curation)
    lines = site.run("validate", code=1).stdout.splitlines()
    assert [line.removeprefix("warning: content/curation.yaml: ").split(". ")[0] for line in lines] == [
        "entries.gone: names no entry",
        "aliases.provider: no run has the provider 'gemini'",
        "error: content/curation.yaml: exclusions[0]: matches no run",
        "0 runs checked: 1 error, 2 warnings.",
    ]
    assert "matches no run" in site.run("build", code=1).stderr
    assert "matches no run" in site.run("query", "from runs").stderr
