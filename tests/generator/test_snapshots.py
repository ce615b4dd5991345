import hashlib
import json
import os
import shutil

import pytest

from generator.snapshots import MANIFEST
from tests.sites import SiteFolder, contents


@pytest.fixture
def snapshot(site, tmp_path):
    site.add_benchmark("ab")
    site.add_run("one", {"agent": "x"}, {"a": 1, "b": 0})
    site.write("content/site.yaml", "\ufefftitle: Mine\r\n")
    site.write("templates/home.html", "mine")
    (site.root / "content/pages/methods.md").unlink()
    site.run("export", tmp_path / "snapshot.tar.gz")
    return tmp_path / "snapshot.tar.gz"


@pytest.fixture
def fresh(tmp_path):
    return SiteFolder(tmp_path / "fresh")


def test_a_snapshot_restores_whole_and_exports_alike(site, snapshot, fresh, tmp_path):
    (row,) = json.loads(fresh.run("import", snapshot, "--json").stdout)
    assert (row["run_id"], row["status"], row["episodes"]) == ("one", "new", 2)
    for folder in ("content", "results"):
        assert contents(fresh.root / folder) == contents(site.root / folder)
    assert not (fresh.root / "templates").exists()
    assert "0 files written" in fresh.run("import", snapshot).stdout
    os.utime(fresh.root / "content/site.yaml", (1, 1))
    (again,) = json.loads(fresh.run("export", tmp_path / "again.tgz", "--json").stdout)
    assert (again["runs"], again["sha256"]) == (1, hashlib.sha256(snapshot.read_bytes()).hexdigest())


@pytest.mark.parametrize(
    ("name", "listed", "message"),
    [
        ("results/demo/one/run.json", False, "wrong checksum"),
        ("results/extra.txt", False, "no checksum"),
        ("templates/home.html", True, "no file of content/"),
        ("content/../x.txt", True, "no file of content/"),
    ],
)
def test_a_damaged_snapshot_changes_nothing(snapshot, fresh, tmp_path, name, listed, message):
    shutil.unpack_archive(snapshot, folder := tmp_path / "unpacked")
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(b"x")
    with open(folder / MANIFEST, "a") as manifest:
        manifest.write(f"{hashlib.sha256(b'x').hexdigest()}  {name}\n" if listed else "")
    before = contents(fresh.root)
    assert message in fresh.run("import", folder, code=1).stderr
    assert contents(fresh.root) == before


def test_nothing_of_the_user_is_overwritten(snapshot, fresh, tmp_path):
    fresh.write("content/site.yaml", "title: Edited\n")
    (tmp_path / "outside").mkdir()
    (fresh.root / "results/demo").symlink_to(tmp_path / "outside")
    other = fresh.write("runs.tar.gz", b"mine")
    before = contents(fresh.root)
    assert "snapshot.tar.gz: would replace 2 files" in fresh.run("import", snapshot, code=1).stderr
    assert "is not a snapshot" in fresh.run("export", other, code=1).stderr
    assert (contents(fresh.root), contents(tmp_path / "outside")) == (before, {})
