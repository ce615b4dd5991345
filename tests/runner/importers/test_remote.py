"""The other machine is a folder here, behind a stand-in for ssh that connects to nothing."""

import json
import shutil

import pytest

from tests.sites import contents

pytestmark = pytest.mark.skipif(not shutil.which("rsync"), reason="needs rsync")
FLAGS = ("--benchmark", "demo", "--set", "model=m")
TABLE = "task,score\na,1\n"


@pytest.fixture
def home(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    ssh = tmp_path / "stand-in"
    ssh.write_text(
        f'#!/bin/sh\ncd "{home}"; echo "$1" >> ../hosts\n'
        '[ "$1" = box ] || { echo "no such host" >&2; exit 255; }\nshift; exec sh -c "$*"\n'
    )
    ssh.chmod(0o755)
    monkeypatch.setenv("RSYNC_RSH", str(ssh))
    monkeypatch.chdir(tmp_path)
    return home


@pytest.mark.parametrize(
    ("folder", "typed"), [("my $(jobs); x", "~/{}"), ("-jobs", "{}/"), ("j", "{}/t.csv")]
)
def test_a_path_is_fetched_as_it_is_written(site, home, folder, typed):
    (home / folder).mkdir()
    (home / folder / "t.csv").write_text(TABLE)
    (row,) = json.loads(site.run("import", f"box:{typed.format(folder)}", *FLAGS, "--json").stdout)
    assert (row["source"], row["episodes"]) == ("t.csv", 1)
    assert "box" not in str(contents(site.root / "results"))


def test_problems_name_the_remote_file(site, home):
    (home / "jobs").mkdir()
    (home / "jobs/t.csv").write_text("task,score\na,7\n")
    said = site.run("import", "box:jobs", "box:none", "other:jobs", *FLAGS, code=1).stderr
    for part in ("box:jobs/t.csv: line 2", "Check the path on that machine", "no such host"):
        assert part in said


def test_what_is_no_host_starts_no_ssh(site, home, tmp_path):
    (tmp_path / "12:30.csv").write_text(TABLE)
    site.run("import", "12:30.csv", *FLAGS)
    said = site.run("import", "--", "-v:jobs", "me@-v:jobs", "box::module", "box:", code=1).stderr
    assert said.count("error:") == 4
    assert not (tmp_path / "hosts").exists()
