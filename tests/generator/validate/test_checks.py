"""The benchmark's rules, and the checks that read every file."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.load import survey
from runner.base import files
from runner.base.problems import InputError
from runner.records.atif import read_trace
from runner.records.rules import Rules
from runner.records.store import read_run
from tests.trace_sites import call, trace


def found(site, code):
    problems = json.loads(site.run("validate", "--format", "json", code=code).stdout)
    return {(p["file"].removeprefix("results/demo/"), p["severity"]): p["cause"] for p in problems}


@pytest.mark.parametrize(
    ("rule", "allowed", "refused"),
    [
        ("900", [900], [None, 901]),
        (["900", "Unset"], [900, None], [901]),
        (None, [None], [900]),
        ({"Max": "900"}, [None, 1, 900], [900.5, "long", True]),
        ({"min": "60", "required": "true"}, [60], [None, 59]),
        ({"required": "true"}, ["any"], [None]),
        (["False", "short-*"], [False, "Short-1"], [True, "long"]),
    ],
)
def test_what_a_rule_allows(rule, allowed, refused):
    rules = Rules.parse({"settings": {"Timeout": rule}}, "demo.yaml")
    for value in (*allowed, *refused):
        breaches = list(rules.breaches([] if value is None else [("timeout", value)], []))
        assert len(breaches) == any(value is own for own in refused), value


def test_a_run_that_breaks_a_rule_does_not_count_and_the_site_says_why(site):
    site.add_benchmark("ab", rules={"min_runs": 2, "traces": "passes", "settings": {"*timeout*": "unset"}})
    traced = {"score": 1, "trace": "t.json"}
    runs = {
        "good-1": ({"agent": "a"}, traced),
        "good-2": ({"agent": "a"}, 0),
        "departs": ({"agent": "a"}, traced | {"settings": {"timeout": 60}}),
        "doubled": ({"agent": "a", "timeout_multiplier": 2}, traced),
        "lonely": ({"agent": "b"}, traced),
        "untraced": ({"agent": "b"}, 1),
        "hollow": ({"agent": "b"}, traced),
    }
    for name, (settings, episode) in runs.items():
        site.add_run(name, settings, {"a": episode, "b": 0})
        site.write(f"results/demo/{name}/t.json", trace() if name == "hollow" else trace("Done"))
    assert {run["run_id"]: run["reason"] for run in site.query("from runs where not counted")} == {
        "departs": "An episode has timeout 60; the rules allow unset.",
        "doubled": "It has timeout_multiplier 2; the rules allow unset.",
        "lonely": "Its entry has 1 of the 2 runs that the rules ask for.",
        "untraced": "It has no trace for 1 of its passes; the rules ask for each.",
        "hollow": "It has no trace for 1 of its passes; the rules ask for each.",
    }
    assert found(site, 0)["doubled/run.json", "warning"].startswith("does not count: It has timeout_mul")
    site.run("build")
    assert "It has timeout_multiplier 2" in (site.public / "boards/demo/not-counted.html").read_text()


def test_copies_are_told_from_runs_that_only_score_alike(site):
    site.add_benchmark("a")
    timed = {"a": {"score": 1, "started_at": "2026-03-01T10:00:00.25Z"}}
    site.add_run("a-first", {"agent": "a"}, timed, source={"format": "harbor", "job": "j"})
    site.add_run("b-copy", {"agent": "a"}, timed)
    site.add_run("c-renamed", {"agent": "other"}, {"a": timed["a"] | {"score": 0.5}})
    site.add_run("d-again", {"agent": "a"}, {"a": {"score": 1, "started_at": "2026-03-01T11:00:00.5Z"}})
    for n in (1, 2):
        site.add_run(f"job-{n}", {"agent": "b"}, {"a": 1}, source={"format": "x", "job": "j", "attempt": n})
        site.add_run(f"hand-{n}", {"agent": "c"}, {"a": 1})
    assert found(site, 1) == {
        ("b-copy", "error"): "is a copy of a-first: it ran at the same times",
        ("c-renamed", "error"): "is a copy of a-first: it ran at the same times",
        ("hand-2", "warning"): "cannot be told from hand-1",
    }
    assert "b-copy: is a copy of a-first" in site.run("build", code=1).stderr


def test_totals_that_disagree_with_their_trace_are_reported(site):
    site.add_benchmark("a")
    step = call("Bash", {}, "")
    for name, tokens, steps in (
        ("tenth", 240, (step, step)),
        ("doubled", 4800, (step, step)),
        ("close", 2450, (step, step)),
        ("partly-metered", 4800, (step, "No count")),
    ):
        site.write(f"results/demo/{name}/t.json", trace(*steps))
        site.add_run(name, {"agent": name}, {"a": {"score": 1, "input_tokens": tokens, "trace": "t.json"}})
    assert found(site, 0) == {
        ("tenth/run.json", "warning"): "is 240, but the steps of its trace add up to 2,400",
        ("doubled/run.json", "warning"): "is 4,800, but the steps of its trace add up to 2,400",
    }


def test_links_strays_sizes_and_paths_that_leave(site, monkeypatch):
    monkeypatch.setattr(survey, "MAX_RUN_BYTES", 2 * files.MB)
    site.add_benchmark("a")
    for name in ("r", "huge", "heavy"):
        site.add_run(name, {"agent": name}, {"a": {"score": 1, "trace": "./t.json"}})
    site.write("results/demo/r/t.json", trace(continued_trajectory_ref="next.json"))
    site.write("results/demo/r/next.json", trace(continued_trajectory_ref="../huge/run.txt"))
    site.write("results/demo/r/notes.txt", "")
    site.write("results/demo/.hidden/run.json", "{}")
    os.truncate(site.write("results/demo/huge/t.json", ""), 101 * files.MB)
    os.truncate(site.write("results/demo/heavy/t.json", ""), 3 * files.MB)
    (site.root / "results/demo/r/.link").symlink_to("t.json")
    (site.root / "templates").symlink_to("content")
    assert found(site, 1) == {
        ("r/.link", "error"): "is a symbolic link",
        ("templates", "error"): "is a symbolic link",
        ("r/notes.txt", "warning"): "is named by no episode or trace",
        (".hidden/run.json", "warning"): "belongs to no run",
        ("r/next.json", "warning"): "refers to '../huge/run.txt', which leaves the run's folder",
        ("huge/t.json", "error"): "is 101.0 MB, over the limit of 100 MB",
        ("huge", "error"): "is 101.0 MB, over the limit of 2 MB",
        ("heavy", "error"): "is 3.0 MB, over the limit of 2 MB",
    }


def test_annotations_have_lines_and_are_escaped(site):
    site.write("content/benchmarks/demo.yaml", "tasks: [a, b]\nrules:\n  traces: all\n  Min-Runs: 5%\n")
    head = '{\n"schema_version": 1, "benchmark": "demo", "id": "r", "settings": {"agent": "a"},\n'
    episodes = '"episodes": [\n{"task": "a", "score": 1},\n{"task": "b", "score": 2}\n]}'
    site.write("results/demo/r/run.json", head + episodes)
    site.write("results/a,b::c\n::error::x.txt", "")
    printed = site.run("validate", "--format", "github", code=1).stdout.splitlines()
    assert [line.split("::")[1] for line in printed[:-1]] == [
        "error file=content/benchmarks/demo.yaml,line=4",
        "error file=results/demo/r/run.json,line=5",
        "warning file=results/a%2Cb%3A%3Ac%0A%3A%3Aerror%3A%3Ax.txt",
    ]
    assert "is '5%25'" in printed[0]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_run, lambda: "[" * 1_000, "nested more than 200 levels"),
        (read_run, lambda: "[" + "0," * 1_000_001, "more than 1,000,000 values"),
        (read_run, lambda: '{"tasks": [' + "0," * 30_000 + "0]}", "more than 20,000 mistakes"),
        (read_trace, lambda: '{"steps": [' + "{}," * 1_000_001 + "NaN]}", "1,000,000 lists and objects"),
    ],
)
def test_a_file_that_would_fill_the_memory_is_refused(tmp_path, read, text, cause):
    (path := tmp_path / "run.json").write_text(text())
    with pytest.raises(InputError, match=cause):
        read(path)


@given(st.lists(st.sampled_from(["\\", "ud83d", "\ud83d", "\ude00", "é"])).map("".join))
def test_a_trace_keeps_all_but_half_emoji_and_numbers_that_are_not_finite(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "as-python-wrote-it.json"
    path.write_text(written := json.dumps({"steps": [text, {"p": [float("-inf"), 0.5]}]}))
    expected = json.loads(written)["steps"][0].encode(errors="replace").decode()
    assert read_trace(path) == {"steps": [expected, {"p": [None, 0.5]}]}


def test_a_flood_gets_past_the_limits_neither_as_utf_16_nor_as_a_line(tmp_path):
    flood = '{"note": "\\"", "steps": [' + "{}," * 1_000_001 + "{}]}"
    (path := tmp_path / "flood.json").write_text(flood, "utf-16")
    with pytest.raises(InputError, match="1,000,000 lists and objects"):
        read_trace(path)
    report = []
    path.write_text(f"1\n\n{flood}")
    assert list(files.read_json_lines(path, report)) == [(1, 1)]
    assert "line 3: holds more than" in str(report.pop())
    path.write_text("x\n" * 5_000)
    assert list(files.read_json_lines(path, report)) == []
    assert len(report) == files.MOST_BAD_LINES + 1


@given(st.lists(st.text('\\",[{', max_size=9), min_size=6, max_size=9))
def test_only_values_are_counted_and_not_the_text_in_them(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "MB", 3)
        data = json.dumps(texts).encode()
        files.check_values(data, "x", len(texts) - 1)
        with pytest.raises(InputError):
            files.check_values(data + b",", "x", len(texts) - 1)


def test_a_misspelled_setting_gets_a_warning_and_a_new_one_does_not(site):
    site.add_benchmark("a")
    settings = {"agnet": "a", "temprature": 1, "model": "m", "modle": "n", "top_k": 5, "timeouts": 2}
    site.add_run("r", settings | {"timeout": 9, "tpus": 1}, {"a": 1})
    problems = json.loads(site.run("validate", "--json").stdout)
    assert [(p["place"], p["remedy"]) for p in problems] == [
        ("settings.agnet", "Did you mean 'agent'?"),
        ("settings.temprature", "Did you mean 'temperature'?"),
    ]
