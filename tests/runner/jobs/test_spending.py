"""The caps on a whole job, against a scripted model."""

import json

import pytest

from runner.jobs.job import MOST_LOST_IN_A_ROW
from tests.model_server import HANG, ModelServer, Raw, Say, error
from tests.sites import contents
from tests.task_folders import write_plan, write_task
from tests.waiting import eventually

pytestmark = pytest.mark.usefixtures("pretend_sandbox")


def plan_for(server, folder, key_env=None, **more):
    write_task(folder / "suite", "a")
    settings = {"agent": "terminal", "provider": "vllm", "model": "m", "endpoint": "local"}
    return write_plan(folder, settings, endpoints={"local": {"url": server.url, "key_env": key_env}}, **more)


@pytest.fixture
def priced(site):
    """A reply uses 100 tokens in and 20 out, which is 50 cents at these prices."""
    site.write("content/prices.yaml", {"prices": [{"model": "m", "input": 4_000, "output": 5_000}]})
    return site


def capped(site, plan, *flags):
    """Returns the episodes that are saved, and the dollars spent."""
    result = site.run("run", plan, "--json", *flags)
    assert "max_spend_usd: is reached at $" in result.stderr
    [row] = json.loads(result.stdout)
    return row["done"], row["spend_usd"]


def test_a_spending_cap_counts_what_earlier_commands_spent(priced, tmp_path):
    with ModelServer(Say("Done.")) as server:
        for cap, episodes in ((1.2, 2), (1.2, 2), (1.5, 3)):
            plan = plan_for(server, tmp_path, runs=5, max_spend_usd=cap)
            assert capped(priced, plan) == (episodes, episodes / 2) and len(server.requests) == episodes
    assert not any(b"cost_usd" in data for data in contents(priced.root / "results").values())


def test_episodes_at_once_stay_under_the_cap_and_none_is_wasted(priced, tmp_path):
    def three_replies(request):
        return Say(command="true") if len(request.body["messages"]) < 5 else Say("Done.")

    with ModelServer(three_replies) as server:
        assert capped(priced, plan_for(server, tmp_path, runs=8, concurrency=8, max_spend_usd=5)) == (3, 4.5)


def test_an_episode_that_would_pass_the_cap_is_stopped_and_played_afresh_later(priced, tmp_path):
    with ModelServer(Say(command="true")) as server:
        for _ in range(2):
            assert capped(priced, plan_for(server, tmp_path, max_spend_usd=1.9)) == (0, 1.5)
        server.script = [Say("Done.")]
        [row] = json.loads(priced.run("run", plan_for(server, tmp_path, max_spend_usd=4), "--json").stdout)
    assert (row["done"], row["errors"], row["spend_usd"]) == (1, 0, 2)


def test_a_watched_episode_keeps_the_cap(priced, tmp_path):
    with ModelServer(Say(command="true")) as server:
        result = priced.run("run", plan_for(server, tmp_path, max_spend_usd=1.9), "--watch", "a", code=1)
    assert "before it passed `max_spend_usd`" in result.stderr and len(server.requests) == 3


def test_shards_share_the_cap(priced, tmp_path):
    with ModelServer(Say("Done.")) as server:
        for name in "bcd":
            write_task(tmp_path / "suite", name)
        assert capped(priced, plan_for(server, tmp_path, max_spend_usd=1), "--shard", "1/2") == (1, 0.5)


def test_a_cap_stops_an_entry_whose_replies_do_not_say_what_they_used(priced, tmp_path):
    reply = {"choices": [{"message": {"role": "assistant", "content": "Done."}, "finish_reason": "stop"}]}
    with ModelServer(Raw(body=reply)) as server:
        errors = priced.run("run", plan_for(server, tmp_path, runs=3, max_spend_usd=9), code=1).stderr
    assert "no tokens and no cost" in errors and len(server.requests) == 1


def test_a_mistake_in_the_prices_stops_a_job_before_it_spends(site, tmp_path):
    site.write("content/prices.yaml", {"prices": [{"model": "m", "input": "dear", "output": 5}]})
    with ModelServer(Say("Done.")) as server:
        assert "prices[0].input" in site.run("run", plan_for(server, tmp_path), code=1).stderr
        assert not server.requests


def test_an_outage_sets_the_entry_aside_and_retry_errors_mends_it(site, tmp_path):
    with ModelServer(error(503)) as server:
        plan = plan_for(server, tmp_path, runs=MOST_LOST_IN_A_ROW + 2, retry={"attempts": 0})
        errors = site.run("run", plan, code=1).stderr
        assert "3 episodes got no score" in errors and "set aside" in errors and "It failed" in errors
        assert len(server.requests) == MOST_LOST_IN_A_ROW
        server.script = [Say("Done.")]
        site.run("run", plan, "--retry-errors")
    assert site.query(
        "select outcome, count(*) as n, sum(retries) as retries from episodes group by all"
    ) == [{"outcome": "finished", "n": 5, "retries": 3}]


def test_a_key_comes_from_a_dotenv_file_and_is_redacted_even_when_echoed(site, tmp_path):
    key = "not-shaped-like-any-key"
    (tmp_path / ".env").write_bytes(f'\ufeffexport MY_KEY="{key}"\r\n'.encode())
    with ModelServer(error(500, f"Bad day for {key}."), Say(f"Your key is {key}.")) as server:
        site.run("run", plan_for(server, tmp_path, "MY_KEY"))
    assert server.requests[0].headers["authorization"] == f"Bearer {key}"
    stored = b"".join(contents(site.root / "results").values())
    assert key.encode() not in stored and b"Your key is [redacted]" in stored


def test_one_lost_episode_among_graded_ones_only_warns(site, tmp_path):
    with ModelServer(error(503, "Back soon"), Say("Done.")) as server:
        errors = site.run("run", plan_for(server, tmp_path, runs=2, retry={"attempts": 0})).stderr
    assert "warning" in errors and "Back soon" in errors


def test_two_runners_cannot_share_a_job_and_what_a_killed_one_spent_counts(priced, tmp_path, bubblewrap):
    with ModelServer(Say(command="true"), Say(command="true"), HANG) as server:
        with priced.launch("run", plan := plan_for(server, tmp_path, max_spend_usd=1.9)) as runner:
            try:
                eventually(lambda: len(server.requests) == 3)
                assert "is already running here" in priced.run("run", plan, code=1).stderr
            finally:
                runner.kill()
        assert capped(priced, plan) == (0, 1) and len(server.requests) == 3


def test_a_dry_run_forecasts_from_earlier_runs_at_each_models_price(site, tmp_path):
    prices = [
        {"model": "m", "input": 4_000, "output": 5_000},
        {"model": "n", "input": 8_000, "output": 10_000},
    ]
    site.write("content/prices.yaml", {"prices": prices})
    with ModelServer(Say("Done.")) as server:

        def forecasts():
            plan = plan_for(server, tmp_path, runs=5, matrix={"model": ["m", "n"]})
            return [
                row["forecast_usd"] for row in json.loads(site.run("run", plan, "--dry-run", "--json").stdout)
            ]

        assert forecasts() == [None, None]
        site.run("run", plan_for(server, tmp_path))
        assert forecasts() == pytest.approx([4 * 0.5, 5 * 1.0])
        assert "about $7" in site.run("run", tmp_path / "plan.yaml", "--dry-run").stdout
