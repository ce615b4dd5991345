import json
import zipfile

import pytest

from tests.runner.importers.outside import inspect_log, records, sample, write, write_eval
from tests.sites import contents


def test_the_three_encodings_give_the_same_runs_with_their_traces(site, tmp_path):
    failed = sample("b", None, error={"message": "RateLimitError('org-123')"})
    log = inspect_log(sample("../a/1"), failed, sample("b", "P", 2, limit={"type": "time"}))
    result = site.run("import", write_eval(tmp_path / "z.eval", log))
    assert "reports 100.0%, and the mean here is 37.5%. Inspect leaves out the 2 episodes" in result.stderr
    before = contents(site.root)
    for other in (
        write_eval(tmp_path / "d.eval", log, zipfile.ZIP_DEFLATED),
        write(tmp_path / "j.json", log),
    ):
        assert "2 runs (2 unchanged)" in site.run("import", other).stdout
    assert contents(site.root) == before

    first, second = records(site)
    passed, errored = first["episodes"]
    assert first["settings"].items() >= {"model": "m", "provider": "acme", "temperature": 0.5}.items()
    assert [passed[key] for key in ("score", "input_tokens", "cached_tokens", "answer")] == [1, 14, 4, "Two"]
    assert [errored[key] for key in ("score", "outcome")] == [None, "infrastructure_error"]
    assert [(e["score"], e["outcome"]) for e in second["episodes"]] == [(0.5, "timeout")]
    path = site.root / "results/sums" / first["id"] / passed["trace"]
    asked, called, replied = json.loads(path.read_text())["steps"]
    assert (path.parent / asked["message"][0]["source"]["path"]).read_bytes() == b"\0\0\0"
    assert (called["reasoning_content"], called["tool_calls"][0]["arguments"]) == (
        "Hm",
        {"cmd": "expr 1 + 1"},
    )
    assert called["observation"]["results"] == [{"content": "2", "source_call_id": "c1"}]
    assert replied["metrics"]["prompt_tokens"] == 14


def test_a_timeout_is_a_setting_for_a_task_or_a_tool_but_not_for_a_request(site, tmp_path):
    specs = ({}, {"model_generate_config": {"timeout": 9}}, {"task_args": {"timeout": 9}}, {}, {})
    tools = ({}, {}, {}, {"timeout": 9}, {"instance": "random"})
    for number, (spec, tool) in enumerate(zip(specs, tools, strict=True)):
        log = inspect_log(sample(1), task_id=f"t{number}", **spec)
        log["plan"]["steps"][0]["params"] = {"tools": [{"name": "bash", **tool}]}
        write(tmp_path / "logs" / f"{number}.json", log)
    rows = json.loads(site.run("import", tmp_path / "logs", "--json").stdout)
    plain, request, task, tool, named = (row["entry_id"] for row in rows)
    assert plain == request == named and len({plain, task, tool}) == 3


def test_a_choice_of_scores_is_asked_for(site, tmp_path):
    scores = {"match": {"value": "I"}, "rubric": {"value": {"right": 1, "style": 0.25}}}
    log = write(tmp_path / "log.json", inspect_log(sample(1, scores=scores)))
    assert "--scorer: match, rubric.right, rubric.style" in site.run("import", log, code=1).stderr
    assert "has several scores" in site.run("import", log, "--scorer", "rubric", code=1).stderr
    assert records(site) == []
    site.run("import", log, "--scorer", "style")
    assert records(site)[0]["episodes"][0]["score"] == 0.25


def test_an_unfinished_log_gives_what_can_be_read_and_its_retry_the_rest(site, tmp_path):
    planned = {"dataset": {"sample_ids": [1, 2]}}
    assert "has no samples" in site.run("import", write(tmp_path / "0.json", inspect_log()), code=1).stderr
    begun = inspect_log(sample(1), **planned) | {"status": "started"}
    path = write_eval(tmp_path / "1.eval", begun, header="_journal/start.json", extra=b"[" * 100_000)
    said = site.run("import", path, code=1).stderr
    assert "samples/extra.json: is nested more than 200" in said
    assert "has not finished, with 1 of 2 episodes scored" in said
    retry = write_eval(tmp_path / "2.eval", inspect_log(sample(1), sample(2), **planned))
    assert "1 run (1 updated), 1 entry, 2 episodes" in site.run("import", retry).stdout


@pytest.mark.parametrize(
    ("method", "declared", "cause"),
    [
        (93, 10**9, "expands to more than 20 MB"),
        (93, 50, "cannot be unpacked"),
        (8, 50, "cannot be unpacked"),
    ],
)
def test_a_member_is_never_expanded_past_its_limit(site, tmp_path, method, declared, cause):
    path = write_eval(
        tmp_path / "a.eval", inspect_log(sample(1)), method, extra=b" " * 10**6, declared=declared
    )
    assert cause in site.run("import", path, code=1).stderr


def test_the_samples_import_to_their_known_figures(site, data):
    expected = json.loads((data / "samples/expected.json").read_text())
    for folder in sorted((data / "samples/inspect").iterdir()):
        known, empty = expected[f"inspect/{folder.name}"], "no-samples" in folder.name
        choice = ["--scorer", "includes"] if "multi" in folder.name else []
        said = site.run("import", folder, "--benchmark", folder.name, *choice, code=int(empty)).stderr
        assert ("has no samples" in said) == empty
        if empty:
            continue
        runs = [run for run in records(site) if run["benchmark"] == folder.name]
        episodes = [episode for run in runs for episode in run["episodes"]]
        assert (len(runs), len(episodes)) == (known["epochs"], known["sample_records"])
        assert sum(episode["score"] is None for episode in episodes) == known["errored_records"]
        [usage] = known["model_usage"].values()
        parts = [*episodes, *(episode["grader"] for episode in episodes if "grader" in episode)]
        assert (len(parts) > len(episodes)) == ("theory-of-mind" in folder.name)
        assert sum(p.get("output_tokens", 0) for p in parts) == usage["output_tokens"]
        assert sum(p.get("input_tokens", 0) for p in parts) == usage["total_tokens"] - usage["output_tokens"]
        if known["reported"]:
            theirs = known["reported"]["scores"][0]["metrics"]["accuracy"]
            ours = sum(episode["score"] or 0 for episode in episodes) / len(episodes)
            both = f"reports {theirs:.1%}, and the mean here is {ours:.1%}"
            assert both in said if known["errored_records"] else ours == pytest.approx(theirs)
