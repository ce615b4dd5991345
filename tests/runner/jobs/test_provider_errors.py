"""A fault of the account or the set-up stops a job, and is never the agent's zero."""

import pytest

from runner.jobs.job import MOST_LOST_IN_A_ROW
from tests.model_server import ModelServer, Say, error
from tests.runner.jobs.test_job import saved
from tests.runner.jobs.test_spending import plan_for

pytestmark = pytest.mark.usefixtures("pretend_sandbox")


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "You have reached your specified API usage limits."),
        (400, "Unsupported parameter: temperature"),
        (401, "This API key has expired."),
        (400, "Something that nobody has seen before."),
    ],
)
def test_the_job_stops_early_with_the_providers_words_and_can_be_played_again(site, tmp_path, status, said):
    with ModelServer(error(status, said)) as server:
        plan = plan_for(server, tmp_path, runs=MOST_LOST_IN_A_ROW + 1)
        errors = site.run("run", plan, code=1).stderr
        assert said in errors
        assert len(server.requests) <= MOST_LOST_IN_A_ROW
        server.script = [Say("Done.")]
        site.run("run", plan, "--retry-errors")
    assert [own.get("outcome", "finished") for own in saved(site).values()] == ["finished"] * 4
