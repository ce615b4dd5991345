"""Outside agents in real sandboxes."""

import codecs
import shutil

import pytest

from runner.agents.relay import forwarder
from tests.model_server import HANG, Say, error
from tests.runner.agents.conftest import KEY
from tests.task_folders import write_plan, write_task

# An agent in bash alone. `ask` prints the whole HTTP response.
ASK = r"""
ask() {
    body='{"model": "m", "messages": [{"role": "user", "content": "Hello."}]}'
    exec 3<>"/dev/tcp/127.0.0.1/${ANTHROPIC_BASE_URL##*:}"
    printf 'POST /v1/chat/completions?x=1 HTTP/1.1\r\nAuthorization: Bearer %s\r\n' "$OPENAI_API_KEY" >&3
    printf 'X-Mine: 1\r\nContent-Length: %s\r\n\r\n%s' "${#body}" "$body" >&3
    cat <&3
}
"""


def agent(command, **more):
    return {"agent": "command", "name": "tiny", "command": ASK + command, **more}


def printed(trace):
    return trace["steps"][-1]["observation"]["results"][0]["content"]


def test_it_gets_the_instruction_and_the_model_but_not_the_key(play, model, bubblewrap):
    instruction = "Say \"$(touch spliced)\" and '`touch spliced`'."
    command = (
        'printf %s "$PROOFBOARD_INSTRUCTION" | cmp - "$PROOFBOARD_INSTRUCTION_FILE" && echo hi > out.txt'
    )
    command += '\necho "$PROOFBOARD_INSTRUCTION"; ask; OPENAI_API_KEY=other ask'
    command += "\ncat /proc/[0-9]*/environ | tr A-Za-z N-ZA-Mn-za-m"  # Redaction would hide a plain key.
    task = {"instruction": instruction, "check": "[ -e out.txt ] && [ ! -e spliced ]"}
    record, episode, trace = play(error(429), Say("Welcome."), settings=agent(command, seed=4), task=task)
    assert (record["settings"]["agent"], record["settings"]["adapter"]) == ("tiny", "command")
    assert (episode["score"], episode["input_tokens"], len(episode["retries"])) == (1, 100, 1)
    output = printed(trace)
    assert instruction in output and "Welcome." in output and " 401 " in output
    variables = codecs.decode(output, "rot13")
    assert "PROOFBOARD_MODEL=m" in variables and KEY not in variables and model.url not in variables
    assert "[redacted]" not in output and model.url not in output
    sent = model.requests[-1]
    assert (sent.path, sent.body["seed"]) == ("/v1/chat/completions", 4)
    assert sent.headers["authorization"] == f"Bearer {KEY}" and "x-mine" not in sent.headers


@pytest.mark.parametrize("missing", [["python3"], ["python3", "perl"]])
def test_the_forwarder_makes_do_without_python(play, monkeypatch, bubblewrap, missing):
    if not shutil.which("socat" if "perl" in missing else "perl", path="/usr/bin"):
        pytest.skip("needs perl and socat")
    hide = "".join(f"{name}() {{ return 127; }}\n" for name in missing)
    monkeypatch.setattr(forwarder, "_START", hide + forwarder._START)
    assert printed(play(Say("Welcome."), settings=agent("ask; ask"))[2]).count("Welcome.") == 2


@pytest.mark.parametrize(
    ("reply", "settings", "outcome"),
    [
        (Say("Yes."), agent("while :; do ask; sleep 0.1; done", max_steps=2), "limit"),
        (error(500), agent("ask"), "infrastructure_error"),
        (Say(stop="refusal"), agent("ask; exit 1"), "refusal"),
        (HANG, agent("ask", timeout=2), "infrastructure_error"),
        (Say("Yes."), agent("ask; sleep 60", timeout=2), "timeout"),
        (Say("Yes."), agent("ask; exit 3"), "agent_error"),
        (Say("Yes."), agent("ask; kill -KILL 0"), "agent_error"),
    ],
)
def test_each_ending_has_its_outcome(play, bubblewrap, reply, settings, outcome):
    code = int(outcome == "infrastructure_error")
    assert play(reply, settings=settings, code=code, is_saved=True)[1]["outcome"] == outcome


def test_a_command_that_ran_out_of_time_is_dead_before_the_verifier_starts(play, bubblewrap):
    settings = agent("(while :; do touch alive; sleep 0.02; done) & wait", timeout=0.3)
    settings |= dict.fromkeys(("model", "provider", "endpoint"))
    _, episode, _ = play(settings=settings, task={"check": "rm -f alive; sleep 0.2; [ ! -e alive ]"})
    assert (episode["outcome"], episode["score"]) == ("timeout", 1)


def test_a_missing_program_stops_the_job(play, bubblewrap):
    assert "cannot run" in play(settings=agent("no-such-agent"), code=1).output


@pytest.mark.parametrize(
    ("reply", "settings", "words"),
    [
        (Say("Yes."), agent("echo No module named tiny; exit 1"), "No module named tiny"),
        (Say("Yes."), agent("true"), "before it asked"),
        (Say("Yes."), agent("sleep 60", timeout=0.2), "before it asked"),
        (Say("Yes."), agent("ask", provider="anthropic"), "is served at /v1/messages"),
        (Say("Yes."), agent("ask", model="other"), "helper_models"),
        (Say("Yes."), agent("OPENAI_API_KEY=own ask"), "Use the key"),
        (error(400, "Unsupported parameter: 'top_p'."), agent("ask"), "Unsupported parameter: 'top_p'."),
    ],
)
def test_an_agent_without_a_fair_try_is_unscored(play, bubblewrap, reply, settings, words):
    _, episode, _ = play(reply, settings=settings, code=1, is_saved=True)
    assert (episode["outcome"], episode.get("score")) == ("infrastructure_error", None)
    assert words in episode["error_message"]


def test_the_relay_stops_an_agent_at_the_jobs_cap(site, tmp_path, model, bubblewrap):
    site.write("content/prices.yaml", {"prices": [{"model": "m", "input": 4_000, "output": 5_000}]})
    model.script = [Say("Yes.")]
    settings = agent("ask; ask; ask; ask; ask", model="m", provider="vllm", endpoint="local")
    plan = write_plan(tmp_path, settings, endpoints={"local": {"url": model.url}}, max_spend_usd=1.9)
    write_task(tmp_path / "suite", "one")
    assert "is reached at $1.50" in site.run("run", plan).stderr
    assert len(model.requests) == 3 and not list(site.root.glob("results/*/*/run.json"))
