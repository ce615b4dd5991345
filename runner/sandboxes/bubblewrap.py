"""A bubblewrap sandbox, for a Linux machine with no Docker engine.

It has the host's /usr read-only, and an otherwise empty file system in memory. A shell inside reads one
request a line and answers in one line, so the host never opens a path that the agent could have changed.
"""

import base64
import os
import select
import shlex
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from runner.failures import Misconfigured, SandboxFailed
from runner.sandboxes import shell
from runner.sandboxes.base import MAX_OUTPUT_BYTES, SOCKETS, Files, Result, Spec
from runner.sandboxes.dockerfile import replay
from runner.sandboxes.installs import Shell, installed

_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_FOR_NETWORK = ("/etc/resolv.conf", "/etc/ssl/certs")
# It is the sandbox's first process, which nothing inside can kill. Output goes through a file, so that
# a process left in the background does not keep the answer waiting.
_SERVER = r"""
trap '' HUP INT TERM
echo 'root:x:0:0:root:/root:/bin/bash' >/etc/passwd; echo 'root:x:0:' >/etc/group
echo '127.0.0.1 localhost' >/etc/hosts
while read -r most request; do
  mkdir -p /run/shell; out=/run/shell/$((++count))
  base64 -d <<<"$request" >/run/shell/request
  env --default-signal bash /run/shell/request >"$out" 2>&1 </dev/null
  printf '%s ' $?
  size=$(wc -c <"$out")
  if ((size > most)); then
    head -c $((most / 2)) "$out"; printf '\n[%s bytes left out]\n' $((size - most))
    tail -c $((most / 2)) "$out"
  else head -c "$most" "$out"; fi | base64 -w0
  rm -f "$out"; echo
done 2>/dev/null
"""


def check() -> None:
    if shutil.which("bwrap") is None:
        raise Misconfigured("bubblewrap is not installed. Install it, or set `sandbox: docker`")
    try:
        Bubble(Spec({})).close()
    except SandboxFailed as error:
        raise Misconfigured(f"bubblewrap cannot start here ({error}). Allow user namespaces") from None


def start(spec: Spec) -> "Bubble":
    if spec.installs_to:
        folder, (workdir, env) = installed(spec, partial(_install, spec))
        workdir = spec.workdir or workdir
        bubble = Bubble(spec, ["--ro-bind", str(folder), spec.installs_to, "--dir", workdir])
        bubble.workdir, bubble.env = workdir, env | dict(spec.env)
        return bubble
    bubble = Bubble(spec)
    try:
        workdir, env = replay(spec, bubble)
        if spec.workdir:
            bubble.run(f"mkdir -p {shlex.quote(spec.workdir)}", 10)
    except BaseException:
        bubble.close()
        raise
    bubble.workdir, bubble.env = spec.workdir or workdir, env | dict(spec.env)
    return bubble


def _install(spec: Spec, folder: Path) -> Shell:
    assert spec.installs_to
    builder = replace(spec, network=spec.build_network, mounts={}, sockets=None)
    with closing(Bubble(builder, ["--bind", str(folder), spec.installs_to])) as bubble:
        return replay(spec, bubble)


def _command(spec: Spec, more: Sequence[str]) -> list[str]:
    command = [
        shutil.which("bwrap") or "bwrap",
        "--unshare-all",
        "--unshare-user",
        "--uid",
        "0",
        "--gid",
        "0",
    ]
    command += [
        "--die-with-parent",
        "--new-session",
        "--as-pid-1",
        "--cap-drop",
        "ALL",
        "--hostname",
        "sandbox",
    ]
    command += ["--size", str(spec.memory_mb * 2**20), "--tmpfs", "/", "--proc", "/proc", "--dev", "/dev"]
    command += ["--dir", "/etc", "--dir", "/tmp", "--dir", "/root", "--chdir", "/"]
    for path in (*_SYSTEM, *(_FOR_NETWORK if spec.network else ())):
        command += ["--ro-bind-try", path, path]
    for inside, host in {**spec.mounts, **({SOCKETS: str(spec.sockets)} if spec.sockets else {})}.items():
        command += ["--ro-bind", host, inside]
    for inside in spec.covered({**{path: path for path in _SYSTEM}, **spec.mounts}):
        command += ["--tmpfs", inside, "--remount-ro", inside]
    return [*command, *more, *(["--share-net"] if spec.network else []), "bash", "-c", _SERVER]


