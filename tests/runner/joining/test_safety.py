"""An import loses nothing, and writes nothing that a build refuses."""

import errno
import shutil
from pathlib import Path

import pytest

from tests.harbor_jobs import Job
from tests.runner.joining.boards import play, ranked
from tests.sites import contents


def test_imports_at_the_same_time_lose_nothing(site, tmp_path):
    imports = [site.launch("import", play(tmp_path / task, {task: 1})) for task in "abcd"]
    for process in imports:
        process.communicate()
    assert [process.returncode for process in imports] == [0] * 4
    assert site.query("select episodes, counted from runs") == [{"episodes": 4, "counted": True}]


def test_a_full_disk_leaves_the_site_as_it_was(site, tmp_path, monkeypatch):
    site.run("import", play(tmp_path / "first", {"a": 1}))
    before, written = sorted(site.root.glob("results/**/*")), []

    def fill_up(path, data):
        if written:
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        written.append(path)
        path.write_text(data.decode())

    jobs = [play(tmp_path / model, {"a": 1}, model=model) for model in ("x", "y")]
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        assert "No space left" in site.run("import", *jobs, code=1).stderr
    assert sorted(site.root.glob("results/**/*")) == before
    site.run("build")


def test_an_import_that_was_killed_while_moving_is_finished_by_the_next(site, tmp_path, monkeypatch):
    site.run("import", play(tmp_path / "first", {"a": 1}))
    move, moves = shutil.move, []

    def move_once(source, target):
        if moves:
            raise KeyboardInterrupt
        moves.append(move(source, target))

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "move", move_once)
        site.run("import", play(tmp_path / "second", {"b": 0}, day=2), code=130)
    site.run("import", play(tmp_path / "other", {"a": 1, "b": 1}, model="m2"))
    assert ranked(site) == {"m1": (1, 50), "m2": (1, 100)}


@pytest.mark.parametrize("fault", ["copy", "mark"])
def test_a_run_that_a_build_would_refuse_is_not_stored(site, tmp_path, fault):
    for name in ("first", "second"):
        Job(tmp_path / name).trial("a", model=name, started_at="2026-03-01T10:00:00.123456Z")
    site.run("import", tmp_path / "first")
    before = contents(site.root / "results")
    options = ("--benchmark", "other", "--set", "variant=Verified") if fault == "mark" else ()
    said = site.run("import", tmp_path / "second", *options, code=1).stderr
    assert {"copy": "is a copy of", "mark": "could pass for the verified mark"}[fault] in said
    assert contents(site.root / "results") == before


def test_many_warnings_take_few_lines(site, tmp_path):
    for number in range(12):
        (job := Job(tmp_path / f"jobs/{number}")).trial("a")
        job.summary(3, finished=False)
    brief = site.run("import", tmp_path / "jobs").stderr
    assert (brief.count("warning:"), "(and 11 more like it)" in brief) == (1, True)
    assert site.run("import", tmp_path / "jobs", "--verbose").stderr.count("warning:") == 12
