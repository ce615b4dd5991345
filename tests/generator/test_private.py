"""Every text of a private task holds the word "hush", which nothing that is published may hold."""

import json
import re
import shutil

import pytest
from click.testing import CliRunner

from generator.cli import main
from generator.private import files as private_files
from generator.private.mentions import Mentions
from generator.site import open_site
from runner.base import files
from tests.experiments import write_suite
from tests.generator.validate.test_submission import commit, git
from tests.sites import SiteFolder, contents
from tests.trace_sites import call, trace
from tests.unpacking import everything_in, holding

NAME, OTHER = "org/hush-logs", "Zebra hush ü"
TASKS = f"""
  - {{name: open, family: shared, category: easy}}
  - {{name: wide, family: shared}}
  - {{name: {NAME}, private: yes, family: hush-family, category: hush-kind, digest: hush-digest,
     instruction: Say hush., url: "https://example.org/hush"}}
  - {{name: {OTHER}, Private: True, family: shared, category: easy}}
  - {{name: never-played-hush, private: on, graded: false}}
"""
_RUNS = "SELECT benchmark, run_id, counted, score FROM runs ORDER BY ALL"
MEASURES = {
    "entries": "*",
    "pairs": "*",
    "metrics": "*",
    "runs": "* EXCLUDE (source, labels, conditions)",
    "flags": "run_id, audit, score, dismissed IS NULL",
    "markers": "run_id, marker, found",
    "effects": "run_id, inference, effect_recovery, regret, strict",
}


def add_run(site, run, score, benchmark="demo", traced=True, start=1, **more):
    folder = f"results/{benchmark}/{run}"
    cheat = call(
        "Bash",
        {"command": "cat /solution/hush.sh"},
        "hush",
        subagent_trajectory_ref=[{"trajectory_path": "s.json"}],
    )
    site.write(f"{folder}/a/t.json", trace({"source": "user", "message": "Say hush."}, cheat, "It is hush."))
    site.write(f"{folder}/a/s.json", trace("A subagent's hush"))
    site.write(f"{folder}/both.txt", "FAILED test_hush")
    site.write(f"{folder}/ctrf.json", {"results": {"tests": [{"name": "test_hush", "status": "failed"}]}})
    site.write(f"{folder}/notes.md", "On hush.")
    listing = call(
        "Bash",
        {"command": "ls /tasks"},
        f"visible\nHUSH-LOGS\n{OTHER}",
        subagent_trajectory_ref=[{"trajectory_path": "a/s.json"}],
    )
    site.write(f"{folder}/open.json", trace({"source": "user", "message": "List them."}, listing))
    secret = {
        "score": score, "seconds": 10 + score + start, "started_at": f"2026-03-0{start}T10:00:00.123Z",
        "input_tokens": 900, "output_tokens": 50, "cost_usd": 0.5, "outcome": "timeout",
        "error": "HushError", "error_message": "hush", "answer": "hush", "source_id": "hush__1",
        "trace": "a/t.json", "trace_url": "https://example.org/hush", "verifier_output": "both.txt",
        "test_report": "ctrf.json", "rewards": {"speed": 2 + score, "test_hush": 0.25},
        "stages": [{"name": "hush", "trace": "a/t.json"}], "settings": {"image": "hush"},
        "retries": [{"outcome": "infrastructure_error", "error_message": "hush", "task_digest": "hush"}],
        "opinions": [{"check": "honest", "flagged": True, "explanation": "hush", "step": "hush:2"}],
    }  # fmt: skip
    shown = {"score": 1, "trace": "open.json", "rewards": {"speed": 1}, "answer": f"Like {NAME}."}
    episodes = {
        "open": shown,
        "wide": shown | {"score": 0, "verifier_output": "both.txt"},
        NAME: secret,
        OTHER: {"score": 1, "trace": "a/t.json" if traced else None},
        "unlisted-hush": secret,
    }
    source = {"format": "harbor", "path": f"jobs/{run}/hush-logs__1"}
    more |= {"tasks": [*episodes, "planned-hush"], "task_digests": {NAME: "hush-digest"}, "source": source}
    site.add_run(run, {"agent": run}, episodes, benchmark, url="https://example.org/jobs/hush", **more)


