"""A bubblewrap sandbox serves a Linux machine with no Docker engine.

It has the host's /usr read-only, and an otherwise empty file system in memory. A shell inside reads one
request a line and answers in one line, so the host never opens a path that the agent could have changed.
"""

import base64
import hashlib
import json
import os
import select
import shlex
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from runner.base.files import write_atomically
from runner.base.folders import cache_folder, locked
from runner.failures import Misconfigured, SandboxFailed
from runner.sandboxes import shell, terminal
from runner.sandboxes.base import MAX_OUTPUT_BYTES, SOCKETS, Files, Result, Spec
from runner.sandboxes.dockerfile import replay

_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_FOR_NETWORK = ("/etc/resolv.conf", "/etc/ssl/certs")
_UNPACK = "tar -xpC / --no-same-owner --keep-directory-symlink"
_A_WEEK = 7 * 24 * 3_600
_ISOLATION = (
    "--unshare-all --unshare-user --uid 0 --gid 0 --cap-drop ALL "
    "--die-with-parent --new-session --as-pid-1 --hostname sandbox"
)
# This is the sandbox's first process, which nothing inside can kill. Output goes through a file, so that
# a process left in the background does not keep the answer waiting.
_SERVER = r"""
trap '' HUP INT TERM
echo 'root:x:0:0:root:/root:/bin/bash' >/etc/passwd; echo 'root:x:0:' >/etc/group
echo '127.0.0.1 localhost' >/etc/hosts
while read -r most request; do
  [ -d /run/shell ] || mkdir -p /run/shell; out=/run/shell/$((++count))
  base64 -d <<<"$request" >/run/shell/request
  env --default-signal bash /run/shell/request >"$out" 2>&1 </dev/null
  printf '%s ' $?
  size=0; [ -s "$out" ] && size=$(wc -c <"$out")
  ((size)) && if ((size > most)); then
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
        Bubblewrap(Spec({})).close()
    except SandboxFailed as error:
        raise Misconfigured(f"bubblewrap cannot start here ({error}). Allow user namespaces") from None


def start(spec: Spec) -> "Bubblewrap":
    if spec.installs_to:
        folder, workdir, env = _installed(spec, spec.installs_to)
        mount = ["--ro-bind", str(folder), spec.installs_to, "--dir", spec.workdir or workdir]
        sandbox = Bubblewrap(spec, mount)
    else:
        sandbox = Bubblewrap(spec)
        try:
            workdir, env = replay(spec, sandbox)
            if spec.workdir and sandbox.run(f"mkdir -p {shlex.quote(spec.workdir)}", 10).exit_code:
                raise Misconfigured(f"its folder {spec.workdir} cannot be made. Use `sandbox: docker`")
        except BaseException:
            sandbox.close()
            raise
    sandbox.workdir, sandbox.env = spec.workdir or workdir, env | dict(spec.env)
    return sandbox


def _installed(spec: Spec, inside: str) -> tuple[Path, str, dict[str, str]]:
    """Returns the cached folder that stands in for an image, with its working folder and variables.

    The host never opens what the build put there.
    """
    python = Path("/usr/bin/python3").resolve().name  # An upgrade of Python calls for a new build.
    key = hashlib.sha256(shell.pack(spec.context) + python.encode()).hexdigest()[:24]
    folder = cache_folder("installs") / key
    finished = folder.with_suffix(".json")
    with locked(folder.with_suffix(".lock")):
        if not (finished.exists() and folder.exists()):
            finished.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            builder = replace(spec, network=spec.build_network, mounts={}, sockets=None)
            with closing(Bubblewrap(builder, ["--bind", str(folder), inside])) as sandbox:
                built = replay(spec, sandbox)
            write_atomically(finished, json.dumps(built).encode())
    workdir, env = json.loads(finished.read_bytes())
    return folder, workdir, env


def _command(spec: Spec, more: Sequence[str]) -> list[str]:
    command = [shutil.which("bwrap") or "bwrap", *_ISOLATION.split()]
    command += ["--size", str(spec.memory_mb * 2**20), "--tmpfs", "/", "--proc", "/proc", "--dev", "/dev"]
    command += ["--dir", "/etc", "--dir", "/tmp", "--dir", "/root", "--chdir", "/"]
    for path in (*_SYSTEM, *(_FOR_NETWORK if spec.network else ())):
        command += ["--ro-bind-try", path, path]
    for inside, host in {**spec.mounts, **({SOCKETS: str(spec.sockets)} if spec.sockets else {})}.items():
        command += ["--ro-bind", host, inside]
    for inside in spec.covered({**{path: path for path in _SYSTEM}, **spec.mounts}):
        command += ["--tmpfs", inside, "--remount-ro", inside]
    return [*command, *more, *(["--share-net"] if spec.network else []), "bash", "-c", _SERVER]


class Bubblewrap:
    def __init__(self, spec: Spec, more: Sequence[str] = ()) -> None:
        self.workdir, self.env = "/", dict[str, str]()
        self._limits = f"ulimit -d {spec.memory_mb * 1024} -u {spec.processes} 2>/dev/null"
        pipe, env = subprocess.PIPE, {"PATH": _PATH, "HOME": "/root", "LANG": "C.UTF-8"}
        self._terminal = list(os.openpty()) if spec.has_terminal else []
        self._process = subprocess.Popen(
            _command(spec, more),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=env,
            bufsize=0,
            pass_fds=self._terminal[1:],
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
        for name, value in (self.env | dict(env or {})).items():
            lines.append(shlex.join(["export", f"{name}={value}"]))
        lines.append(shlex.join(["exec", *shell.launch(script, timeout)]))
        began = time.monotonic()
        code, output = self._ask("\n".join(lines), timeout)
        return Result(code, output.decode(errors="replace"), shell.timed_out(code, began, timeout))

    def put(self, folder: str, files: Files) -> None:
        archive = base64.b64encode(shell.pack(files, folder)).decode()
        code, output = self._ask(f"base64 -d <<'END' | {_UNPACK}\n{archive}\nEND", 120)
        if code:
            said = output.decode(errors="replace")[-200:]
            raise SandboxFailed(f"files cannot be written to {folder}: {said}")

    def read(self, path: str, limit: int) -> bytes | None:
        name = shlex.quote(path)
        script = f"[ -f {name} ] && [ ! -L {name} ] && head -c {limit + 1} {name}"
        code, data = self._ask(script, 60, limit + 1)
        return None if code or len(data) > limit else data

    def open_shell(self, user: str | None, term: str) -> None:
        outer, inner = self._terminal
        script = f"setsid --wait --ctty bash -i <&{inner} >&{inner} 2>&1"
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self.run, script, _A_WEEK, env={"TERM": term}, user=user)
            try:
                terminal.join(outer, running.done)
            except BaseException:
                self._process.kill()
                raise
            running.result()

    def close(self) -> None:
        with self._process:
            self._process.kill()
        while self._terminal:
            os.close(self._terminal.pop())
