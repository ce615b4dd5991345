"""An outside agent's process. It runs in the background, because its deadline moves while it runs."""

from collections.abc import Mapping

from runner.agents.base import Assignment
from runner.failures import SandboxFailed
from runner.sandboxes.base import File

FOLDER = "/tmp/proofboard-agent"
MAX_VARIABLE_BYTES = 100_000  # Linux passes a program no variable over 128 kB.
KEPT_OUTPUT_BYTES = 20_000
_PATIENCE = 60
_LOST = 137
"""The exit code of a process that was killed together with the shell that waited for it."""

_START = f"""
state=$(mktemp -d) || exit 1
$(command -v setsid) sh -c '"$1" {FOLDER}/command.sh; echo $? >"$2/code"' sh \\
    "$(command -v bash || echo sh)" "$state" </dev/null >"$state/output" 2>&1 &
echo "$! $state"
"""
_WAIT = f"""
while :; do
    [ -s "$STATE/code" ] && exec cat "$STATE/code"
    if ! kill -0 "$PID" 2>/dev/null || grep -qs '^State:.Z' "/proc/$PID/status"; then
        cat "$STATE/code" 2>/dev/null || echo {_LOST}; exit
    fi
    [ "$TICKS" -gt 0 ] || exit 0
    TICKS=$((TICKS - 1)); sleep 0.1
done
"""


class Process:
    def __init__(self, assignment: Assignment, env: Mapping[str, str]) -> None:
        """Starts it. The instruction goes by file and variable, so no shell ever parses it."""
        self._assignment = assignment
        instruction, command = assignment.instruction.encode(), str(assignment.settings["command"]).encode()
        assignment.sandbox.put(FOLDER, {"instruction.md": File(instruction), "command.sh": File(command)})
        env = {**env, "PROOFBOARD_INSTRUCTION_FILE": f"{FOLDER}/instruction.md"}
        if len(instruction) <= MAX_VARIABLE_BYTES and b"\0" not in instruction:
            env["PROOFBOARD_INSTRUCTION"] = assignment.instruction
        started = assignment.sandbox.run(_START, _PATIENCE, env=env, user=assignment.user)
        pid, _, state = started.output.strip().rpartition("\n")[2].partition(" ")
        if started.exit_code or not pid.isdecimal():
            raise SandboxFailed(f"The agent's command would not start: {started.output[-1_000:]}")
        self._names = {"PID": pid, "STATE": state}

    def wait(self, seconds: float) -> int | None:
        """Its exit code, or None if it still runs after about that long."""
        said = self._run(_WAIT, TICKS=str(max(1, round(seconds * 10)))).strip().rpartition("\n")[2]
        return int(said) if said.isdecimal() and len(said) <= 3 else None

    def kill(self) -> None:
        self._run('kill -KILL "-$PID" 2>/dev/null || kill -KILL "$PID"')

    def output(self) -> str:
        return self._run(f'tail -c {KEPT_OUTPUT_BYTES} "$STATE/output"')

    def _run(self, script: str, **more: str) -> str:
        sandbox, user = self._assignment.sandbox, self._assignment.user
        return sandbox.run(script, _PATIENCE, env=self._names | more, user=user).output
