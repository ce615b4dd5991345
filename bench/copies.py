"""Large sites for benchmarks: copies of the 314 real runs, each copy with entries of its own."""

import json
import random
import shutil
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bench.measure import proofboard, seconds

TRACE_BYTES = 20_000
_WORDS = json.__doc__.split() if json.__doc__ else []
_COMMANDS = ("cat src/{}.c", "make {} 2>&1 | tail", "python3 -c 'import {}'", "grep -rn {} . > found.txt")


def variant_of(path: Path, number: int) -> dict[str, Any]:
    """Reads a run as one of another entry. It gets other times, since a build refuses a plain copy."""
    run: dict[str, Any] = json.loads(path.read_bytes())
    run["id"] += f"-{number}"
    run["settings"]["variant"] = f"copy {number}"
    for episode in run["episodes"]:
        if started := episode.get("started_at"):
            episode["started_at"] = str(datetime.fromisoformat(started) + timedelta(seconds=number + 1))
    return run


def write_copies(real: Path, site: Path, copies: int, traced_share: float = 0) -> None:
    """`real` is a site that has imported the runs."""
    seconds(proofboard(site, "init"))
    shutil.copytree(real / "content", site / "content", dirs_exist_ok=True)
    rng = random.Random(0)
    for path in sorted(real.glob("results/*/*/run.json")):
        for copy in range(copies):
            run = variant_of(path, copy)
            folder = site / "results" / run["benchmark"] / run["id"]
            folder.mkdir(parents=True)
            for number, episode in enumerate(run["episodes"]):
                if rng.random() < traced_share:
                    episode["trace"] = f"traces/{number}/trajectory.json"
                    (folder / episode["trace"]).parent.mkdir(parents=True)
                    (folder / episode["trace"]).write_text(json.dumps(_trace(rng)))
            (folder / "run.json").write_text(json.dumps(run))


def _trace(rng: random.Random) -> dict[str, Any]:
    """Twelve tool calls. Words in random order compress about as well as real output."""

    def text(size: int) -> str:
        return " ".join(rng.choices(_WORDS, k=size // 7))

    steps: list[dict[str, Any]] = [{"step_id": 1, "source": "user", "message": text(1_000)}]
    while len(steps) <= 12:
        command = rng.choice(_COMMANDS).format(f"part{rng.randrange(1000)}")
        call = {"tool_call_id": "c", "function_name": "bash", "arguments": {"command": command}}
        result = {"source_call_id": "c", "content": text(TRACE_BYTES // 12 - 550) + "\n[exit code 0]"}
        step = {"step_id": len(steps) + 1, "source": "agent", "message": text(200)}
        steps.append(step | {"tool_calls": [call], "observation": {"results": [result]}})
    return {"schema_version": "ATIF-v1.7", "agent": {"name": "bench", "version": "1"}, "steps": steps}
