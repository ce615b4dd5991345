"""What a reader would see of a site, without the ids that depend on which job came first."""

from pathlib import Path

from tests.harbor_jobs import Job

CASES = Path(__file__).parents[2] / "cases"


def ranked(site):
    """For each model, its number of runs and its average in percent."""
    rows = site.query("select model, runs, round(100 * average, 1) as score from entries")
    assert len({row["model"] for row in rows}) == len(rows)
    return {row["model"].rpartition("/")[2]: (row["runs"], row["score"]) for row in rows}


def tasks(site):
    return [row["task"] for row in site.query("select task from tasks")]


def play(folder, scores, day=1, dataset="demo", **more):
    """Writes a job. A score of None is an episode that the sandbox lost."""
    job = Job(folder, **({} if dataset == "demo" else {"datasets": [{"path": f"/data/{dataset}"}]}))
    for minute, (task, score) in enumerate(scores.items()):
        job.trial(
            task,
            score,
            dataset=dataset,
            error="EnvironmentStartTimeoutError" if score is None else None,
            id=f"{folder.name}-{task}".rjust(20, "0"),
            started_at=f"2026-03-{day:02}T10:{minute:02}:00Z",
            **more,
        )
    return folder
