"""Which tasks a benchmark has, which runs count, and what is said of those that do not."""

import subprocess

import pytest
import yaml

from tests.runner.joining.boards import CASES, play, ranked, tasks
from tests.sites import SiteFolder

pytestmark = pytest.mark.whole_import

TEN = dict.fromkeys("abcdefghij", 1)


def test_one_stray_task_unseats_nobody(site):
    site.run("import", CASES / "tables/stray-task.csv", "--benchmark", "b")
    assert (len(tasks(site)), len(ranked(site))) == (12, 5)


@pytest.mark.parametrize("order", ["12", "21"])
def test_a_smoke_test_stands_under_the_board(site, order):
    for number in order:
        said = site.run("import", CASES / f"tables/smoke-first-{number}.csv", "--benchmark", "b").stdout
    assert (len(tasks(site)), ranked(site)) == (4, {"real": (1, 75)})
    assert "Not ranked: smoke. It lacks" in said
    assert {row["why"] for row in site.query(said.splitlines()[-1].split('"')[1])} == {"missing"}
    assert "smoke" in site.run("show").stdout.partition("Not ranked")[2]
    site.run("build")
    under = (site.public / "boards/b/index.html").read_text().partition('id="unranked"')[2]
    assert all(words in under for words in ("smoke", "100", "of 4", "It lacks", "Play"))


def test_a_tenth_of_the_tasks_may_be_missing_unscored_or_changed_and_score_0(site, tmp_path):
    for model in ("w1", "w2", "w3"):
        play(tmp_path / "jobs" / model, TEN, model=model)
    play(tmp_path / "jobs/missing", dict.fromkeys("abcdefghi", 1), model="missing")
    play(tmp_path / "jobs/lost", TEN | {"a": None}, model="lost")
    play(tmp_path / "jobs/both", dict.fromkeys("abcdefghi", 1) | {"a": None}, model="both")
    play(tmp_path / "jobs/extra", TEN | {"z": 0}, model="extra")
    play(tmp_path / "jobs/changed", dict.fromkeys("abcdefghi", 1), model="changed")
    play(tmp_path / "jobs/changed-too", {"j": 1}, model="changed", task_checksum="another")
    site.run("import", tmp_path / "jobs")
    scores = {model: score for model, (_, score) in ranked(site).items()}
    assert scores == dict.fromkeys(("w1", "w2", "w3", "extra"), 100) | {
        "missing": 90,
        "lost": 90,
        "changed": 90,
    }


def test_the_command_that_import_prints_accepts_other_versions(site, tmp_path):
    site.run("import", play(tmp_path / "old", TEN, model="old", task_checksum="before"))
    said = site.run("import", play(tmp_path / "new", TEN, day=2, model="new")).stdout
    assert ranked(site) == {"new": (1, 100)}
    subprocess.run(said.splitlines()[-1].partition(": ")[2], shell=True, check=True)
    site.run("import", play(tmp_path / "more", TEN | {"k": 1}, day=3, model="more"))
    assert ranked(site) == dict.fromkeys(("old", "new", "more"), (1, 100))


@pytest.mark.parametrize("style", ["text", "flow"])
def test_the_list_follows_the_results_and_keeps_the_maintainers_words(site, tmp_path, style):
    site.run("import", play(tmp_path / "smoke", {"a": 1}))
    file = site.root / "content/benchmarks/demo-1.0.yaml"
    file.write_text(file.read_text() + "# Ours.\ndescription: Ten letters.\n", newline="\r\n")
    if style == "flow":
        file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()), default_flow_style=True))
    site.run("import", play(tmp_path / "whole", TEN, model="m2"))
    assert tasks(site) == list(TEN)
    assert yaml.safe_load(file.read_text())["description"] == "Ten letters."
    assert ("# Ours." in file.read_text()) == (style == "text")


@pytest.mark.parametrize("edit", [("follows_results:", "# "), ("- name: b", "- name: c")])
def test_an_edit_pins_the_list(site, tmp_path, edit):
    site.run("import", play(tmp_path / "small", {"a": 1, "b": 1}))
    file = site.root / "content/benchmarks/demo-1.0.yaml"
    file.write_text(pinned := file.read_text().replace(*edit))
    site.run("import", play(tmp_path / "whole", TEN, model="m2"))
    assert file.read_text() == pinned


def test_folders_become_one_benchmark_when_a_later_job_links_them(site, tmp_path):
    site.run("import", play(tmp_path / "one", {"a": 1, "b": 1}, dataset="easy"))
    site.run("import", play(tmp_path / "two", {"c": 0}, dataset="hard"))
    site.run("import", play(tmp_path / "apart", {"x": 0}, dataset="other", model="m3"))
    said = site.run(
        "import", play(tmp_path / "all", dict.fromkeys("abc", 1), dataset="all", model="m2")
    ).stdout
    assert "Merged hard into easy" in said
    assert ranked(site) == {"m1": (1, 66.7), "m2": (1, 100), "m3": (1, 0)}
    assert sorted(path.name for path in site.root.glob("results/*/")) == ["easy", "other"]
    site.run("build")
    assert "../easy/index.html" in (site.public / "boards/hard/index.html").read_text()
    site.write("content/curation.yaml", {"exclusions": [{"match": {"benchmark": "hard"}, "reason": "No."}]})
    assert ranked(site).keys() == {"m2", "m3"}


def test_a_job_from_another_folder_leaves_the_benchmarks_file_alone(site, tmp_path):
    site.run("import", play(tmp_path / "ours", TEN, dataset="tasks"))
    before = (file := site.root / "content/benchmarks/tasks.yaml").read_text()
    site.run("import", play(tmp_path / "theirs", TEN, dataset="my-checkout", model="m2"))
    assert (len(ranked(site)), file.read_text()) == (2, before)


def test_a_local_folder_joins_a_benchmark_that_the_maintainer_wrote(site, tmp_path):
    site.add_benchmark(TEN, "ours")
    site.run("import", play(tmp_path / "job", TEN, dataset="my-checkout"))
    assert site.query("select benchmark from entries") == [{"benchmark": "ours"}]


def test_another_sites_joined_runs_arrive_whole(site, tmp_path):
    site.run("import", CASES / "harbor/finished-later", CASES / "harbor/retried")
    other = SiteFolder(tmp_path / "other")
    other.run("import", site.root)
    other.run("import", CASES / "harbor/finished-later")
    columns = "select run_id, task, score, retries from episodes order by all"
    assert other.query(columns) == site.query(columns)
