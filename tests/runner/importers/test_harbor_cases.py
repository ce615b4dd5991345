"""Jobs that keep a fact in an unusual place, judged by the board that they make."""

import json
import random
from pathlib import Path

import pytest

from runner.importers.harbor.agents import version_of
from runner.importers.harbor.files import AgentInfo, Trial
from tests.harbor_jobs import by_task, imported, records, usage, write_json
from tests.runner.importers.outside import trace, write
from tests.sites import contents

CASES = Path(__file__).parents[2] / "cases/harbor"
NOISE = (
    "\x1b[32mDEBUG\x1b[0m loading 2.0",
    "2026-05-04 10:00:00 INFO ready",
    "Warning: node 18.1 is old",
    "",
)


def read_version(printed):
    return version_of(Trial(task_name="a", agent_info=AgentInfo(version=printed)))


def wrote(**models):
    return {"model_usage": {model: usage(written=tokens) for model, tokens in models.items()}}


def test_the_model_may_be_only_in_the_usage(site):
    site.run("import", CASES / "model-in-usage")
    rows = site.query("SELECT model, average FROM entries ORDER BY average DESC")
    assert rows == [{"model": "gpt-5.1", "average": 1}, {"model": "gpt-5-mini", "average": 0}]


def test_helpers_and_lost_trials_split_no_run_and_another_model_is_flagged(site, job):
    job.trial("a", model=None, agent_result=wrote(big=90, small=5))
    job.trial("b", model=None, agent_result=wrote(big=1, small=5))
    job.trial("c", model=None, agent_result=wrote(small=5))
    job.trial("d", model=None)
    [run] = imported(site, job)
    assert run["settings"]["model"] == "big"
    assert site.query("SELECT task, audit FROM flags") == [{"task": "c", "audit": "fallback"}]


def test_the_model_may_be_only_in_the_trace(site, job):
    write_json(job.trial("a", model=None) / "agent/trajectory.json", trace())
    assert imported(site, job)[0]["settings"].items() >= {"provider": "acme", "model": "m"}.items()


def test_a_log_line_is_no_part_of_a_version(site):
    site.run("import", CASES / "noisy-version")
    assert records(site)[0]["settings"]["agent_version"] == "1.4.0"


@pytest.mark.parametrize("printed", ["v2026.4.23", "2.1.0 (Claude Code)", "nightly", "1.0-debug"])
def test_a_plain_version_keeps_its_spelling(printed):
    assert read_version(printed) == printed


@pytest.mark.parametrize(
    "printed", [*NOISE, "Unknown", "sh: helper: command not found", "1.0\n2.0", "x" * 999]
)
def test_what_is_no_version(printed):
    assert read_version(printed) is None


def test_a_version_is_found_in_any_noise():
    chance = random.Random(1)
    for _ in range(200):
        version = ".".join(str(chance.randrange(30)) for _ in range(3))
        lines = [chance.choice(["{}", "\x1b[1m{}\x1b[0m", "helper {}"]).format(version), NOISE[0]]
        lines += chance.sample(NOISE, chance.randrange(4))
        chance.shuffle(lines)
        assert read_version(chance.choice(["\n", "\r\n"]).join(lines)) == version


def test_spellings_of_one_version_are_no_mix(site, job):
    for task, version in zip("abc", ("v1.4.0", "1.4.0", "unknown"), strict=True):
        job.trial(task, version=version)
    assert "mixes" not in site.run("import", job.path).stderr
    assert site.query("FROM flags") == []


def test_the_same_traffic_costs_the_same_under_any_agent(site):
    site.run("import", CASES / "cache-writes")
    rows = site.query("SELECT input_tokens, cache_write_tokens, round(cost_usd, 2) AS cost FROM episodes")
    assert rows == [{"input_tokens": 460_100, "cache_write_tokens": 60_000, "cost": 0.7}] * 2


def test_a_blank_trace_is_not_checked_and_shows_the_agents_log(site):
    site.run("import", CASES / "blank-trace")
    [path] = site.root.glob("results/*/*/traces/task-01/trajectory.json")
    assert "All done, MARK-task-01." in json.loads(path.read_text())["steps"][-1]["message"]
    site.run("build")
    [page] = site.public.glob("boards/*/audit.html")
    assert "Checked: 0 traces" in page.read_text()


def test_only_logs_are_taken_and_only_where_the_trace_says_nothing(site, job):
    for task in ("traced", "untraced"):
        agent = job.trial(task, env={"ACME_API_KEY": "k3y-0f-th3-j0b-77"}) / "agent"
        write(agent / "terminus_2.txt", f"Log of {task} with k3y-0f-th3-j0b-77")
        for other in ("token.txt", "setup/stdout.txt", "command-0/command.txt"):
            write(agent / other, "Not a log")
        if task == "traced":
            write_json(agent / "trajectory.json", trace())
    [run] = imported(site, job)
    assert all(by_task(run, "trace").values())
    stored = b"".join(contents(site.root / "results").values())
    assert b"Log of untraced with [redacted]" in stored
    assert b"Log of traced" not in stored and b"Not a log" not in stored


def test_many_unfinished_trials_get_one_warning(site, job):
    job.trial("a")
    for task in "bcd":
        (job.trial(task) / "result.json").unlink()
    assert site.run("import", job.path).stderr.count("has no result.json") == 1
