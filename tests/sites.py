"""Small sites for tests, driven through the real command."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import yaml
from click.testing import CliRunner

from generator.cli import main


class SiteFolder:
    def __init__(self, root: Path):
        self.root = root
        self.public = root / "public"
        self.run("init")

    def run(self, *arguments, code=0):
        """Runs a command, and checks its exit code. An exception is never caught."""
        result = CliRunner().invoke(
            main, ["-C", str(self.root), *map(str, arguments)], catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return result

    def launch(self, *arguments, stderr=subprocess.PIPE):
        """Starts a command in a process of its own, which hears Ctrl-C even if this one ignores it."""
        return subprocess.Popen(
            [sys.executable, "-m", "generator", "-C", self.root, *arguments],
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def query(self, sql):
        return json.loads(self.run("query", sql, "--json").stdout)

    def write(self, name, content):
        """Writes text or bytes as they are, and anything else as the JSON or YAML that `name` calls for."""
        if not isinstance(content, str | bytes):
            content = json.dumps(content) if name.endswith(".json") else yaml.safe_dump(content)
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def add_benchmark(self, tasks, benchmark="demo", **more):
        return self.write(f"content/benchmarks/{benchmark}.yaml", {"tasks": list(tasks), **more})

    def add_run(self, run_id, settings, episodes, benchmark="demo", **more):
        """`episodes` maps each task to its score, or to all of the episode's fields."""
        listed = [{"task": t, **(e if isinstance(e, dict) else {"score": e})} for t, e in episodes.items()]
        record = {"schema_version": 1, "benchmark": benchmark, "id": run_id, "settings": settings}
        return self.write(f"results/{benchmark}/{run_id}/run.json", record | {"episodes": listed} | more)


def contents(folder: Path):
    """Every file below `folder`, by its relative path."""
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()
    }
