"""Both kinds of sandbox, held to one contract."""

import socket
import subprocess
import sys
import uuid
from contextlib import closing
from dataclasses import replace

import docker
import psutil
import pytest

from runner.failures import Misconfigured, SandboxFailed
from runner.sandboxes import SANDBOXES
from runner.sandboxes.base import MAX_OUTPUT_BYTES, File, Spec
from runner.sandboxes.docker import OWNER_LABEL
from tests.task_folders import DOCKERFILE
from tests.waiting import eventually


@pytest.fixture(params=["docker", "bubblewrap"])
def kind(request):
    request.getfixturevalue("docker_image" if request.param == "docker" else "bubblewrap")
    return request.param


def spec_of(lines="", files=None, **more):
    context = {"Dockerfile": File((DOCKERFILE + lines).encode())} | (files or {})
    return Spec(context, build_args={"BASE_IMAGE": "proofboard-base"}, **more)


def start(kind, spec=None):
    return closing(SANDBOXES[kind].start(spec or spec_of()))


def test_scripts_files_and_background_jobs(kind):
    with start(kind) as box:
        result = box.run("echo $PWD $WORD; echo é >&2; exit 3", 20, env={"WORD": "a b; $(c)"})
        assert (result.exit_code, sorted(result.output.splitlines())) == (3, ["/app a b; $(c)", "é"])
        box.put("/new/place", {"sub/tool": File(b"#!/bin/sh\necho ran", True), "data": File(b"\0\xff")})
        assert box.run("/new/place/sub/tool; ln -s data /new/place/link; cat", 20).output == "ran\n"
        assert box.read("/new/place/data", 2) == b"\0\xff"
        assert [box.read(f"/new/place/{name}", 1) for name in ("data", "absent", "sub", "link")] == [None] * 4
        box.run("sleep 300 >/dev/null 2>&1 & echo $! > pid", 20)
        assert box.run("kill -0 $(cat pid)", 20).exit_code == 0
        assert box.run(f"echo {'x' * 300_000}\0 | wc -c", 20).output.strip() == "300001"


def test_timeouts_floods_and_a_script_that_kills_everything(kind):
    with start(kind) as box:
        result = box.run("echo began; sleep 300 & echo $! > pid; wait", 1)
        assert (result.timed_out, result.output) == (True, "began\n")
        eventually(lambda: box.run("kill -0 $(cat pid)", 20).exit_code != 0)
        flood = box.run("echo first; yes | head -c 5000000; echo last", 60).output
        assert flood.startswith("first") and flood.endswith("last\n") and len(flood) < MAX_OUTPUT_BYTES + 100
        assert not box.run("kill -9 -1; kill 1; kill -9 $$", 20).timed_out
        assert box.run("echo alive", 20).output == "alive\n"


def test_nothing_of_the_host_is_in_reach(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_SECRET", "hunter2")
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/note").write_text("mounted")
    (tmp_path / "private").write_text("hunter2")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        start(kind, spec_of(mounts={"/opt/in": str(tmp_path / "shared")})) as box,
    ):
        assert "hunter2" not in box.run(f"env; cat /proc/1/environ {tmp_path}/private", 20).output
        assert box.run(f"echo > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}", 20).exit_code != 0
        assert box.run("tail -n +3 /proc/net/dev | cut -d: -f1", 20).output.split() == ["lo"]
        assert box.run("cat /opt/in/note; touch /opt/in/new 2>/dev/null", 20).output == "mounted"
        box.run("touch /app/left-behind", 20)
    assert not (tmp_path / "shared/new").exists()
    with start(kind) as fresh:
        assert fresh.run("ls /app", 20).output == ""


def test_memory_is_limited(kind):
    with start(kind, spec_of(memory_mb=64)) as box:
        assert box.run("python3 -c 'x = b\"x\" * 10_000_000'", 60).exit_code == 0
        assert box.run("python3 -c 'x = b\"x\" * 300_000_000'", 60).exit_code != 0
        assert box.run("echo alive", 20).output == "alive\n"