def measures(root, **options):
    with open_site(root, **options) as opened:
        opened.database.compute()
        rows = {
            view: opened.database.rows(f"SELECT {own} FROM main.{view} ORDER BY ALL")
            for view, own in MEASURES.items()
        }
    return json.loads(json.dumps(rows, default=str), parse_float=lambda text: round(float(text), 11))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = SiteFolder(tmp_path_factory.mktemp("private") / "repository/site")
    rules = "weights: family\nallowance: 25%\nrules: {traces: passes}\nmetrics: {speed: {better: lower}}\n"
    site.write(
        "content/benchmarks/demo.yaml", f"# The hush tasks.\nintroduction: Not {NAME}.\n{rules}tasks:{TASKS}"
    )
    site.write("content/benchmarks/next.yaml", f"supersedes: demo\nchanged: [{OTHER}]")
    site.write("content/benchmarks/demo/tasks.json", {"tasks": {OTHER: {"instruction": "hush"}}})
    site.add_benchmark(["open", NAME], "sibling")
    site.add_run("third", {"agent": "third"}, {"open": 0, NAME: {"score": 1, "answer": "hush"}}, "sibling")
    site.write("content/pages/news.md", f"# News\n\nNobody solves `{NAME}`.")
    site.write("content/markers.yaml", {"markers": [{"name": "cat", "pattern": "cat "}]})
    for start, (run, score) in enumerate({"good": 1, "poor": 0, "bare": 0.5, "out": 0.75}.items(), 1):
        add_run(site, run, score, traced=run != "bare", start=start)
    curation = {
        "rulings": [
            {
                "match": {"run": "good"},
                "tasks": ["*sh-l*", "wide"],
                "score": 0.25,
                "reason": "It read hush.sh.",
            },
            {"match": {"run": "poor"}, "dismiss": ["solution"], "reason": "All of these are false alarms."},
        ],
        "exclusions": [{"match": {"source": "*/out/hush-l*"}, "reason": f"It crashed on {NAME}."}],
    }
    site.write("content/curation.yaml", curation)
    site.run("build")
    return site


def test_nothing_of_a_private_task_is_in_the_built_site(built):
    unpacked = everything_in(built.public)
    assert holding("hush", unpacked) == holding("zebra", unpacked) == {}
    # The search does reach into chunks and Parquet.
    assert "boards/demo/traces/steps" in " ".join(holding(r"visible\nprivate-task\nprivate-task", unpacked))
    assert "data/episodes.parquet" in holding("all of these are false alarms", unpacked) | holding(
        "private-1", unpacked
    )


def test_every_figure_stays_the_same_and_the_maintainer_sees_the_names(built):
    real = measures(built.root, with_private=True)
    for run in real["runs"]:
        run["reason"] = run["reason"] and run["reason"].replace(NAME, "private-task")
    real["metrics"] = [row for row in real["metrics"] if row["metric"] != "test_hush"]
    assert measures(built.root) == real
    assert {run["run_id"]: run["counted"] for run in real["runs"] if run["benchmark"] == "demo"} == {
        "good": True, "poor": True, "bare": False, "out": False,
    }  # fmt: skip
    assert {"task": NAME} in built.query("select task from tasks")


def test_exports_hold_nothing_of_it_and_a_snapshot_restores_the_same_board(built, tmp_path):
    built.run("export", "--format", "eee", tmp_path / "out/eee")
    assert "--with-private" in built.run("export", tmp_path / "out/site.tar.gz").stderr
    assert holding("hush", everything_in(tmp_path / "out")) == {}
    restored = SiteFolder(tmp_path / "restored")
    restored.run("import", tmp_path / "out/site.tar.gz")
    with open_site(restored.root) as opened:
        opened.database.compute_facts()
        assert opened.database.rows(_RUNS) == built.query(_RUNS)
    built.run("export", "--with-private", tmp_path / "backup/site.tar.gz")
    assert holding("it is hush", everything_in(tmp_path / "backup"))


def test_the_summary_of_a_pull_request_holds_nothing_of_it(built, tmp_path):
    site = SiteFolder(shutil.copytree(built.root, tmp_path / "repository/site"))
    git(site, "init", "-b", "main")
    commit(site)
    add_run(site, "new", 0.1, start=5)
    site.write("results/demo/new/hush.txt", "A stray file, which is refused.")
    result = site.run("validate", "--base", "main", "--summary", summary := tmp_path / "summary.md", code=1)
    assert "hush.txt" in result.output
    assert "`solution`" in summary.read_text() and "hush" not in summary.read_text().lower()


def workflow_logs(site, summary):
    """Returns all that the commands of the site's workflows print, and their exit codes."""
    text = "".join(path.read_text() for path in sorted(site.root.glob(".github/workflows/*.yml")))
    text = text.replace("HEAD^1", "main").replace('"$GITHUB_STEP_SUMMARY"', str(summary))
    commands = dict.fromkeys(re.findall(r"run: proofboard (?:-C submission )?(.*)", text))
    runner = CliRunner(env={"CI": "true"})
    results = [runner.invoke(main, ["-C", str(site.root), *own.split()]) for own in commands]
    return "".join(own.output for own in results) + summary.read_text(), [own.exit_code for own in results]


