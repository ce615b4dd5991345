"""The runner against Harbor, on the starter suite and one Docker engine: rewards, traces and overhead.

Run it as `python -m bench.against_harbor [rewards] [traces] [overhead]`; the default is all three. It needs
the image that .ci/base-image makes, `docker compose`, and Harbor 0.26 on the PATH or named by HARBOR.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from bench.measure import ROOT, Command, check, proofboard, seconds
from runner.records.store import RUN_FILE, read_run
from runner.tasks import STARTER

PARTS = ("rewards", "traces", "overhead")
BASE_IMAGE = "proofboard-base"
EXPECTED = {"oracle": {"reward": 1.0}, "nop": {"reward": 0.0}}
TIMED = ("copy-file", "count-lines", "delete-logs", "make-executable", "rename-file", "sort-names")
MOST_RATIO = 0.5
HARBOR_AT_ONCE = 4
"""More than a small machine has cores, since Harbor spends most of a trial waiting."""

# Harbor would otherwise report its use and fetch a price list.
_OFFLINE = ["env", "HARBOR_TELEMETRY=0", "LITELLM_LOCAL_MODEL_COST_MAP=True"]
_VALIDATE = """
import json, sys
from pathlib import Path
from harbor.utils.trajectory_validator import TrajectoryValidator
errors = {}
for path in json.load(sys.stdin):
    validator = TrajectoryValidator()
    if not validator.validate(Path(path)):
        errors[path] = validator.get_errors()
