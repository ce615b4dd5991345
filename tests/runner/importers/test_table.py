import csv
import io
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.importers import table
from runner.importers.base import Options
from runner.records.problems import InputError
from runner.records.schema import OUTCOMES
from tests.sites import contents

KEY = "sk-ant-" + "a1B2" * 8
FLAGS = ("--benchmark", "demo", "--set", "model=m")


def read(path, text, encoding="utf-8", **options):
    path.write_bytes(text.encode(encoding))
    report = []
    given = Options(**{"benchmark": "demo", "settings": {"model": "m"}} | options)
    return [converted.run for converted in table.convert(path, path.name, given, report)], report


EPISODES = st.fixed_dictionaries(
    {
        "task": st.text('ab é,;"=', max_size=4).map(lambda text: f"t{text}t"),
        "score": st.none() | st.floats(0, 1),
        "outcome": st.sampled_from(OUTCOMES),
        "input_tokens": st.none() | st.integers(0, 10**9),
        "cost_usd": st.none() | st.integers(0, 10**6).map(lambda cents: cents / 100),
    }
)


@given(
    st.lists(EPISODES, min_size=1, max_size=6),
    st.sampled_from([",", ";", "\t", "json"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_episodes_survive_the_round_trip(tmp_path_factory, episodes, separator, encoding):
    text = io.StringIO()
    if separator == "json":
        text.writelines(json.dumps(episode) + "\r\n" for episode in episodes)
    else:
        rows = [["My results"], [], [key.title() for key in episodes[0]]]
        for episode in episodes:
            mark = "," if separator == ";" else "."
            cells = map(episode.get, episodes[0])
            rows.append([str(v).replace(".", mark) if isinstance(v, float) else v for v in cells])
        csv.writer(text, delimiter=separator).writerows(rows)
    path = tmp_path_factory.getbasetemp() / ("t.jsonl" if separator == "json" else "t.csv")
    runs, report = read(path, text.getvalue(), encoding)
    found = [e.model_dump(include=set(episodes[0])) for run in runs for e in run.episodes]
    assert sorted(found, key=lambda e: e["task"]) == sorted(episodes, key=lambda e: e["task"])
    assert len(report) == (len({len(run.episodes) for run in runs}) > 1)  # A warning of incomplete runs.


def test_a_spreadsheet_with_its_own_words(tmp_path):
    text = (
        "Task ID;Score (%);Model Name;Temperature;Prompt Tokens;Date;Prompt;Notes;set.Quant\n"
        "a;57,1;big;0,7;12.500;3/4/2026 2:05 PM;Do a;x;int4\n"
        "b;PASS;big;0,7;n/a;25/4/2026;Do b;;int4\n"
        "Total;78,6;;;12.500;;;;\n"
    )
    (run,), report = read(tmp_path / "t.csv", text, settings={})
    assert run.settings == {"model": "big", "temperature": 0.7, "quant": "int4"}
    assert [(e.task, e.score, e.input_tokens) for e in run.episodes] == [("a", 0.571, 12_500), ("b", 1, None)]
    assert run.started_at == datetime(2026, 4, 3, 14, 5, tzinfo=UTC)
    assert all(part in str(report) for part in ("1 row of totals", "(Notes)", "(Prompt)"))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("task,score\na,1\nb,85", {}, r"line 3, score: is '85'.*percentages"),
        ("task,score,date\na,1,3/4/2026", {}, "Day and month"),
        ("task,score,run\na,1,x\na,0,x", {}, "line 3: repeats the task a"),
        ("task,passed,reward\na,1,1", {}, "Choose one with --reward"),
        ("task,score\n,1\na,1", {}, "line 2, task: is empty"),
        ("task,score,outcome\na,1,odd", {}, "Write one of finished"),
        ("task,score,cost\na,1,-2", {}, "line 2, cost_usd"),
        ("task,score,temperature\na,1,#DIV/0!", {}, "Write a number"),
        ("task,score\na,1", {"benchmark": None, "settings": {}}, r"(?s)--benchmark.*--set agent"),
    ],
)
def test_refusals(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.csv", text, **options)


def test_a_table_grows_but_never_changes_a_stored_run(site):
    path = site.write("t.csv", "task,score\na,1\n")
    site.run("import", path, *FLAGS)
    site.write("t.csv", "task,score\na,1\nb,0\na,0\n")
    assert "2 runs (1 new, 1 updated)" in site.run("import", path, *FLAGS).stdout
    assert "2 runs (2 unchanged)" in site.run("import", path, *FLAGS).stdout
    before = contents(site.root / "results")
    site.write("t.csv", "task,score\na,0\n")
    assert "rename the file" in site.run("import", path, *FLAGS, code=1).stderr
    assert contents(site.root / "results") == before


def test_the_summary_counts_what_was_redacted_and_shows_none_of_it(site):
    site.write("in/t.csv", f"task,score,set.token\n/home/ada/a,1,{KEY}\nb,1,{KEY}\n")
    site.write("in/bad.csv", "task,score\na,7\n")
    result = site.run("import", site.root / "in", *FLAGS, code=1)
    for line in ("tables (2).", "1 file with errors.", "Redacted: 1 home path.", "validate` checks"):
        assert line in result.stderr
    assert KEY not in result.output + str(contents(site.root / "results"))


def test_a_table_among_other_things_is_only_pointed_out(site):
    site.write("in/summary.csv", "task,score\na,1\n")
    site.write("in/jobs/notes.txt", "")
    assert "name it as a SOURCE" in site.run("import", site.root / "in", *FLAGS, code=1).stderr
