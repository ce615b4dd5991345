"""Ids appear in shared URLs. A change that fails these tests breaks them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.privacy.redaction import endpoint_digest
from runner.records.ids import entry_id, is_id, run_id, safe_name
from runner.records.settings import canonical

SETTINGS = {"agent": "terminus-2", "model": "openai/GPT-5.4", "reasoning_effort": "high", "temperature": 1}


def test_the_recipes_are_frozen():
    assert entry_id(SETTINGS) == "terminus-2-gpt-5.4-high-1a168fe6"
    assert run_id("job", SETTINGS, 2) == "terminus-2-gpt-5.4-high-734a09bf-2"
    assert safe_name("Org/Task") == "org-task-432e6b52"
    assert endpoint_digest("https://llm.example.com/v1") == "sha256:76abac66df1d"


@pytest.mark.parametrize(
    "more", [{"temperature": 1.0}, {"temperature": " 1.0"}, {"seed": None}, {"seed": ""}]
)
def test_equal_settings_make_one_entry(more):
    assert entry_id(canonical(dict(reversed((SETTINGS | more).items())))) == entry_id(SETTINGS)


def test_different_settings_make_different_entries():
    changes = [{}, {"network": False}, {"network": 0}, {"agent_version": "2.1"}, {"agent_version": "2.10"}]
    assert len({entry_id(canonical(SETTINGS | change)) for change in changes}) == 5


@given(st.text(max_size=300))
def test_any_name_makes_valid_ids(name):
    settings = {"agent": name, "model": name}
    assert all(map(is_id, (safe_name(name), entry_id(settings), run_id(name, settings, 1))))


def test_an_accent_makes_one_entry_however_it_is_stored():
    assert canonical({"model": "cafe\u0301"}) == {"model": "caf\u00e9"}
