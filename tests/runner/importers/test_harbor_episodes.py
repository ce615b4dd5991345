"""Scores, outcomes, tokens and time."""

import pytest

from tests.harbor_jobs import by_task, failure, imported, records, span, usage


def test_a_trial_becomes_this_record(site, job):
    job.trial("a", agent_result=usage(1000, 400, 50, 0.25), finished_at="2026-03-01T10:05:00")
    job.lock(["a"])
    assert imported(site, job) == [
        {
            "schema_version": 1,
            "benchmark": "demo-1.0",
            "id": "terminus-2-m1-5516627a-1",
            "settings": {
                "agent": "terminus-2",
                "agent_version": "2.0.0",
                "model": "m1",
                "provider": "acme",
                "sandbox": "docker",
            },
            "conditions": {"concurrency": 4, "harness": "harbor", "harness_version": "0.26.0"},
            "source": {"format": "harbor", "path": "first", "job": "id-of-first"},
            "started_at": "2026-03-01T10:01:00Z",
            "finished_at": "2026-03-01T10:05:00Z",
            "tasks": ["a"],
            "task_digests": {"a": "sum-of-a"},
            "episodes": [
                {
                    "task": "a",
                    "score": 1,
                    "input_tokens": 1000,
                    "cached_tokens": 400,
                    "output_tokens": 50,
                    "cost_usd": 0.25,
                    "seconds": 30,
                    "started_at": "2026-03-01T10:01:00Z",
                    "rewards": {"reward": 1},
                    "source_id": "trial-1",
                }
            ],
        }
    ]


def test_rewards_are_kept_raw_and_scored_only_where_that_is_clear(site, job):
    rewards = {
        "fraction": {"reward": 0.25},
        "several": {"reward": 0.75, "tests": 3},
        "only": {"accuracy": 0.5},
        "unclear": {"accuracy": 0.4, "style": 1},
        "above": {"reward": 7},
        "none": None,
    }
    for task, reward in rewards.items():
        job.trial(task, reward)
    job.trial("nan", float("nan"))
    assert "2 trials stayed unscored" in site.run("import", job.path).stderr
    [run] = records(site)
    unscored = dict.fromkeys([*rewards, "nan"])
    assert by_task(run, "score") == unscored | {"fraction": 0.25, "several": 0.75, "only": 0.5}
    assert by_task(run, "rewards") == unscored | rewards

    [again] = imported(site, job, "--reward", "accuracy")
    assert by_task(again, "score") == unscored | {"only": 0.5, "unclear": 0.4}


def test_the_reward_decides_the_score_and_the_exception_the_outcome(site, job):
    outcomes = {
        "AgentTimeoutError": "timeout",
        "NonZeroAgentExitCodeError": "agent_error",
        "BadRequestError": "agent_error",
        "ContextWindowExceededError": "limit",
        "AgentSafetyRefusalError": "refusal",
        "CancelledError": "cancelled",
        "VerifierTimeoutError": "verifier_error",
        "RewardFileNotFoundError": "verifier_error",
        "AgentSetupTimeoutError": "infrastructure_error",
        "ApiRateLimitError": "infrastructure_error",
        "AgentAuthenticationError": "infrastructure_error",
        "DaytonaError": "infrastructure_error",
    }
    for error in outcomes:
        job.trial(error, 1, error=error)
    [run] = imported(site, job)
    assert by_task(run, "outcome") == outcomes
    assert by_task(run, "score") == dict.fromkeys(outcomes, 1)
    assert by_task(run, "error") == {error: error for error in outcomes}


def test_an_unknown_exception_is_blamed_on_its_phase(site, job):
    job.trial("setup", None, error="RuntimeError", agent_execution=None)
    job.trial("agent", None, error="RuntimeError")
    job.trial("verifier", None, error="RuntimeError", verifier=span(1))
    [run] = imported(site, job)
    assert by_task(run, "outcome") == {
        "setup": "infrastructure_error",
        "agent": "agent_error",
        "verifier": "verifier_error",
    }
    assert by_task(run, "seconds") == {"setup": None, "agent": 30, "verifier": 30}


def test_steps_are_summed_and_kept_as_stages(site, job):
    def step(name, reward, **more):
        verdict = {"rewards": {"reward": reward}}
        return {"step_name": name, "verifier_result": verdict, "agent_execution": span(10), **more}

    steps = [
        step("plan", 1, agent_result=usage(100, 10, 5, 0.1)),
        step("do", 0, agent_result=usage(200, 20, 7, 0.2), exception_info=failure("AgentTimeoutError")),
    ]
    job.trial("a", 0.5, step_results=steps, agent_execution=None)
    [episode] = imported(site, job)[0]["episodes"]
    fields = ("score", "outcome", "input_tokens", "cached_tokens", "output_tokens", "cost_usd", "seconds")
    assert [episode[field] for field in fields] == [0.5, "timeout", 300, 30, 12, 0.3, 20]
    assert episode["stages"] == [
        {"name": "plan", "score": 1, "rewards": {"reward": 1}},
        {"name": "do", "score": 0, "rewards": {"reward": 0}, "error": "AgentTimeoutError"},
    ]


@pytest.mark.parametrize(
    ("agent", "model", "locked", "expected"),
    [
        ("terminus-2", "acme/m1", False, 1000),
        ("claude-code", "acme/m1", False, 1000),
        ("hermes", "acme/m1", False, 1400),
        ("openclaw", "acme/m1", False, 1400),
        ("openclaw", "google/gemini-3", False, 1000),
        ("openclaw", "acme/m1", True, 1000),
        ("newcomer", "acme/m1", False, 1000),
    ],
)
def test_input_tokens_include_the_cache_for_every_agent(site, job, agent, model, locked, expected):
    job.trial("a", agent=agent, model=model, agent_result=usage(1000, 400, 50))
    if locked:
        job.lock(["a"])
    [run] = imported(site, job)
    assert (by_task(run, "input_tokens"), by_task(run, "cached_tokens")) == ({"a": expected}, {"a": 400})


def test_one_trial_with_more_cache_than_input_decides_for_the_job(site, job):
    job.trial("a", agent="newcomer", agent_result=usage(1000, 400, 50))
    job.trial("b", agent="newcomer", agent_result=usage(10, 900, 50))
    assert by_task(imported(site, job)[0], "input_tokens") == {"a": 1400, "b": 910}


def test_zeros_that_mean_unknown_are_null(site, job):
    job.trial("zeros", agent_result=usage(0, 0, 0, 0))
    job.trial("no-hits", agent_result=usage(10, 0, 5))
    job.trial("not-told", agent_result=usage(10, None, 5))
    [run] = imported(site, job)
    assert by_task(run, "input_tokens") == {"zeros": None, "no-hits": 10, "not-told": 10}
    assert by_task(run, "cached_tokens") == {"zeros": None, "no-hits": 0, "not-told": None}
    assert by_task(run, "output_tokens") == {"zeros": None, "no-hits": 5, "not-told": 5}
    assert set(by_task(run, "cost_usd").values()) == {None}
