"""What makes an entry, and what is never published."""

import pytest

from runner.importers.harbor.files import AgentInfo, ModelInfo
from runner.importers.harbor.settings import conditions_of, settings_of
from runner.privacy.redaction import endpoint_digest, hidden
from tests.harbor_jobs import Job, by_task, imported, records
from tests.sites import contents

BASE = {"agent": "a1", "model": "m1", "provider": "acme", "sandbox": "docker"}


def settings(config=None, **agent):
    whole = {"agent": {"name": "a1", "model_name": "acme/m1", **agent}, **(config or {})}
    return settings_of(whole, AgentInfo()).settings


@pytest.mark.parametrize(
    ("agent", "more"),
    [
        ({"kwargs": {"reasoning_effort": "high"}}, {"reasoning_effort": "high"}),
        ({"kwargs": {"thinking": "high"}}, {"reasoning_effort": "high"}),
        ({"env": {"CLAUDE_CODE_EFFORT_LEVEL": "high"}}, {"reasoning_effort": "high"}),
        ({"model_name": "cursor/m1-high"}, {"reasoning_effort": "high", "provider": "cursor"}),
        ({"model_name": "acme/m1-medium"}, {"model": "m1-medium"}),
        ({"kwargs": {"thinking": False}}, {"reasoning_effort": "off"}),
        ({"kwargs": {"thinking": None}}, {}),
        (
            {"kwargs": {"reasoning_effort": "high", "thinking": "low"}},
            {"reasoning_effort": "high", "thinking": "low"},
        ),
        ({"kwargs": {"llm_kwargs": {"temperature": 1.0}}}, {"temperature": 1}),
        ({"kwargs": {"max_turns": 5, "prompt": "Be brief"}}, {"max_turns": 5, "prompt": hidden("Be brief")}),
        ({"kwargs": {"api_key": "rotates"}, "env": {"HF_TOKEN": "too"}}, {}),
        ({"kwargs": {"password": 123456}}, {"password": hidden(123456)}),
        ({"kwargs": {"api_base": "https://llm.test/v1/"}}, {"endpoint": endpoint_digest("llm.test/v1")}),
        ({"override_timeout_sec": 3600.0}, {"timeout": 3600}),
        ({"kwargs": {"timeout": 30}}, {"kwargs.timeout": 30}),
        ({"kwargs": {"provider": "other"}}, {"kwargs.provider": hidden("other")}),
        ({"model_name": "acme//home/bob/m1"}, {"model": f"m1@{hidden('/home/bob/m1')}"}),
    ],
)
def test_settings_from_an_agents_configuration(agent, more):
    assert settings(**agent) == BASE | more


def test_defaults_written_out_make_the_same_entry_as_defaults_left_out():
    written = {
        "schema_version": 1,
        "timeout_multiplier": 1.0,
        "agent_timeout_multiplier": None,
        "environment": {"type": "docker", "delete": True, "override_cpus": None, "kwargs": {}},
        "verifier": {"disable": False, "env": {}},
    }
    assert settings(written) == BASE
    changed = {"timeout_multiplier": 2.0, "environment": {"type": "modal", "override_cpus": 4}}
    assert settings(changed) == BASE | {"timeout_multiplier": 2, "sandbox": "modal", "cpus": 4}


def test_a_key_in_the_sandbox_or_verifier_is_no_setting():
    assert settings({"environment": {"env": {"FAL_KEY": "x"}}, "verifier": {"env": {"MY_KEY": "y"}}}) == BASE


def test_the_model_can_come_from_the_result():
    info = AgentInfo("a1", None, ModelInfo("m1", "acme"))
    assert settings_of({}, info).settings == BASE


def test_conditions_are_found_in_old_and_new_configs():
    config = {"n_concurrent_trials": 16, "retry": {"max_retries": 2}}
    expected = {"harness": "harbor", "harness_version": None, "concurrency": 16, "max_retries": 2}
    assert conditions_of(config, None) == conditions_of({"orchestrator": config}, None) == expected


def test_nothing_private_is_stored(site, job):
    kwargs = {
        "llm_kwargs": {"api_key": "planted-key"},
        "base_url": "https://gpu.acme.test/v1",
        "config_file": "/home/alice/agent.toml",
        "version": "/home/alice/checkout",
    }
    job.trial("a", kwargs=kwargs, env={"TEAM": "planted-team"}, error="SandboxError", version="unknown")
    job.trial("a", kwargs=kwargs, agent="other", version="git+https://gpu.acme.test/agent")
    assert len(imported(site, job)) == 2
    stored = b"".join(contents(site.root).values()).decode()
    assert [text for text in ("planted", "acme.test", "alice", "10.1.2.3", "31337") if text in stored] == []


def test_a_run_takes_the_version_of_most_of_its_trials(site, job):
    for task, version in {"a": "1.9", "b": "1.10", "c": "1.10", "d": "unknown"}.items():
        job.trial(task, version=version)
    assert "mixes agent versions (1.10 in 2 trials, 1.9 in 1 trial)" in site.run("import", job.path).stderr
    [run] = records(site)
    assert run["settings"]["agent_version"] == "1.10"
    assert by_task(run, "settings") == {"a": {"agent_version": "1.9"}, "b": None, "c": None, "d": None}


@pytest.mark.whole_import
def test_labels_are_kept_but_make_no_entry(site, tmp_path):
    for name in ("int4", "nvfp4"):
        job = Job(tmp_path / name, model_display=f"M1 {name}", thinking_display="max")
        job.trial("a")
        result = site.run("import", job.path)
    assert "different model labels: 'M1 int4', 'M1 nvfp4'" in result.stderr
    assert {run["source"]["path"]: run["labels"] for run in records(site)} == {
        name: {"model": f"M1 {name}", "reasoning_effort": "max"} for name in ("int4", "nvfp4")
    }
    assert site.query("select model, runs from entries") == [{"model": "m1", "runs": 2}]


def test_set_supplies_a_setting_and_is_remembered(site, job):
    job.trial("a")
    [before] = imported(site, job)
    pairs = ("variant=int4", "Top-P=1.0", "endpoint=https://gpu.acme.test/v1", "model=other")
    result = site.run("import", job.path, *(f"--set={pair}" for pair in pairs))
    assert "records model as 'm1', so --set did not apply" in result.stderr
    [after] = imported(site, job)
    assert after["id"] == before["id"]
    assert after["source"]["supplied"] == ["endpoint", "top_p", "variant"]
    supplied = {"variant": "int4", "top_p": 1, "endpoint": endpoint_digest("gpu.acme.test/v1")}
    assert after["settings"] == before["settings"] | supplied


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--set=variant", "KEY=VALUE"),
        ("--set=api_key=abc", "looks private"),
        ("--set=prompt=/home/alice/p.txt", "looks private"),
        ("--set=a/b=1", "Use letters"),
        ("--benchmark=../up", "small letters"),
    ],
)
def test_a_wrong_option_is_wrong_usage(site, job, option, message):
    assert message in site.run("import", job.path, option, code=2).stderr
