"""A command that is cut short says so, and never exits with 0."""

import os
import signal
import subprocess
import sys

import duckdb
import pytest


@pytest.mark.parametrize("command", ["validate", "build"])
def test_a_closed_pipe_is_no_success(site, command):
    site.write("results/demo/one/run.json", "broken")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        arguments = [sys.executable, "-m", "generator", "-C", site.root, command]
        assert subprocess.run(arguments, stdout=closed, stderr=closed).returncode == 141


def in_python(root):
    raise KeyboardInterrupt


def in_a_query(root):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        connection = duckdb.connect(config={"threads": 1})
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        connection.execute("SELECT sum(hash(range)) FROM range(10_000_000_000)").fetchall()
    finally:
        signal.signal(signal.SIGALRM, previous)


@pytest.mark.parametrize("interrupted", [in_python, in_a_query])
def test_ctrl_c_gives_one_word_and_130(site, monkeypatch, interrupted):
    monkeypatch.setattr("generator.cli.build.build_site", interrupted)
    assert site.run("build", code=130).stderr == "\nStopped.\n"
