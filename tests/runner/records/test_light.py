"""The quick way through the schema must accept, refuse and store exactly what pydantic does."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.records.light import in_full, is_light, parse_lightly
from runner.records.problems import InputError
from runner.records.schema import Episode, Run
from runner.records.store import serialise

HEAD = {"schema_version": 1, "benchmark": "demo", "id": "first", "settings": {"agent": "a1"}}
PLAIN = {
    "task": "a",
    "score": 1,
    "outcome": "timeout",
    "error": "AgentTimeoutError",
    "input_tokens": 10,
    "cached_tokens": 4,
    "output_tokens": 3,
    "cost_usd": 0.25,
    "seconds": 7,
    "started_at": "2026-03-01T14:30:00.5+02:00",
    "rewards": {"reward": 1},
    "source_id": "x",
}
TEXTS = ["", " ", " a", "a\t", "a\u00a0", "é", "a b", "x" * 501, "7", "Finished", "../t", "http://x"]
TIMES = ["2026-03-01", "2026-03-01T14:30:00", "2026-03-01 14:30:00z", "1989-12-31T23:00:00Z", 20260301]
NUMBERS = [-1, 0, 0.5, 2, 2.0, 7, 11, 1e-7, 1e13, 10**15 + 1, 10**30, True]
OTHERS = [None, [], {}, {" k": 1}, {"k": "1"}, {"k": None}, [{"name": "s"}]]


def outcome(parse, data):
    try:
        run = parse(data, "run.json")
    except InputError as error:
        return error.problems
    return in_full(run), json.loads(serialise(run))


def test_a_plain_episode_is_light_and_is_stored_in_the_same_bytes():
    data = HEAD | {"episodes": [PLAIN, {"task": "b", "score": None}]}
    light, full = parse_lightly(data, "run.json"), Run.parse(data, "run.json")
    assert (is_light(light), is_light(full)) == (True, False)
    assert (serialise(light), in_full(light)) == (serialise(full), full)


@pytest.mark.parametrize("key", [*Episode.model_fields, "Score", "unknown"])
def test_any_value_of_any_key_ends_as_with_pydantic(key):
    for value in (*TEXTS, *TIMES, *NUMBERS, *OTHERS):
        data = HEAD | {"episodes": [PLAIN | {key: value}]}
        assert outcome(parse_lightly, data) == outcome(Run.parse, data), value


@given(st.lists(st.sampled_from("abc"), max_size=3), st.lists(st.sampled_from("abc"), max_size=3))
def test_repeated_and_unplanned_tasks_end_as_with_pydantic(planned, played):
    data = HEAD | {"tasks": planned, "episodes": [{"task": task, "score": 0} for task in played]}
    assert outcome(parse_lightly, data) == outcome(Run.parse, data)


@pytest.mark.parametrize("data", [None, [], "text", HEAD, HEAD | {"episodes": {}}, {"episodes": [PLAIN]}])
def test_what_is_no_run_is_refused_in_the_same_words(data):
    assert outcome(parse_lightly, data) == outcome(Run.parse, data)


def test_an_episode_has_no_validator_that_the_struct_does_not_know():
    validators = Episode.__pydantic_decorators__
    assert [*validators.model_validators, *validators.field_validators] == ["_parts_fit_their_totals"]
