import json
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
import sklearn

from runner.experiments.lab import Lab
from runner.records.reference import Reference
from runner.sandboxes import SANDBOXES
from runner.tools import confinement
from runner.tools import experiment as tools
from runner.tools.calculator import Calculator
from tests.conftest import ROOT
from tests.model_server import ModelServer, Raw, Say
from tests.runner.experiments.tiny_suite import TRUTH, episodes_of, write_suite
from tests.trace_sites import unpacked


def calling(name, **arguments):
    call = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return Raw(body={"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": [call]}}]})


def new_lab():
    return Lab(Reference(instance="one", family="made-up", truth=TRUTH), 2, {}, {})


@pytest.fixture
def play(site, tmp_path):
    """Runs one episode through the real command. Returns what it printed, and what the model was sent."""

    def play(*script, code=0, mounts=None, **settings):
        with ModelServer(*script) as model:
            usual = {"agent": "experimenter", "model": "m", "provider": "vllm", "endpoint": model.url}
            plan = {
                "benchmark": "demo",
                "tasks": str(write_suite(tmp_path / "suite", "one")),
                "settings": usual | {"budget": 2, "sandbox": "bubblewrap"} | settings,
                "mounts": mounts or {},
            }
            result = site.run("run", site.write("plan.yaml", plan), code=code)
        return result.output, [request.body for request in model.requests]

    return play


def test_a_model_completes_an_episode_whose_trace_is_in_the_site(bubblewrap, play, site):
    _, requests = play(
        calling("measure", masks=["100", "010", "110"]),
        calling("measure", masks=["100", "010"]),
        calling("calculate", code="import json; print(json.dumps([suggest(9), fit_ridge(1)]))"),
        calling("submit", estimator="ridge_main"),
        equivalences=True,
        network=True,
    )
    task, refused, bought, calculated = (request["messages"][-1]["content"] for request in requests)
    assert "polish the lens" in task and "C changes nothing when A=0" in task
    assert str(TRUTH["010"]) not in task + refused and str(TRUTH["010"]) in bought
    assert "Nothing was measured.\n[Left: 2 measurements, 20 calculations, 1" in refused
    suggested, fitted = json.loads(calculated.splitlines()[0])
    assert sorted(suggested) == ["101", "110"]
    episode = episodes_of(site)["one"]
    assert episode["experiment"]["predictions"] == pytest.approx(fitted) and 0 < episode["score"] < 1
    assert '"network": false' in next(site.root.glob("results/*/*/run.json")).read_text()
    site.run("build")
    assert any(b"suggest(9)" in file and b"polish the lens" in file for file in unpacked(site))


def test_the_text_form(bubblewrap, play, site):
    _, requests = play(
        Say('```json\n{"tool": "measure", "masks": [100,]}\n```'),
        Say('{"name": "measure", "arguments": {"masks": ["100"]}}'),
        Say("```python\nprint(budget_left * 111)\n```"),
        Say("I am done."),
        Say(f"Here:\n```json\n{json.dumps({'tool': 'submit', 'table': TRUTH})}\n```"),
        tools="text",
    )
    task, unread, bought, calculated, reminder = (request["messages"][-1]["content"] for request in requests)
    assert "tools" not in requests[0] and "changes nothing" not in task
    assert "valid JSON" in unread and '{"100": 0.4}' in bought and calculated.startswith("111\n")
    assert "No table has been submitted" in reminder
    assert episodes_of(site)["one"]["score"] == 1


def test_an_undelivered_table_scores_nothing(bubblewrap, play, site):
    _, requests = play(calling("measure", masks=["100"]), Say("A matters most."))
    episode = episodes_of(site)["one"]
    assert len(requests) == 3 and episode["score"] == 0
    assert len(episode["experiment"]["measurements"]) == 3 and "predictions" not in episode["experiment"]


