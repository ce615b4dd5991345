import json
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from runner.jobs import mcp_server
from tests.runner.experiments.tiny_suite import TRUTH, episodes_of, write_suite
from tests.trace_sites import unpacked


@pytest.fixture
def command(bubblewrap, tmp_path):
    suite = write_suite(tmp_path / "demo", "one", "two")
    return ["experiment", "mcp", str(suite), "--budget=2", "--sandbox=bubblewrap", "--set=agent=visitor"]


@pytest.fixture
def sit(site, command, monkeypatch):
    """The command in this process, with a client that makes some calls and leaves. Returns the answers."""

    def sit(*calls, flags=()):
        answers = []
        monkeypatch.setattr(
            mcp_server, "serve", lambda episode: answers.extend(episode.call(*c) for c in calls)
        )
        assert site.run(*command, *flags).stdout == ""
        return answers

    return sit


def test_the_official_client_completes_an_episode_whose_trace_is_in_the_site(site, command):
    arguments = ["-m", "generator", "-C", str(site.root), *command, "--task", "two"]

    async def visit():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            assert "polish the lens" in client.instructions
            assert "measure" in [tool.name for tool in (await client.list_tools()).tools]
            return [
                await client.call_tool("measure", {"masks": ["2"]}),
                await client.call_tool("measure", {"masks": ["100"]}),
                await client.call_tool("calculate", {"code": "print(measured['100'] * 2)"}),
                await client.call_tool("submit", {"table": TRUTH}),
                await client.call_tool("measure", {"masks": ["010"]}),
            ]

    answers = anyio.run(visit)
    assert [answer.is_error for answer in answers] == [True, False, False, False, True]
    assert answers[2].content[0].text.startswith("0.8\n[exit code 0]\n[Left: 1 measurement, 19 calculations")
    [episode] = episodes_of(site).values()
    assert (episode["task"], episode["score"]) == ("two", 1)
    assert not episode.keys() & {"retries", "outcome", "error"}
    site.run("build")
    assert any(b"measured['100'] * 2" in file and b"polish the lens" in file for file in unpacked(site))


def test_a_killed_server_gives_no_second_budget(site, command, sit):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "measure", "arguments": {"masks": ["100"]}}},
    ]
    program, pipe = [sys.executable, "-m", "generator", "-C", site.root, *command], subprocess.PIPE
    with subprocess.Popen(program, stdin=pipe, stdout=pipe, text=True) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            if "id" in message:
                assert json.loads(server.stdout.readline())["id"] == message["id"]
        assert "already running" in site.run(*command, code=1).stderr
        server.kill()
    episode = episodes_of(site)["one"]
    assert (episode["score"], episode["outcome"], episode["error"]) == (0, "cancelled", "Undelivered")
    assert episode["experiment"]["measurements"][2:] == [{"mask": "100", "utility": 0.4}]
    assert "a budget is given once" in site.run(*command, "--task", "one", code=1).stderr

    sit()  # A client that calls nothing uses up no task.
    sit(("submit", {"estimator": "ridge-pair"}))
    assert episodes_of(site)["one"] == episode and episodes_of(site)["two"]["score"] > 0
    assert "every task" in site.run(*command, code=1).stderr
    sit(("describe", {}), flags=["--run", "2"])
    assert site.query("select count(*) as n, count(distinct entry_id) as entries from runs") == [
        {"n": 2, "entries": 1}
    ]


def test_a_late_table_is_not_taken(site, sit):
    [answer] = sit(("submit", {"table": TRUTH}), flags=["--set", "timeout=0.000001"])
    episode = episodes_of(site)["one"]
    assert answer.is_error and (episode["score"], episode["outcome"]) == (0, "timeout")


@pytest.mark.parametrize(
    ("flags", "code", "told"),
    [
        (["--task", "three"], 1, "has no task 'three'"),
        (["--set", "max_calculations=many"], 2, "whole number"),
        (["--benchmark", "../up"], 1, "--benchmark"),
    ],
)
def test_mistakes(site, command, flags, code, told):
    result = site.run(*command, *flags, code=code)
    assert told in result.stderr and result.stdout == ""