json.dump(errors, sys.stdout)
"""


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def find_harbor() -> Path:
    found = shutil.which(os.environ.get("HARBOR") or "harbor")
    if found is None:
        sys.exit("Harbor is absent. Install harbor==0.26.0, and put it on the PATH or name it in HARBOR.")
    if not (shutil.which("docker") and succeeds("docker", "image", "inspect", BASE_IMAGE)):
        sys.exit(f"There is no Docker engine with the image {BASE_IMAGE}. .ci/base-image makes it.")
    if not succeeds("docker", "compose", "version"):
        sys.exit("Harbor needs `docker compose`. Install Docker's Compose plugin.")
    return Path(found).resolve()


def copy_task(name: str, suite: Path) -> Path:
    """Harbor passes no build arguments, so the copy has our base image as its default."""
    task = shutil.copytree(STARTER / name, suite / name, ignore=shutil.ignore_patterns("__pycache__"))
    dockerfile = task / "environment/Dockerfile"
    dockerfile.write_text(re.sub(r"(?<=ARG BASE_IMAGE=).*", BASE_IMAGE, dockerfile.read_text()))
    return task


def ours(site: Path, tasks: str | Path, agents: list[str], at_once: int) -> Command:
    seconds(proofboard(site, "init"))
    plan = {"benchmark": "starter", "tasks": str(tasks), "concurrency": at_once}
    more = {"settings": {"base_image": BASE_IMAGE}, "matrix": {"agent": agents}}
    (site / "plan.yaml").write_text(json.dumps(plan | more))
    return proofboard(site, "run", site / "plan.yaml")


def theirs(harbor: Path, job: Path, tasks: Path, agent: str, at_once: int) -> Command:
    options = ["--path", tasks, "--agent", agent, "--n-concurrent", at_once, "--quiet"]
    return [*_OFFLINE, *map(str, [harbor, "run", *options, "--jobs-dir", job.parent, "--job-name", job.name])]


def our_rewards(site: Path) -> dict[tuple[str, str], object]:
    runs = map(read_run, site.glob(f"results/*/*/{RUN_FILE}"))
    return {(str(run.settings["agent"]), e.task): e.rewards or e.error for run in runs for e in run.episodes}


def trials(job: Path) -> list[dict[str, Any]]:
    return [json.loads(path.read_text()) for path in job.glob("*/result.json")]


def their_rewards(job: Path) -> dict[tuple[str, str], object]:
    return {
        (trial["agent_info"]["name"], trial["task_name"]): trial["exception_info"]
        or trial["verifier_result"]["rewards"]
        for trial in trials(job)
    }


def same_rewards(harbor: Path, site: Path, scratch: Path) -> bool:
    names = [copy_task(path.parent.name, scratch / "suite").name for path in STARTER.glob("*/task.toml")]
    mine, agreed = our_rewards(site), 0
    for agent, expected in EXPECTED.items():
        seconds(theirs(harbor, scratch / agent, scratch / "suite", agent, HARBOR_AT_ONCE))
        others = their_rewards(scratch / agent)
        for key in sorted((agent, name) for name in names):
            if mine.get(key) == others.get(key) == expected:
                agreed += 1
            else:
                print(f"{' on '.join(key)}: ours {mine.get(key)}, Harbor's {others.get(key)}")
    total = len(EXPECTED) * len(names)
    print(f"Rewards: both give oracle 1 and nop 0 in {agreed} of {total} episodes on {len(names)} tasks")
    return agreed == total


def valid_traces(harbor: Path, site: Path, name: str) -> bool:
    paths = [str(path) for path in site.glob("results/*/*/**/*.json") if path.name != RUN_FILE]
    command = [*_OFFLINE, str(harbor.with_name("python")), "-c", _VALIDATE]
    done = subprocess.run(command, input=json.dumps(paths), capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    errors = json.loads(done.stdout)
    for path, problems in errors.items():
        print(f"{Path(path).relative_to(site)}: {'; '.join(problems)}")
    print(f"Traces {name}: Harbor's validator accepts {len(paths) - len(errors)} of {len(paths)}")
    return not errors


@contextmanager
def prebuilt(suite: Path) -> Iterator[None]:
    """Writes tasks that name a finished image, so that neither side spends time on a build or its cache."""
    images = {name: f"proofboard-bench-{os.getpid()}:{name}" for name in TIMED}
    try:
        for name, image in images.items():
            task = copy_task(name, suite)
            seconds(["docker", "build", "--tag", image, str(task / "environment")])
            with (task / "task.toml").open("a") as config:
                config.write(f'\n[environment]\ndocker_image = "{image}"\n')
        yield
    finally:
        succeeds("docker", "rmi", *images.values())


def low_overhead(harbor: Path, scratch: Path) -> bool:
    """An episode's cost is what it adds to a job of one episode, which leaves out each command's start."""
    suite, mine, others = scratch / "timed", [], []
    with prebuilt(suite):
        for name, tasks, count in (("one", suite / TIMED[0], 1), ("all", suite, len(TIMED))):
            site, job = scratch / f"site-{name}", scratch / f"job-{name}"
            mine.append(seconds(ours(site, tasks, ["oracle"], 1)))
            others.append(seconds(theirs(harbor, job, tasks, "oracle", 1)))
            for rewards in (our_rewards(site), their_rewards(job)):
                if list(rewards.values()) != [EXPECTED["oracle"]] * count:
                    sys.exit(f"A timed episode did not pass: {rewards}")
    our_each, their_each = ((many - one) / (len(TIMED) - 1) for one, many in (mine, others))
    moment = datetime.fromisoformat
    stopping = statistics.mean(
        (moment(trial["finished_at"]) - moment(trial["verifier"]["finished_at"])).total_seconds()
        for trial in trials(scratch / "job-all")
    )
    for name, (one, many), each in (("Proofboard", mine, our_each), ("Harbor", others, their_each)):
        print(f"{name}: {one:.1f} s for 1 episode, {many:.1f} s for {len(TIMED)}; {each:.2f} s an episode")
    rest = our_each / (their_each - stopping)
    print(f"Harbor takes {stopping:.1f} s to stop a container; without that, the ratio would be {rest:.2f}")
    return check("Overhead an oracle episode", our_each / their_each, MOST_RATIO, "times Harbor's")


def main() -> None:
    parts = set(sys.argv[1:] or PARTS)
    if not parts <= set(PARTS):
        sys.exit(f"The parts are {', '.join(PARTS)}.")
    harbor, met = find_harbor(), []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        site = scratch / "site"
        if parts & {"rewards", "traces"}:
            seconds(ours(site, "starter", list(EXPECTED), 2))
        if "rewards" in parts:
            met.append(same_rewards(harbor, site, scratch))
        if "traces" in parts:
            met += [valid_traces(harbor, site, "just made"), valid_traces(harbor, ROOT, "in results/")]
        if "overhead" in parts:
            met.append(low_overhead(harbor, scratch))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
