import json
import threading

import pytest

from runner.agents.relay.gate import Gate
from runner.failures import Misconfigured
from tests.model_server import HANG, Say, error
from tests.runner.agents.conftest import KEY

CHAT, MESSAGES, RESPONSES = "/v1/chat/completions", "/v1/messages", "/v1/responses"
TASK = {"role": "user", "content": "Do it."}
SYSTEM = {"role": "system", "content": "Be brief."}
CALL = {"name": "bash", "arguments": '{"command": "ls"}'}
# For each API: the first request, and what the second adds after the model has run `ls`.
CONVERSATIONS = {
    CHAT: (
        {"messages": [SYSTEM, TASK]},
        {"role": "assistant", "content": "So.", "tool_calls": [{"id": "call1", "function": CALL}]},
        {"role": "tool", "tool_call_id": "call1", "content": "a.txt"},
    ),
    MESSAGES: (
        {"system": [{"type": "text", "text": "Be brief."}], "messages": [TASK]},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "call1", "name": "bash", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "call1", "content": "a.txt"}]},
    ),
    RESPONSES: (
        {"instructions": "Be brief.", "input": [TASK]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "So."}]},
        {"type": "function_call", "call_id": "call1", **CALL},
        {"type": "function_call_output", "call_id": "call1", "output": "a.txt"},
    ),
}


@pytest.fixture
def relay(assign):
    def relay(*script, **settings):
        assignment = assign(*script, agent="command", command="x", **settings)
        return Gate(assignment), assignment.log

    return relay


def ask(gate, path=CHAT, **body):
    usual = {"model": "m"} | ({} if "input" in body else {"messages": [TASK]})
    return gate.answer(path, json.dumps(usual | body).encode())


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", CONVERSATIONS)
def test_traffic_becomes_a_trace(relay, model, path, stream):
    gate, log = relay(Say("So.", "ls", thinking="Hm."), error(503), Say("Done."), temperature=0.5)
    first, *added = CONVERSATIONS[path]
    field = "input" if path == RESPONSES else "messages"
    ask(gate, path, stream=stream, temperature=2, **first)
    answer = ask(gate, path, stream=stream, **first | {field: first[field] + added})
    assert (answer.status, answer.content_type == "text/event-stream") == (200, stream)
    assert [(request.path, request.body["temperature"]) for request in model.requests] == [(path, 0.5)] * 3
    said = [(step["source"], step["message"]) for step in log.steps]
    assert said == [("system", "Be brief."), ("user", "Do it."), ("agent", "So."), ("agent", "Done.")]
    assert log.steps[2]["reasoning_content"] == "Hm."
    assert log.steps[2]["tool_calls"][0]["arguments"] == {"command": "ls"}
    assert log.steps[2]["observation"] == {"results": [{"source_call_id": "call1", "content": "a.txt"}]}
    assert (log.usage.input_tokens, log.usage.cached_tokens, log.usage.output_tokens) == (200, 60, 40)
    assert len(log.retries) == 1


def test_the_same_words_twice_are_two_steps(relay):
    gate, log = relay(Say("Yes."))
    ask(gate)
    ask(gate, messages=[TASK, {"role": "assistant", "content": "Yes."}, TASK])
    assert [step["source"] for step in log.steps] == ["user", "agent", "user", "agent"]


def test_only_the_plans_model_is_served(relay, model):
    gate, _ = relay(Say("Yes."))
    picture = {"type": "image_url", "image_url": {"url": f"{model.url}/a.png"}}
    for body in (
        {"model": "dearer"},
        {"models": ["dearer"]},
        {"n": 9},
        {"previous_response_id": "another"},
        {"tools": [{"type": "web_search"}]},
        {"messages": [{"role": "user", "content": [picture]}]},
        {"messages": 5},
    ):
        assert ask(gate, **body).status == 400, body
    assert gate.answer(CHAT, b"{").status == 400
    for path in ("/v1/files", "/v1/models", f"{CHAT}/../../files", model.url + CHAT):
        assert ask(gate, path).status == 404
    assert not model.requests and not gate.ended


def test_an_error_shows_neither_key_nor_host_and_can_be_recovered_from(relay, model):
    gate, _ = relay(error(400, f"{KEY} at {model.url}: maximum context length is 9"), Say("Yes."))
    text = ask(gate).data.decode()
    assert "context_length_exceeded" in text and KEY not in text and "127.0.0.1" not in text
    assert gate.last_failure.outcome == "limit"
    assert ask(gate).status == 200 and not gate.last_failure


def test_the_caps_hold_against_parallel_requests(relay, model):
    gate, _ = relay(Say("Yes."), max_steps=2)
    threads = [threading.Thread(target=ask, args=(gate,)) for _ in range(5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(model.requests) == 2 and gate.ended.kind == "StepLimit"


def test_a_setting_that_the_agents_api_lacks_stops_the_job(relay, model):
    gate, _ = relay(Say("Yes."), seed=1)
    ask(gate, RESPONSES, input="Do it.")
    assert isinstance(gate.ended, Misconfigured) and not model.requests


@pytest.mark.parametrize("fault", [HANG, error(429, retry_after="3000")])
def test_closing_drops_a_request_under_way(relay, model, fault):
    gate, log = relay(fault)
    asking = threading.Thread(target=ask, args=(gate,))
    asking.start()
    model.asked.wait()
    gate.close()
    asking.join()
    assert not gate.ended and log.excused_seconds < 1000
