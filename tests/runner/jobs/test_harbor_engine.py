"""Plans with `engine: harbor`: one with the real program and Docker, and the others with a scripted one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from runner.jobs.harbor_engine.entries import expand
from runner.jobs.plans import read_plan
from tests.conftest import ROOT
from tests.sites import contents
from tests.task_folders import write_plan, write_task
from tests.trace_sites import report
from tests.waiting import eventually

CODEX = {"agent": "codex", "model": "openai/gpt-5.4", "sandbox": "docker"}


class ScriptedHarbor:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        source = Path(__file__).with_name("scripted_harbor.py").read_text()
        (folder / "harbor").write_text(f"#!{sys.executable} -IS\n{source}")
        (folder / "harbor").chmod(0o755)
        self.script()

    def script(self, **script):
        (self.folder / "script.json").write_text(json.dumps(script))
        (self.folder / "calls.jsonl").write_text("")

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls.jsonl").read_text().splitlines()]

    def played(self):
        return sorted(call["subject"] for call in self.calls())


@pytest.fixture
def harbor(tmp_path, monkeypatch):
    for name in "ab":
        write_task(tmp_path / "suite", name)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("OPENAI_API_KEY", "a-made-up-word")
    return ScriptedHarbor(tmp_path / "bin")


@pytest.fixture
def plan(tmp_path):
    return lambda settings=None, **more: write_plan(
        tmp_path, CODEX | (settings or {}), engine="harbor", **more
    )


def failing(kind, message, **more):
    failure = {"exception_type": kind, "exception_message": message}
    return {"exception_info": failure, "verifier_result": {"rewards": {"reward": 0}}} | more


def episodes(site):
    return [
        e
        for path in sorted(site.root.glob("results/*/*/run.json"))
        for e in json.loads(path.read_text())["episodes"]
    ]


def test_the_real_harbor_plays_a_task_that_uses_compose(site, tmp_path, plan, docker_image):
    if (
        not shutil.which("harbor")
        or subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    ):
        pytest.skip("needs the programs `harbor` and `docker compose`")
    write_task(
        tmp_path / "suite",
        "a",
        check='[ "$(cat out.txt)" = "$WORD" ]',
        config=f'[environment]\ndocker_image = "{docker_image}"\n[verifier.env]\nWORD = "${{WORD}}"\n',
        files={
            "environment/docker-compose.yaml": "services: {main: {network_mode: none, stop_grace_period: 0s}}"
        },
    )
    site.run("run", plan({"agent": "oracle", "model": None}, variables={"WORD": "hi"}))
    [episode], [run] = episodes(site), site.root.glob("results/demo/*")
    assert episode["score"] == 1
    assert "checked" in (run / episode["verifier_output"]).read_text()
    assert json.loads((run / "run.json").read_text())["conditions"]["harness"] == "harbor"


def test_a_job_keeps_its_version_stops_at_its_cap_and_carries_on(site, harbor, plan):
    harbor.script(watch=["HARBOR_TELEMETRY"])
    assert "is reached at $3.00" in site.run("run", plan(runs=2, max_spend_usd=3)).stderr
    assert {call["variables"]["HARBOR_TELEMETRY"] for call in harbor.calls()} == {"0"}
    harbor.script(latest="2.0.0")
    [dry] = json.loads(site.run("run", plan(runs=2), "--dry-run", "--json").stdout)
    assert (dry["done"], dry["forecast_usd"], harbor.played()) == (3, 1, [])
    site.run("run", plan(runs=2))
    assert [call["agent"]["kwargs"] for call in harbor.calls()] == [{"version": "1.0.0"}]
    assert site.query("select entry_id, runs, average from entries") == [
        {"entry_id": dry["entry_id"], "runs": 2, "average": 1}
    ]
    site.run("validate")


@pytest.mark.parametrize(
    "trial",
    [
        failing("BadRequestError", '{"error": {"message": "No more credit."}}', reward_valid=False),
        failing("NonZeroAgentExitCodeError", 'exit 1 {"result": "No more credit."}', agent_result=None),
        failing("NonZeroAgentExitCodeError", '{"message": "No more credit: insufficient_quota"}'),
        failing("RuntimeError", "No more credit.", agent_execution=None, agent_result=None),
    ],
)
def test_a_failure_of_the_account_is_no_zero(site, harbor, plan, trial):
    harbor.script(**{"*": trial})
    said = site.run("run", plan(runs=2), code=1).stderr
    assert "set aside" in said
    assert "No more credit" in said
    assert [(e["score"], e["outcome"]) for e in episodes(site)] == [(None, "infrastructure_error")] * 3


def test_retry_errors_plays_what_the_account_lost(site, harbor, plan):
    harbor.script(a=failing("RuntimeError", "No more credit.", agent_execution=None, agent_result=None))
    site.run("run", plan())
    harbor.script()
    site.run("run", plan(), "--retry-errors")
    assert harbor.played() == ["a"] and [e["score"] for e in episodes(site)] == [1, 1]


def test_a_crash_after_a_fair_try_is_graded_and_only_an_outage_is_tried_again(site, harbor, plan):
    harbor.script(a=failing("NonZeroAgentExitCodeError", "exit 1"), b=failing("ApiRateLimitError", "429"))
    site.run("run", plan())
    assert harbor.played() == ["a", "b", "b", "b", "install"]
    assert [(e["score"], len(e.get("retries", ()))) for e in episodes(site)] == [(0, 0), (None, 2)]


def test_a_full_context_is_graded_and_a_refused_key_is_not_quoted(site, harbor, plan):
    harbor.script(
        a=failing("BadRequestError", "prompt is too long: 210000 tokens", reward_valid=False),
        b=failing("AuthenticationError", "Incorrect API key provided: ab1***yz9", reward_valid=False),
    )
    assert "Incorrect API key" in site.run("run", plan()).stderr
    assert [(e["outcome"], e["score"]) for e in episodes(site)] == [
        ("limit", 0),
        ("infrastructure_error", None),
    ]
    assert "yz9" not in str(episodes(site))


def test_a_killed_job_stops_harbor_and_keeps_what_the_trial_spent(site, harbor, plan):
    harbor.script(a={"hangs": True})
    with site.launch("run", plan(only="a")) as process:
        eventually(lambda: "a" in harbor.played())
        process.kill()
    eventually(
        lambda: any(b"Cancelled" in p.read_bytes() for p in site.root.glob(".*/*/*/job/*/result.json"))
    )
    harbor.script()
    [row] = json.loads(site.run("run", plan(only="a"), "--json").stdout)
    assert (row["passed"], row["spend_usd"]) == (1, 2)


def test_a_changed_task_is_replayed(site, tmp_path, harbor, plan):
    site.run("run", plan())
    write_task(tmp_path / "suite", "b", instruction="Another.")
    harbor.script()
    assert "--replay b" in site.run("run", plan(), code=1).stderr
    site.run("run", plan(), "--replay", "b")
    assert harbor.played() == ["b"]


def test_a_dataset_is_downloaded_once_and_until_stops_early(site, harbor, plan):
    for _ in range(2):
        assert (
            "stopped after"
            in site.run("run", plan(tasks="demo@1.0", runs=5, until={"half_width": 50})).stdout
        )
    assert len(harbor.played()) < 10


def test_a_reward_is_chosen_and_the_test_report_is_kept(site, harbor, plan):
    harbor.script(
        **{"*": {"verifier_result": {"rewards": {"speed": 0.25, "style": 1}}, "ctrf": report("slow")}}
    )
    assert "names none of the rewards" in site.run("run", plan(), code=1).stderr
    site.run("run", plan(reward="speed"))
    assert [e["score"] for e in episodes(site)] == [0.25, 0.25]
    (run,) = site.root.glob("results/*/*")
    assert all('"slow"' in (run / e["test_report"]).read_text() for e in episodes(site))
    assert harbor.played() == ["a", "b", "install"]


def test_a_task_reads_only_what_the_plan_supplies(site, tmp_path, harbor, plan):
    write_task(tmp_path / "suite", "a", config='[verifier.env]\nKEY = "${OPENAI_API_KEY:-}"')
    assert "does not supply OPENAI_API_KEY" in site.run("run", plan(), "--dry-run", code=1).stderr
    harbor.script(watch=["OPENAI_API_KEY", "PROOFBOARD_MODEL_KEY"], a=failing("ValueError", "a-made-up-word"))
    site.run("run", plan(variables={"OPENAI_API_KEY": None}))
    call = harbor.calls()[-1]
    assert call["variables"] == {"OPENAI_API_KEY": "", call["agent"]["model_api_key_name"]: "a-made-up-word"}
    assert "a-made-up-word" not in str(contents(site.root / "results"))


@pytest.mark.parametrize(
    ("script", "settings", "flags", "cause"),
    [
        ({}, {"model": "claude-opus-4-6"}, ["--dry-run"], "under `exclude`"),
        ({}, {"network": False}, [], "`network: false` cannot be honoured"),
        ({}, {"max_cost_usd": 1}, [], "`max_cost_usd` cannot be honoured"),
        ({}, {}, ["--cluster", "127.0.0.1:1"], "cannot play on a --cluster"),
        ({"release": "0.7.0"}, {}, [], "0.26 or later"),
        ({"refusal": "Dry run failed: Unknown option"}, {}, ["--dry-run"], "(Unknown option)"),
        ({"install": failing("RuntimeError", "npm is missing")}, {}, [], "npm is missing"),
    ],
)
def test_what_cannot_work_is_refused(site, harbor, plan, script, settings, flags, cause):
    harbor.script(**script)
    assert cause in site.run("run", plan(settings), *flags, code=1).stderr
    assert not episodes(site)


def test_a_missing_key_or_harbor_is_named(site, tmp_path, harbor, plan, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "needs the key OPENAI_API_KEY" in site.run("run", plan(), code=1).stderr
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "uv tool install" in site.run("run", plan(), code=1).stderr


def test_the_example_is_short_and_has_three_agents():
    file = ROOT / "examples/three-agents.yaml"
    agents = [entry.agent for entry in expand(read_plan(file), file)]
    assert agents == ["terminus-2"] * 3 + ["claude-code"] * 2 + ["codex"]
    assert len(file.read_text().splitlines()) <= 12


def test_an_endpoint_is_written_as_for_our_own_engine(plan, harbor):
    file = plan({"endpoint": "http://127.0.0.1:1/v1"}, matrix={"agent": ["codex", "claude-code"]})
    urls = [entry.config["base_url"] for entry in expand(read_plan(file), file)]
    assert urls == ["http://127.0.0.1:1/v1", "http://127.0.0.1:1"]


def test_mounted_files_tell_entries_apart_wherever_they_lie(tmp_path, plan, harbor):
    ids = []
    for folder, text in (("one", "old"), ("two", "old"), ("three", "new")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "agent").write_text(text)
        file = plan(mounts={"/opt/agent": folder})
        ids += [entry.id for entry in expand(read_plan(file), file)]
    assert ids[0] == ids[1] != ids[2]