@pytest.mark.parametrize(
    ("name", "arguments", "told"),
    [
        ("bash", {}, "The tools are describe, measure"),
        ("measure", {"mask": "100"}, "The arguments of measure"),
        ("measure", {"masks": "100"}, "is a list"),
        ("measure", {"masks": [["100"], 10]}, "text of 3 digits"),
        ("calculate", {"code": 1}, "is text"),
        ("calculate", {"code": "1"}, "No calculation is left"),
        ("submit", {}, "`table` or `estimator`"),
        ("submit", {"table": TRUTH, "estimator": "ridge-pair"}, "not both"),
        ("submit", {"estimator": "gp-bayes"}, "ridge-main or ridge-pair"),
        ("submit", {"table": [0.5]}, "a utility for each mask"),
        ("submit", {"table": json.dumps(TRUTH | {"100": float("nan")})}, "from 0 to 1"),
    ],
)
def test_a_bad_call_is_an_error_that_changes_nothing(name, arguments, told):
    lab = new_lab()
    bench = tools.ExperimentTools(lab, None, tools.DEFAULTS | {"max_calculations": 0}, lambda: 9)
    answer = bench.call(name, arguments)
    assert answer.is_error and told in answer.text
    assert (lab.left, lab.submitted) == (2, None)
    assert not bench.call("submit", {"estimator": "ridge-pair", "table": None}).is_error


def test_terminal_is_pointed_to_the_experimenter(play):
    assert "`agent: experimenter` takes the same model settings" in play(agent="terminal", code=1)[0]


@pytest.mark.parametrize(
    ("folder", "told"),
    [
        (".", "the suite"),
        ("suite/benchmark/evaluator", "the suite"),
        ("site", "the site's content/"),
        (ROOT / "runner/experiments", "Proofboard's own tables"),
        (ROOT / "content", "Proofboard's own tables"),
        (Path(sklearn.__file__).parent, "installed packages"),
    ],
)
def test_a_mount_that_shows_the_answers_is_refused(play, tmp_path, folder, told):
    output, requests = play(mounts={"/data": str(tmp_path / folder)}, code=1)
    assert f"would show {told}" in output and not requests


_LOOK_AROUND = """
import importlib.util, json, os
import scipy.linalg, sklearn.datasets, sklearn.linear_model
seen = [path for path in PATHS if os.path.exists(path)]
seen += [name for name in ("runner", "statsmodels", "skimage", "networkx") if importlib.util.find_spec(name)]
for load in (sklearn.datasets.load_iris, sklearn.datasets.load_breast_cancer, lambda: open(PATHS[0])):
    try:
        seen.append(str(load())[:50])
    except OSError:
        pass
slope = sklearn.linear_model.LinearRegression().fit([[0], [1]], [1, 4]).coef_[0]
devices = [line.split(":")[0].strip() for line in open("/proc/net/dev") if ":" in line]
print(json.dumps([seen, round(slope), round(scipy.linalg.det([[2, 0], [0, 3]])), "eth0" in devices]))
"""


@pytest.mark.parametrize("kind", ["bubblewrap", "docker"])
def test_a_calculation_has_its_libraries_and_no_reference(kind, request, site, tmp_path):
    image = request.getfixturevalue("docker_image" if kind == "docker" else kind)
    reference = write_suite(tmp_path / "suite", "one") / "benchmark/evaluator/references/one.json"
    paths = [reference, site.root, ROOT / "runner", Path(sklearn.__file__).parent]
    # As where Proofboard is installed below a folder that the sandbox needs.
    installed = write_suite(tmp_path / "lib" / "packages", "one")
    (tmp_path / "lib" / "needed").write_text("found")
    own = confinement.spec()
    spec = replace(
        own,
        build_args={"BASE_IMAGE": image} if image else {},
        mounts={**own.mounts, "/mounted": str(tmp_path / "lib")},
        hidden=[*own.hidden, str(installed.resolve())],
    )
    paths += ["/mounted/packages/benchmark", "/mounted/needed", "/tmp/left-behind"]
    start = partial(SANDBOXES[kind].start, spec)
    with closing(start()) as sandbox:
        calculator = Calculator(sandbox, start)
    assert calculator.run("open('/tmp/left-behind', 'w')\nwhile True: pass", new_lab(), 0.5).timed_out
    result = calculator.run(f"PATHS = {list(map(str, paths))}{_LOOK_AROUND}", new_lab(), 120)
    assert result.exit_code == 0, result.output
    assert json.loads(result.output) == [["/mounted/needed"], 3, 6, False]
