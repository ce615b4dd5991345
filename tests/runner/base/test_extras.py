import json
import shlex
import sys
import tomllib
from types import SimpleNamespace

import pytest

from runner.base import extras
from runner.failures import Misconfigured
from runner.tools.calculator import Calculator
from tests.conftest import ROOT
from tests.sites import contents


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Returns a function that pretends Proofboard was installed with no extras, leaving the given files."""

    def install(files):
        (environment := tmp_path / "my tools").mkdir()
        for name, text in files.items():
            (environment / name).write_text(text)
        monkeypatch.setattr(sys, "prefix", str(environment))
        monkeypatch.setattr(sys, "executable", "/my tools/python")
        monkeypatch.setattr(extras, "find_spec", lambda name: None)
        own, other = SimpleNamespace(read_text=files.get), SimpleNamespace(read_text={}.get)
        monkeypatch.setattr(extras, "distribution", lambda name: own if name == "proofboard" else other)

    return install


def uv_tool(requirements, url="file:///p", **origin):
    direct_url = json.dumps({"url": url} | origin)
    return {"uv-receipt.toml": f"tool.requirements = [{requirements}]", "direct_url.json": direct_url}


def test_every_extra_is_known_and_installed_for_the_tests():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert declared.keys() == extras.EXTRAS.keys()
    assert all(map(extras.has_extra, declared))


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"INSTALLER": "pip\n"}, "'/my tools/python' -m pip install 'proofboard[mcp]'"),
        ({"INSTALLER": "uv"}, "uv pip install --python '/my tools/python' 'proofboard[mcp]'"),
        ({"pipx_metadata.json": "{}"}, "pipx runpip 'my tools' install 'proofboard[mcp]'"),
        (
            uv_tool('{name = "proofboard", extras = ["cluster"]}, {name = "six", specifier = "<2"}'),
            "uv tool install 'proofboard[cluster,mcp] @ file:///p' --with 'six<2'",
        ),
        (
            uv_tool('{name = "proofboard", editable = "/p"}'),
            "uv tool install --editable 'proofboard[mcp] @ file:///p'",
        ),
        (
            uv_tool(
                '{name = "proofboard"}',
                url="https://example.org/p",
                vcs_info={"vcs": "git", "requested_revision": "v1"},
            ),
            "uv tool install 'proofboard[mcp] @ git+https://example.org/p@v1'",
        ),
    ],
)
def test_the_line_suits_the_way_that_proofboard_was_installed(install, files, line):
    install(files)
    assert extras.install_line("mcp") == line


@pytest.mark.parametrize(
    ("extra", "command"),
    [
        ("experimenter", "run PLAN"),
        ("cluster", "run PLAN --cluster unused"),
        ("mcp", "experiment mcp workflows-4 --budget 4"),
        ("workflows", "experiment replay"),
    ],
)
def test_a_command_without_its_extra_prints_the_line_and_does_nothing(site, install, extra, command):
    settings = {"agent": "experimenter", "budget": 4, "provider": "openai", "model": "unused"}
    plan = site.write("plan.yaml", {"benchmark": "lab", "tasks": "workflows-4", "settings": settings})
    before = contents(site.root)
    install({})
    arguments = [plan if word == "PLAN" else word for word in command.split()]
    [line] = site.run(*arguments, code=1).stderr.splitlines()
    assert shlex.split(line.partition("Install it with: ")[2])[-2:] == ["install", f"proofboard[{extra}]"]
    assert contents(site.root) == before


def test_a_worker_without_the_libraries_starts_no_calculation(install):
    install({})
    with pytest.raises(Misconfigured, match=r"proofboard\[experimenter\]"):
        Calculator(None, None)
