"""A build beside a cache, a full disk, a kill or another build."""

import json
import os
import resource
import shutil
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from generator.base import folders, workers
from generator.load import cache, results
from generator.pages import charts
from generator.render import hosts, packed_folder
from generator.site import open_site
from runner.base.problems import InputError
from tests.generator.traces.traces import runs, trace, user
from tests.sites import contents
from tests.waiting import eventually


def add_run(site, name, command="ls"):
    site.write(f"results/demo/{name}/t.json", json.dumps(trace(user("Go."), runs(command))))
    episode = {"score": 1, "trace": "t.json", "input_tokens": 1000, "output_tokens": 10}
    site.add_run(name, {"agent": name, "model": "own"}, {"t": episode, "u": 0})


@pytest.fixture
def built(site):
    site.add_benchmark("tu")
    add_run(site, "m")
    add_run(site, "z")
    site.run("build")
    return site


def cold(site):
    shutil.rmtree(site.root / ".proofboard")
    site.run("build")
    return contents(site.public)


def test_a_fresh_checkout_builds_the_same_bytes(built):
    before = contents(built.public)
    for path in built.root.rglob("*"):
        os.utime(path, (1_000_000_000, 1_000_000_000))
    assert cold(built) == before


def test_a_cached_build_is_a_cold_one_whatever_changed(built, monkeypatch):
    monkeypatch.setattr(cache, "SETTLING_NANOSECONDS", 0)
    built.run("build")
    add_run(built, "a")
    path = built.root / "results/demo/m/t.json"
    before = path.stat()
    add_run(built, "m", "id")  # Only the trace differs, and neither in size nor in time.
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    built.run("build")
    assert contents(built.public) == cold(built)

    shutil.rmtree(built.root / "results/demo/a")
    built.run("build")
    assert not list((built.root / ".proofboard/cache").glob("*@a"))
    assert contents(built.public) == cold(built)


def curation(kind, **rule):
    return "content/curation.yaml", {kind: [{"match": {"run": "z"}, "reason": "It peeked.", **rule}]}


def test_a_cached_build_follows_each_change_of_content(built):
    for change in (
        ("content/markers.yaml", {"markers": [{"name": "lists", "pattern": "ls"}]}),
        curation("corrections", set={"model": "gpt-4o"}),
        curation("rulings", tasks=["t"], score=0.5),
        curation("rulings", tasks=["t"], score=0.25),
        ("content/prices.yaml", {"prices": [{"model": "own", "input": 5, "output": 7}]}),
        ("content/benchmarks/demo.yaml", {"tasks": ["t", "v"]}),
    ):
        before = contents(built.public)
        built.write(*change)
        built.run("build")
        assert before != contents(built.public) == cold(built), change


def test_only_a_new_run_is_read_and_packed(built, monkeypatch):
    seen = []
    for module in (results, packed_folder):
        read = module.read_run
        monkeypatch.setattr(
            module,
            "read_run",
            lambda path, read=read, **how: seen.append(path.parent.name) or read(path, **how),
        )
    add_run(built, "a")
    built.run("build")
    assert seen == ["a", "a"]


def test_a_rebuild_reads_no_untouched_file_and_mends_a_damaged_chunk(built, monkeypatch):
    monkeypatch.setattr(cache, "SETTLING_NANOSECONDS", 0)
    built.write(*curation("rulings", tasks=["t"], score=0.5))
    with monkeypatch.context() as patch:
        patch.setattr(packed_folder, "read_run", None)
        built.run("build")
        files = {path: path.stat().st_ino for path in built.public.glob("static/traces/*/*")}
        patch.setattr(cache, "folder_digest", lambda _: pytest.fail("A folder was read again."))
        built.run("build")
    assert sum(path.stat().st_ino == inode for path, inode in files.items()) >= 3
    before = contents(built.public)
    for path in files:
        path.write_text("damaged")
    built.run("build")
    assert contents(built.public) == before


def test_a_figure_is_drawn_again_only_when_its_board_has_changed(built, monkeypatch):
    drawn, draw = [], charts.draw
    monkeypatch.setattr(charts, "draw", lambda palette, own: drawn.append(own.title) or draw(palette, own))
    built.add_benchmark("t", "other")
    built.add_run("o", {"agent": "o"}, {"t": 1}, "other")
    built.run("build")
    assert drawn == ["other"]