def test_the_workflows_print_nothing_of_it(site, tmp_path):
    benchmark = site.add_benchmark(["open", {"name": NAME, "private": True}])
    git(site, "init", "-b", "main")
    commit(site)
    site.add_run("short", {"agent": "a"}, {"open": 1})
    site.add_run("broken", {"agent": "b"}, {"open": 1, NAME: {"score": 1, "trace": "hush/t.json"}})
    site.write("results/demo/broken/hush/t.json", "{hush")
    site.add_run("for-hush-logs", {"agent": "c"}, {"open": 1, NAME: {"outcome": "hush"}})
    assert "hush" in site.run("validate", code=1).output
    assert "hush" not in site.run("validate", "--format", "github", code=1).output
    logs, codes = workflow_logs(site, summary := tmp_path / "summary.md")
    assert "hush" not in logs and codes == [1, 1, 1]
    assert "::error file=site/results/demo/for-private-task/run.json::" in logs
    assert "::results/demo/broken: is not well-formed" in logs

    for run in ("broken", "for-hush-logs"):
        shutil.rmtree(site.root / "results/demo" / run)
    site.write("content/curation.yaml", {"rulings": [{"match": {}, "tasks": ["hush"], "score": 0}]})
    benchmark.write_text(benchmark.read_text() + "introduction: [hush")
    assert "hush" not in workflow_logs(site, summary)[0]

    git(site, "restore", "site/content")
    summary.unlink()
    check = ("validate", "--base", "main", "--format", "github")
    assert "does not count: It lacks 1 of the 2 tasks" in site.run(*check).output
    site.add_benchmark(["open", NAME])
    site.write("results/demo/short/hush.txt", "The submission has made the task public.")
    assert "hush" not in site.run(*check, code=1).output


def test_making_a_task_private_clears_it_from_the_last_build_and_its_cache(site):
    site.add_benchmark(["open", "wide", NAME, OTHER], allowance="25%")
    add_run(site, "one", 1)
    site.run("build")
    assert holding("it is hush", everything_in(site.public))
    site.add_benchmark(["open", "wide", NAME, OTHER], allowance="25%", private=True)
    site.run("build")
    unpacked = everything_in(site.public)
    assert holding("hush", unpacked) == holding("visible\\n", unpacked) == {}


def test_a_rebuild_reads_only_what_changed_and_keeps_nothing_stale(site, monkeypatch):
    site.add_benchmark(["open", "wide", {"name": NAME, "private": True}, OTHER], allowance="25%")
    add_run(site, "one", 1)
    add_run(site, "gone", 0, start=2)
    copy, read, original = site.root / ".proofboard/published", set(), files.read_bytes
    for module in (files, private_files):
        monkeypatch.setattr(module, "read_bytes", lambda path, most: read.add(path) or original(path, most))

    def runs_read():
        read.clear()
        with open_site(site.root, output=site.public):
            return {path.parent.name for path in read if path.name == "open.json"}

    assert runs_read() == {"one", "gone"}
    shutil.rmtree(site.root / "results/demo/gone")
    add_run(site, "new", 0.5, start=3)
    assert runs_read() == {"new"}
    (copy / "results/demo/one/open.json").write_text(json.dumps(trace("hush")))
    (copy / "content/pages/stray.md").write_text("hush")
    assert runs_read() == {"one"}
    site.write("content/benchmarks/other.yaml", {"private": True, "tasks": ["visible"]})
    assert runs_read() == {"one", "new"}
    kept = {name: data for name, data in contents(copy).items() if not name.startswith(".")}
    assert b"visible" not in kept["results/demo/one/open.json"]

    shutil.rmtree(site.root / ".proofboard")
    runs_read()
    assert kept == {name: data for name, data in contents(copy).items() if not name.startswith(".")}
    (site.root / "content/benchmarks/other.yaml").unlink()
    site.add_benchmark(["open", "wide", NAME, OTHER], allowance="25%")
    runs_read()
    assert not copy.exists()


