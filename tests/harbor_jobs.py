"""Builds small Harbor jobs, shaped as Harbor writes them, and reads back what was imported."""

import json
from pathlib import Path

JOBS_DIR = "/home/alice/harbor/jobs"


def write_json(path: Path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


def usage(read=None, cached=None, written=None, cost=None):
    return {"n_input_tokens": read, "n_cache_tokens": cached, "n_output_tokens": written, "cost_usd": cost}


def failure(kind):
    return {
        "exception_type": kind,
        "exception_message": "10.1.2.3 turned down user_31337",
        "exception_traceback": 'File "/home/alice/harbor/trial.py", line 1',
    }


def span(seconds):
    return {"started_at": "2026-03-01T10:00:00Z", "finished_at": f"2026-03-01T10:00:{seconds:02}"}


class Job:
    def __init__(self, path: Path, **config):
        self.path = path
        self._trials = 0
        datasets = [{"name": "demo", "version": "1.0"}]
        write_json(path / "config.json", {"n_concurrent_trials": 4, "datasets": datasets, **config})

    def trial(
        self,
        task,
        reward=1,
        *,
        agent="terminus-2",
        version="2.0.0",
        model="acme/m1",
        kwargs=None,
        env=None,
        config=None,
        dataset="demo",
        error=None,
        minute=None,
        **result,
    ):
        """Writes a trial and returns its folder. `reward` is a number, a map of them, or None."""
        self._trials += 1
        folder = self.path / f"{task.rpartition('/')[2]}__{self._trials:07}"
        config = {
            "task": {"path": f"tasks/{task}", "source": dataset},
            "trial_name": folder.name,
            "trials_dir": f"{JOBS_DIR}/{self.path.name}",
            "job_id": f"id-of-{self.path.name}",
            "agent": {"name": agent, "model_name": model, "kwargs": kwargs or {}, "env": env or {}},
            **(config or {}),
        }
        rewards = reward if isinstance(reward, dict) else {"reward": reward}
        write_json(folder / "config.json", config)
        written = {
            "id": f"trial-{self._trials}",
            "task_name": task,
            "trial_uri": f"file://{JOBS_DIR}/{self.path.name}/{folder.name}",
            "source": dataset,
            "task_checksum": f"sum-of-{task}",
            "config": config,
            "agent_info": {"name": agent, "version": version},
            "verifier_result": None if reward is None else {"rewards": rewards},
            "exception_info": error and failure(error),
            "agent_execution": span(30),
            "started_at": f"2026-03-01T10:{self._trials if minute is None else minute:02}:00Z",
        }
        write_json(folder / "result.json", written | result)
        return folder

    def summary(self, trials, finished=True, **stats):
        finished_at = "2026-03-01T12:00:00" if finished else None
        summary = {"finished_at": finished_at, "n_total_trials": trials, "stats": stats}
        write_json(self.path / "result.json", summary)

    def lock(self, tasks):
        trials = [{"task": {"name": task, "source": "demo"}} for task in tasks]
        write_json(self.path / "lock.json", {"harbor": {"version": "0.26.0"}, "trials": trials})


def records(site):
    return [json.loads(path.read_text()) for path in sorted(site.root.glob("results/*/*/run.json"))]


def imported(site, job, *options):
    site.run("import", job.path, *options)
    return records(site)


def by_task(record, field):
    return {episode["task"]: episode.get(field) for episode in record["episodes"]}