class Bubble:
    def __init__(self, spec: Spec, more: Sequence[str] = ()) -> None:
        self.workdir, self.env = "/", dict[str, str]()
        self._limits = f"ulimit -d {spec.memory_mb * 1024} -u {spec.processes} 2>/dev/null"
        pipe, env = subprocess.PIPE, {"PATH": _PATH, "HOME": "/root", "LANG": "C.UTF-8"}
        self._process = subprocess.Popen(
            _command(spec, more), stdin=pipe, stdout=pipe, stderr=pipe, env=env, bufsize=0
        )
        self._ask(":", 30)

    def _ask(self, script: str, timeout: float, most: int = MAX_OUTPUT_BYTES) -> tuple[int, bytes]:
        process, deadline = self._process, time.monotonic() + timeout + shell.GRACE_SECONDS
        assert process.stdin and process.stdout and process.stderr
        answer = bytearray()
        try:
            request = memoryview(b"%d %s\n" % (most, base64.b64encode(script.encode())))
            while request:
                request = request[process.stdin.write(request) :]
            while not answer.endswith(b"\n"):
                ready, _, _ = select.select([process.stdout], [], [], max(0, deadline - time.monotonic()))
                if not ready or len(answer) > 2 * most + 1000:
                    raise OSError("it stopped answering")
                if not (chunk := os.read(process.stdout.fileno(), 1 << 20)):
                    raise OSError(process.stderr.read(500).decode(errors="replace").strip() or "it died")
                answer += chunk
            code, _, output = answer.partition(b" ")
            return int(code), base64.b64decode(output)
        except (OSError, ValueError) as error:
            self.close()
            raise SandboxFailed(str(error)) from None

    def run(
        self, script: str, timeout: float, *, env: Mapping[str, str] | None = None, user: str | None = None
    ) -> Result:
        if user not in (None, "root", "0"):
            raise Misconfigured(f"it runs as the user {user}, which needs `sandbox: docker`")
        script, lines = shell.clean(script), [self._limits, f"cd {shlex.quote(self.workdir)}"]
        if len(script.encode()) > shell.LONGEST_ARGUMENT:
            lines.append(f"printf %s {shlex.quote(script)} >/run/shell/long")
            script = ". /run/shell/long"
        lines += (
            f"export {shlex.quote(f'{name}={value}')}" for name, value in (self.env | dict(env or {})).items()
        )
        began = time.monotonic()
        code, output = self._ask(
            "\n".join((*lines, f"exec {shlex.join(shell.launch(script, timeout))}")), timeout
        )
        timed_out = code == shell.KILLED and time.monotonic() - began >= timeout - 0.02
        return Result(code, output.decode(errors="replace"), timed_out)

    def put(self, folder: str, files: Files) -> None:
        archive = base64.b64encode(shell.pack(files, folder)).decode()
        code, output = self._ask(f"base64 -d <<'END' | tar -xC / --no-same-owner\n{archive}\nEND", 120)
        if code:
            raise SandboxFailed(
                f"files cannot be written to {folder}: {output.decode(errors='replace')[-200:]}"
            )

    def read(self, path: str, limit: int) -> bytes | None:
        name = shlex.quote(path)
        code, data = self._ask(
            f"[ -f {name} ] && [ ! -L {name} ] && head -c {limit + 1} {name}", 60, limit + 1
        )
        return None if code or len(data) > limit else data

    def close(self) -> None:
        with self._process:
            self._process.kill()
