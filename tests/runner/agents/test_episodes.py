"""The built-in agent, from a plan to the stored record."""

import pytest

from tests.model_server import HANG, Raw, Say, error
from tests.runner.agents.conftest import KEY

SOLVE = Say(command="echo hi > out.txt")


def test_every_setting_reaches_the_wire_the_record_and_the_trace(play, model, bubblewrap):
    sampling = {"temperature": 0.7, "top_p": 0.9, "top_k": 40, "min_p": 0.1, "seed": 3, "max_tokens": 99}
    sampling |= {"reasoning_effort": "low", "frequency_penalty": 0.2, "presence_penalty": 0.3}
    others = {"stop": "END", "extra_body.chat_template_kwargs.enable_thinking": False, "prompt": "one-shot"}
    prompt = {"system": "Be brief.", "examples": [{"task": "List.", "reply": "ls"}]}
    look = Say(command="env; cat /proc/[0-9]*/environ; echo hi > out.txt")
    record, episode, trace = play(look, Say(KEY), settings=sampling | others, prompts={"one-shot": prompt})
    sent = model.requests[0].body
    assert sent.items() >= sampling.items() and sent["stop"] == ["END"]
    assert sent["chat_template_kwargs"] == {"enable_thinking": False}
    assert record["settings"].items() >= (sampling | others).items()
    opening = ["Be brief.", "List.", "ls", "Write hi to out.txt."]
    assert [message["content"] for message in sent["messages"]] == opening
    assert [step["message"] for step in trace["steps"][:4]] == opening
    assert (episode["score"], episode["input_tokens"], episode["output_tokens"]) == (1, 200, 40)
    seen_inside = model.requests[1].body["messages"][-1]["content"]
    assert "PATH=" in seen_inside and KEY not in seen_inside


@pytest.mark.parametrize(
    ("script", "settings", "outcome", "score", "retries"),
    [
        ([error(429, retry_after="0"), SOLVE, error(500, KEY), Say("Done.")], {}, "finished", 1, 2),
        ([error(429)], {}, "infrastructure_error", None, 2),
        ([SOLVE, error(503)], {"provider": "anthropic"}, "infrastructure_error", None, 2),
        ([Raw(body="{oops")], {}, "infrastructure_error", None, 2),
        ([HANG], {"request_timeout": 0.1}, "infrastructure_error", None, 2),
        ([HANG], {"timeout": 0.3}, "infrastructure_error", None, 0),
        ([Say("No.", stop="refusal")], {}, "refusal", 0, 0),
        ([SOLVE], {"max_steps": 1}, "limit", 1, 0),
        ([error(400)], {}, "infrastructure_error", None, 0),
    ],
)
def test_each_failure_ends_in_its_outcome(play, pretend_sandbox, script, settings, outcome, score, retries):
    _, episode, _ = play(*script, settings=settings, code=int(score is None), is_saved=True)
    assert (episode.get("outcome", "finished"), episode["score"]) == (outcome, score)
    assert len(episode.get("retries", ())) == retries


def test_openrouters_cost_is_kept(play, pretend_sandbox):
    settings = {"provider": "openrouter", "upstream_provider": "deepinfra"}
    assert play(Say("Done.", cost=0.25), settings=settings)[1]["cost_usd"] == 0.25


def test_a_wrong_key_records_nothing(play, site, pretend_sandbox):
    assert "refused the key" in play(error(401, KEY), settings={}, code=1).output
    assert not list(site.root.glob("results/*/*/run.json"))