def test_a_stand_in_does_not_depend_on_the_name(tmp_path):
    published = []
    for names in (["aaaa", "bbbb", "cccc"], ["zzzz", "mmmm", "dddd"]):
        site = SiteFolder(tmp_path / names[0])
        site.add_benchmark(["cc", *({"name": name, "private": True} for name in sorted(names))])
        starts = {name: f"2026-03-01T10:0{n}:00Z" for n, name in enumerate(sorted(names))}
        episodes = {name: {"score": n / 2, "started_at": starts[name]} for n, name in enumerate(names)}
        site.add_run("one", {"agent": "a"}, dict(sorted((episodes | {"cc": 1}).items())))
        site.run("export", tmp_path / f"{names[0]}.tar.gz")
        published.append((tmp_path / f"{names[0]}.tar.gz").read_bytes())
    assert published[0] == published[1]


def test_a_private_experiment_keeps_its_grades_and_loses_its_table(site, tmp_path):
    plan = {
        "benchmark": "lab",
        "tasks": str(write_suite(tmp_path / "suite")),
        "settings": {"budget": 4, "agent": "ridge-main"},
    }
    site.run("run", site.write("plan.yaml", plan))
    families = {"p": "one", "q": "one", "r": "hush"}
    site.add_benchmark(
        [{"name": t, "family": own, "private": t == "r"} for t, own in families.items()],
        "lab",
        weights="family",
    )
    table = json.loads((path := site.root / "content/benchmarks/lab/references/r.json").read_text())
    path.write_text(json.dumps(table | {"family": "hush", "factors": {"A": "hush"}}))
    site.run("build")
    assert holding("hush", everything_in(site.public)) == {}
    assert (site.public / "boards/lab/effects.html").exists()
    assert measures(site.root) == measures(site.root, with_private=True)
    with open_site(site.root) as opened:
        assert (
            opened.database.rows("FROM stored.effects WHERE task LIKE 'private%' AND predictions IS NOT NULL")
            == []
        )
        assert opened.content.references["lab"].keys() == {"p", "q"}
    site.add_benchmark("pqr", "lab", private=True)
    with open_site(site.root) as opened:
        assert opened.content.references == {"lab": {}}


def test_a_setting_that_names_a_private_task_is_refused(site):
    site.add_benchmark(["open", {"name": NAME, "private": True}])
    site.add_run("one", {"agent": "a", "variant": "tuned on hush-logs"}, {"open": 1, NAME: 1})
    assert "settings.variant: holds the name of a private task" in site.run("build", code=1).stderr


def test_a_name_that_is_a_plain_word_breaks_nothing(site):
    site.add_benchmark(["open", {"name": "reasoning", "private": True}])
    episodes = {"open": {"score": 1, "output_tokens": 9, "reasoning_tokens": 5}, "reasoning": 0}
    site.add_run("one", {"agent": "a", "reasoning_effort": "high"}, episodes)
    with open_site(site.root) as opened:
        rows = opened.database.stream("SELECT task, reasoning_tokens FROM stored.episodes ORDER BY task")
        assert list(rows) == [("open", 5), ("private-1", None)]


def test_import_never_makes_a_private_task_public(site):
    def load(model, tasks, benchmark):
        table = site.write(f"{model}.csv", "model,task,score\n" + "".join(f"{model},{t},1\n" for t in tasks))
        site.run("import", table, "--benchmark", benchmark)

    load("one", ["open", "hush"], "old")
    path = site.root / "content/benchmarks/old.yaml"
    path.write_text(edited := path.read_text().replace("name: hush", "name: hush\n  private: yes"))
    load("two", ["open", "hush", "new"], "old")
    assert path.read_text() == edited
    path = site.write("content/benchmarks/new.yaml", "supersedes: old")
    load("three", ["open", "hush", "new"], "new")
    assert "name: hush\n  private: true" in path.read_text()


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("cd /fix-build-2; cd /Fix-Build/", "cd /fix-build-2; cd /private-task/"),
        (r"a\nfix-build__x1", r"a\nprivate-task__x1"),
        ("sort, sorted, resort", "private-task, sorted, resort"),
        (r"a\nsort", r"a\nprivate-task"),
        ("17 of 170", "17 of 170"),
    ],
)
def test_mentions(text, clean):
    assert Mentions(["fix-build", "sort", "17"], ["fix-build-2"]).text(text) == clean


def test_a_link_to_the_maintainers_own_file_in_public_is_valid(site):
    site.add_benchmark(["open", {"name": "hidden-task", "private": True}])
    site.add_run("r", {"agent": "a"}, {"open": 1, "hidden-task": 0})
    site.write("content/pages/note.md", "# Note\n[The paper](../paper.bib)")
    assert "paper.bib" in site.run("validate").output
    site.write("public/paper.bib", "@misc{a}")
    assert "paper.bib" not in site.run("validate").output
