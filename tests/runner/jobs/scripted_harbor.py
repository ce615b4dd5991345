"""Stands in for the `harbor` program. `script.json` beside it says how trials end, by task or `install`.

It is started a hundred times, so it does without pathlib and uuid, which would double that time.
"""

import json
import os
import signal
import sys
from os.path import basename, dirname


def read(path):
    with open(path) as file:
        return json.load(file)


def write(folder, name, value):
    os.makedirs(folder, exist_ok=True)
    with open(f"{folder}/{name}", "a") as file:
        print(json.dumps(value), file=file)


here, arguments = dirname(sys.argv[0]), sys.argv[1:]
script = read(f"{here}/script.json")
if arguments == ["--version"]:
    print(script.get("release", "0.26.0"))
    sys.exit()
if arguments[0] == "datasets":
    os.rename(f"{dirname(here)}/suite", f"{arguments[-1]}/suite")
    sys.exit()
if "--dry-run" in arguments:
    sys.exit(script.get("refusal"))

config = read(arguments[2])
agent, task = config["agents"][0], basename(config["tasks"][0]["path"])
subject = "install" if config.get("install_only") else task
span = {"started_at": "2026-03-01T10:00:00Z", "finished_at": "2026-03-01T10:01:00Z"}
result = span | {
    "id": os.urandom(16).hex(),
    "task_name": task,
    "config": {"agent": agent},
    "agent_info": {
        "name": agent["name"],
        "version": agent["kwargs"].get("version", script.get("latest", "1.0.0")),
    },
    "agent_execution": span,
    "agent_result": {"n_input_tokens": 100, "n_output_tokens": 10, "cost_usd": 1},
    "verifier_result": {"rewards": {"reward": 1}},
    "reward_valid": True,
}
result |= script.get(subject, script.get("*", {}) if subject == task else {})
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
variables = {name: os.environ.get(name) for name in script.get("watch", ())}
write(here, "calls.jsonl", {"subject": subject, "agent": agent, "variables": variables})
if result.pop("hangs", False):
    signal.sigwait([signal.SIGTERM])
    result["exception_info"] = {"exception_type": "CancelledError"}
trial = f"{config['jobs_dir']}/{config['job_name']}/trial"
if report := result.pop("ctrf", None):
    write(f"{trial}/verifier", "ctrf.json", report)
write(trial, "result.json", result)