def test_a_container_has_cpu_and_process_limits_and_takes_a_user(docker_image):
    with start("docker", spec_of(cpus=0.5, processes=20)) as box:
        limits = docker.from_env().api.inspect_container(box._id)["HostConfig"]
        assert (limits["NanoCpus"], limits["NetworkMode"]) == (500_000_000, "none")
        assert box.run("id -un", 20, user="nobody").output == "nobody\n"
        assert "fork" in box.run("exec sh -c 'for i in $(seq 40); do sleep 1 & done'", 20).output.lower()
    with start("docker", replace(spec_of(), network=True)) as box:
        assert "eth0" in box.run("cat /proc/net/dev", 20).output


def test_a_dockerfile_gives_the_same_files_in_both(kind):
    lines = """ARG WHO=world
ENV GREETING="hello $WHO" \\
    PATH=/app/bin:$PATH
# A comment.
COPY data/ seeds/
COPY one.txt renamed.txt
COPY *.txt ./
WORKDIR deeper
RUN echo "$GREETING" > made && \\
    ls ../seeds >> made
"""
    files = {"data/a": File(b"1"), "data/sub/b": File(b"2"), "one.txt": File(b"3")}
    with start(kind, spec_of(lines, files)) as box:
        found = box.run("pwd; cat made ../renamed.txt ../one.txt ../seeds/sub/b; echo ${PATH%%:*}", 20).output
        assert found == "/app/deeper\nhello world\na\nsub\n332/app/bin\n"


def test_bubblewrap_reads_folders_patterns_and_variables_as_docker_does(bubblewrap):
    lines = """WORKDIR /work
COPY one.txt /work
COPY *.txt /top/
COPY data/* /flat/
ENV QUOTED "a b"
ENV FILLED=${UNSET:-$QUOTED}${UNSET:+never}${QUOTED:+!}
"""
    files = dict.fromkeys(("one.txt", "data/two.txt", "data/sub/deep/three"), File(b""))
    with start("bubblewrap", spec_of(lines, files, workdir="/not/yet")) as box:
        found = box.run('pwd; echo "$FILLED"; find /work /top /flat -type f | sort', 20).output
    copied = ["/flat/deep/three", "/flat/two.txt", "/top/one.txt", "/work/one.txt"]
    assert found.splitlines() == ["/not/yet", "a b!", *copied]


def test_an_image_that_does_not_build_says_why(kind):
    with pytest.raises(Misconfigured, match="no such thing"):
        start(kind, spec_of("RUN echo no such thing; false"))


def test_bubblewrap_names_what_needs_docker(bubblewrap):
    with pytest.raises(Misconfigured, match="uses USER, which needs Docker"):
        start("bubblewrap", spec_of("USER nobody"))
    with pytest.raises(Misconfigured, match="cannot be read"):
        start("bubblewrap", spec_of('ENV A="unclosed'))


def test_a_sandbox_that_is_gone_is_a_sandbox_failure(kind):
    with start(kind) as box:
        box.close()
        for use in (
            lambda: box.run("true", 5),
            lambda: box.read("/etc/passwd", 9999),
            lambda: box.put("/x", {}),
        ):
            with pytest.raises(SandboxFailed):
                use()


def test_a_sandbox_goes_when_its_owner_is_killed(kind):
    seconds = f"300.{uuid.uuid4().int % 10**9}"
    program = f"""
from tests.runner.sandboxes.test_sandboxes import start
start({kind!r}).thing.run("sleep {seconds}", 400)
"""

    def is_sleeping():
        return any(p.info["cmdline"] == ["sleep", seconds] for p in psutil.process_iter(["cmdline"]))

    with subprocess.Popen([sys.executable, "-c", program]) as owner:
        try:
            eventually(is_sleeping)
        finally:
            owner.kill()
    eventually(lambda: not is_sleeping())
    if kind == "docker":
        label = {"label": f"{OWNER_LABEL}={socket.gethostname()}:{owner.pid}"}
        eventually(lambda: not docker.from_env().api.containers(all=True, filters=label))