def test_an_entry_that_is_damaged_or_someone_elses_is_not_loaded(tmp_path, monkeypatch):
    def get(value):
        return cache.Cache(tmp_path, writable=True).get("kind", "name", b"inputs", lambda: value)

    assert (get("first"), get("second")) == ("first", "first")
    (entry,) = (tmp_path / ".proofboard/cache").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"first", b"wrong"))
    assert get("third") == "third"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another user"))
    assert get("fourth") == "fourth"
    entry.rename(outside := tmp_path / "outside")
    entry.symlink_to(outside)
    before = outside.read_bytes()
    assert (get("fifth"), outside.read_bytes(), entry.is_symlink()) == ("fifth", before, False)


def test_the_cache_sees_source_that_is_changed_moved_or_gone(tmp_path):
    package = SimpleNamespace(__name__="package", __path__=[tmp_path])
    (module := tmp_path / "old/module.py").parent.mkdir()
    digests = set()
    for text in ("x = 1", "x = 2"):
        module.write_text(text)
        digests.add(cache.source_digest(package))
    module.parent.rename(tmp_path / "new")
    assert len(digests | {cache.source_digest(package)}) == 3
    shutil.rmtree(tmp_path / "new")
    with pytest.raises(RuntimeError, match="cannot find the source"):
        cache.source_digest(package)


def test_a_write_that_fails_leaves_the_site_and_its_records(built):
    add_run(built, "a")
    before = contents(built.public), contents(built.root / "results")
    done = subprocess.run(
        [sys.executable, "-m", "generator", "-C", built.root, "build"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "free disk space" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert (contents(built.public), contents(built.root / "results")) == before


def test_a_second_build_waits_and_a_killed_one_leaves_the_site_and_no_worker(built):
    before = contents(built.public)
    for number in range(40):
        add_run(built, f"more-{number}")
    with folders.replacing_public(built.root) as draft:
        second = built.launch("build")
        assert "Waiting for another build" in second.stderr.readline()
        shutil.copytree(
            built.public, draft, dirs_exist_ok=True, ignore=shutil.ignore_patterns(folders.MARKER, ".gitkeep")
        )
    process, children = psutil.Process(second.pid), []
    eventually(lambda: children.extend(process.children()) or children or workers.cores() == 1)
    second.kill()
    second.communicate(timeout=30)  # A worker that lived on would hold its pipes.
    eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    assert contents(built.public) == before
    assert "from 42 runs" in built.run("build").stdout
    assert sorted(os.listdir(built.root / ".proofboard")) == ["build.lock", "cache"]


def test_a_site_that_a_kill_left_between_two_renames_is_put_back(built):
    before = contents(built.public)
    built.public.rename(built.root / ".proofboard/old-public")
    built.write("results/demo/m/run.json", "broken")
    built.run("build", code=1)
    assert contents(built.public) == before


@pytest.mark.skipif(workers.cores() == 1, reason="needs two cores")
def test_a_worker_that_dies_is_an_error_and_no_hang():
    with pytest.raises(InputError, match="worker process was killed"):
        list(workers.in_parallel(os._exit, [9], "Dying", fewest=1))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends workers with their command")
def test_a_worker_whose_command_was_killed_before_it_began_ends_at_once():
    script = """
import multiprocessing, os, time
from generator.base.workers import start_worker
def late(parent):
    while os.getppid() == parent:
        time.sleep(0.01)
    start_worker()
    time.sleep(20)
    print("lives on")
multiprocessing.get_context("fork").Process(target=late, args=[os.getpid()]).start()
print("forked", flush=True)
os.kill(os.getpid(), 9)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=30)
    assert (done.stdout, done.stderr) == ("forked\n", "")


def test_a_build_warns_before_it_outgrows_a_host(built, monkeypatch):
    files = len(contents(built.public))
    monkeypatch.setattr(hosts, "MOST_FILES", files + 2)
    monkeypatch.setattr(hosts, "MOST_FILES_A_FOLDER", 3)
    warnings = built.run("build").stderr
    assert "Set `traces_url` in content/site.yaml" in warnings
    assert f"near the limit of {files + 2} for Cloudflare" in warnings and "over the limit of 3" in warnings


def test_the_database_has_no_thread_that_a_fork_would_lose(built):
    def threads():
        return {thread.id for thread in psutil.Process().threads()}

    before = threads()
    with open_site(built.root) as site:
        assert site.database.rows("SELECT count(*) AS runs FROM stored.runs") == [{"runs": 2}]
        eventually(lambda: threads() <= before)
