import json

import pytest

from generator.traces.commands import files_of, imports_of
from tests.generator.traces.traces import add_traced_run, calls, runs, says, trace, user

KNOWN = trace(
    user("An example.", example=True),
    says("Its reply.", extra={"example": True}),
    user("Count the rows.") | {"timestamp": "2026-03-01T10:00:00Z"},
    runs("cat docs/usage.md", "import secret"),
    runs("tool count  a.csv", "No such option", 2),
    runs("tool count a.csv", "No such option", 2),
    calls("Write", file_path="own.py", content="import csv, os.path as p\nfrom tool.io import load\n"),
    runs("python own.py", "Traceback (most recent call last) is only printed"),
    calls("Read", "Error: no such file", file_path="/w/README.md"),
    says("It is 4.", metrics={"prompt_tokens": 70, "completion_tokens": 5}),
    user("<system-reminder>Keep a list.</system-reminder>"),
    says("Still 4."),
    user("Skip the header."),
    says("It is 3.", metrics={"prompt_tokens": 90}, timestamp="2026-03-01T10:00:42Z"),
)


def test_every_metric_equals_the_count_worked_out_beforehand(site):
    add_traced_run(site, {"t": KNOWN})
    (row,) = site.query("SELECT * EXCLUDE (benchmark, entry_id, run_id, task, counted, run) FROM process")
    assert row == {
        "turns": 9,
        "tool_calls": 6,
        "shell_calls": 4,
        "read_calls": 1,
        "write_calls": 1,
        "search_calls": 0,
        "web_calls": 0,
        "delegate_calls": 0,
        "other_calls": 0,
        "failed_calls": 3,
        "recovered_calls": 2,
        "repeated_commands": 1,
        "interventions": 1,
        "libraries": ["csv", "os", "tool"],
        "input_tokens": 160,
        "output_tokens": 5,
        "seconds": 42,
        "answer": "It is 3.",
    }


def test_a_new_marker_applies_to_old_traces_and_only_in_its_scope(site):
    add_traced_run(site, {"t": KNOWN})
    cases = {
        ("commands", r"^tool\b"): "5",
        ("commands", "import csv"): None,
        ("files written", "import csv"): "7",
        ("files_read", r"docs/.*\.md$"): "4",
        ("files_read", "(?i)readme"): "9",
        ("final answer", r"\b4\b"): None,
        ("answer", r"\b3\b"): "14",
        ("anything", "Still"): "12",
        ("anything", "secret|header|Its reply"): None,
    }
    markers = [{"name": str(n), "scope": scope, "pattern": text} for n, (scope, text) in enumerate(cases)]
    site.write("content/markers.yaml", {"markers": markers})
    assert [row["step"] for row in site.query("FROM markers ORDER BY marker")] == list(cases.values())


def test_a_pattern_that_would_backtrack_for_ever_is_simply_matched(site):
    add_traced_run(site, {"t": trace(runs("a" * 50_000 + "!"))})
    site.write("content/markers.yaml", {"markers": [{"name": "m", "pattern": "^(a+)+$"}]})
    assert site.query("SELECT found FROM markers") == [{"found": False}]
    for pattern, words in (("(?<!x)y", "no look-around"), ("(.{1,900}x){1}.{1,900}", "repeats too much")):
        site.write("content/markers.yaml", {"markers": [{"name": "m", "pattern": pattern}]})
        assert words in site.run("validate", code=1).output


def test_subagents_and_continuations_count_once_under_the_viewers_ids(site):
    reference = {"results": [{"subagent_trajectory_ref": [{"trajectory_id": "x"}]}]}
    inner = trace(user("Look."), runs("ls"), user("More."), runs("pwd"), trajectory_id="x")
    first = trace(user("Go."), says("", observation=reference), subagent_trajectories=[inner])
    add_traced_run(site, {"t": first | {"continued_trajectory_ref": "more.json"}})
    later = trace(runs("ls") | {"is_copied_context": True}, runs("date"), continued_trajectory_ref="t.json")
    site.write("results/demo/r/more.json", later)
    site.write("content/markers.yaml", {"markers": [{"name": p, "pattern": p} for p in ("date", "pwd")]})
    assert site.query("SELECT tool_calls, interventions FROM process") == [
        {"tool_calls": 3, "interventions": 0}
    ]
    assert [row["step"] for row in site.query("FROM markers")] == ["c1.2", "2.s1.4"]


def test_output_in_the_users_place_is_no_intervention_and_odd_steps_do_no_harm(site):
    blocks = trace(
        user("Go."), says("```bash\nfalse\n```"), user("<returncode>1</returncode>"), says("Done.")
    )
    odd = {
        "steps": [
            7,
            {"source": [], "message": {}},
            says(None, tool_calls=[{"arguments": [1]}], observation=3),
        ]
    }
    add_traced_run(site, {"blocks": blocks, "odd": odd})
    rows = site.query("SELECT shell_calls, failed_calls, interventions FROM process")
    assert [tuple(row.values()) for row in rows] == [(1, 1, 0), (0, 0, 0)]


@pytest.mark.parametrize(
    ("command", "read", "written"),
    [
        ("head -n 5 'my notes.md' | tee -a out.txt 2>/dev/null", ["my notes.md"], ["out.txt"]),
        ("cat > a.py <<'END'\ncat inner\nEND\nsed -i s/a/b/ b.py", [], ["a.py", "b.py"]),
        ("echo 'a > b; cat c' && grep -rn x src 2>&1", ["src"], []),
        ("python -c \"open('o', 'w').write(open('i').read())\"", ["i"], ["o"]),
    ],
)
def test_the_files_of_a_command(command, read, written):
    assert files_of(command) == (read, written)


def test_imports_are_statements_and_not_words():
    assert imports_of("python -c 'import a.b as c; from d import e' && echo 'import the data now'") == {
        "a",
        "d",
    }


def test_real_traces_have_their_calls_and_no_interventions(site, data):
    traces = {path.name: json.loads(path.read_text()) for path in (data / "samples/atif").glob("*/*.json")}
    add_traced_run(site, {f"t{n}": own for n, own in enumerate(traces.values())})
    rows = site.query("FROM process")
    assert [row["interventions"] for row in rows] == [0] * 6
    for row, (name, own) in zip(rows, traces.items(), strict=True):
        if name.startswith("trajectory_"):
            names = [call["function_name"] for step in own["steps"] for call in step.get("tool_calls") or ()]
            assert (row["tool_calls"], row["shell_calls"]) == (len(names), names.count("Bash"))
        else:
            assert row["shell_calls"] + row["write_calls"] == row["tool_calls"] > 0
