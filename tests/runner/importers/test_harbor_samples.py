"""Jobs that Harbor's releases really wrote, against a recount of their trial files."""

import json
from collections import Counter

import pytest

from tests.harbor_jobs import records
from tests.sites import contents

SAMPLES = {
    "0.7.0-errors": 1,
    "0.16.1-errors": 1,
    "0.25.0-errors": 1,
    "0.26-errors": 1,
    "0.26-claude-code": 1,
    "0.26-matrix": 12,
    "0.26-multistep": 1,
    "0.26-rewards": 1,
    "0.26-summarize": 1,
}


def test_every_sample_is_listed(data):
    assert {path.name for path in (data / "samples/harbor-generated").iterdir()} == set(SAMPLES)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_equals_its_recount(site, data, name):
    expected = json.loads((data / "samples/expected.json").read_text())[f"harbor-generated/{name}"]
    result = site.run("import", data / "samples/harbor-generated" / name)
    runs = records(site)
    episodes = [episode for run in runs for episode in run["episodes"]]

    def total(field):
        return sum(episode.get(field) or 0 for episode in episodes) or None

    found = {
        "trials_with_result": len(episodes),
        "distinct_task_names": len({e["task"] for e in episodes}),
        "with_reward": sum(e["score"] is not None for e in episodes),
        "solved": sum(e["score"] == 1 for e in episodes),
        "solved_despite_exception": sum(e["score"] == 1 and "error" in e for e in episodes),
        "reward_sum": total("score"),
        "exceptions": Counter(e["error"] for e in episodes if "error" in e),
        "n_input_tokens": total("input_tokens"),
        "n_cache_tokens": total("cached_tokens"),
        "n_output_tokens": total("output_tokens"),
        "cost_usd": total("cost_usd") and round(total("cost_usd"), 6),
    }
    assert found == {key: expected["recounted_from_trial_files"][key] for key in found}
    assert len(runs) == SAMPLES[name]
    assert all(run["tasks"] == [e["task"] for e in run["episodes"]] for run in runs)
    assert "disagrees with its trials" not in result.stderr
    assert ("75.0% by Harbor's rule, and of 57.1% here" in result.stderr) == (name == "0.26-errors")

    stored = contents(site.root / "results")
    traces = [json.loads(text) for path, text in stored.items() if "/traces/" in path and ".json" in path]
    steps = sum(len(trace["steps"]) for trace in traces)
    assert (len(traces), steps) == (expected["atif"]["files"], expected["atif"]["steps"])
