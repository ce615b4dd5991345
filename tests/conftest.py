import gc
import json
import os
import re
import shutil
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import docker
import jinja2
import pytest
from filelock import FileLock
from hypothesis import settings

from generator.render import assets
from runner.failures import Misconfigured
from runner.sandboxes import SANDBOXES
from tests.pretend_sandbox import PretendSandbox
from tests.sites import SiteFolder

pytest_plugins = ["tests.browser.fixtures"]

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

os.environ.pop("CI", None)  # In CI, commands say less of a site with private tasks.
gc.set_threshold(100_000)  # A test process holds many objects, which makes each collection slow.

ROOT = Path(__file__).parent.parent
MEMORY = "/dev/shm"
_LOOKS_AT_FIGURES = re.compile("figures|any_metric|install|build|priva|serve|surface|frozen|own_site")
SLOWEST_FILES = ("test_starter.py", "test_wolfbench.py", "test_pages.py", "test_sandboxes.py", "test_job.py")


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left alone with one at the end."""
    order = {name: position for position, name in enumerate(SLOWEST_FILES)}
    items.sort(key=lambda item: order.get(item.path.name, len(order)))


@pytest.fixture(scope="session", autouse=True)
def templates_compiled_once():
    """Hundreds of tests build a site, and each would spend half of that time compiling the same templates."""
    compile_anew, compiled = jinja2.Environment.compile, {}

    def compile_once(environment, source, *names, **more):
        if (key := (source, *names, *more.items())) not in compiled:
            compiled[key] = compile_anew(environment, source, *names, **more)
        return compiled[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jinja2.Environment, "compile", compile_once)
        yield


@pytest.fixture(scope="session", autouse=True)
def scripts_joined_once():
    """Every site without static files of its own gets the same scripts and styles."""
    collect, shipped = assets.collect, cache(assets.collect)

    def collect_once(search_path):
        own, ours = search_path
        return collect(search_path) if (own / "static").exists() else dict(shipped((ours,)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assets, "collect", collect_once)
        yield


@pytest.fixture(autouse=True)
def quick_imports(request, monkeypatch):
    """An import ends by measuring its boards, which takes longer than the rest of a small one.

    Tests ask for the board themselves, so that last step is left out unless one is marked `whole_import`.
    """
    if not request.node.get_closest_marker("whole_import"):
        monkeypatch.setattr("generator.cli.import_._boards", lambda *_: [])


@pytest.fixture(autouse=True)
def quick_figures(request, monkeypatch):
    """Drawing is a fifth of a small build, so it is left out where a test looks at no figure."""
    if not _LOOKS_AT_FIGURES.search(request.path.name):
        monkeypatch.setattr("generator.pages.charts.draw", lambda *_: {"card.png": b"", "figure.svg": b""})


@pytest.fixture
def site(tmp_path):
    return SiteFolder(tmp_path / "site")


@pytest.fixture(scope="session")
def data():
    """Outside data, which is read in place and never committed. tests/README.md lists it."""
    folder = Path(os.environ.get("PROOFBOARD_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "wolfbench-runs.tar.xz").exists():
        pytest.skip("the outside data is absent; PROOFBOARD_TEST_DATA names its folder")
    return folder


@pytest.fixture(scope="session")
def wolfbench_expected(data):
    return json.loads((data / "wolfbench-expected.json").read_text())


@pytest.fixture(scope="session")
def wolfbench(data, tmp_path_factory):
    """WolfBench's 314 runs, imported from their archive and built. Copy it before changing it."""
    # The parallel workers' folders have one parent, where the first to come builds it for all.
    base = tmp_path_factory.getbasetemp()
    root = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "wolfbench"
    with FileLock(f"{root}.lock"):
        site, printed = SiteFolder(root), root / "import-output.json"
        if not printed.exists():
            with pytest.MonkeyPatch.context() as patch:
                if os.access(MEMORY, os.W_OK) and shutil.disk_usage(MEMORY).free > 2e9:
                    patch.setattr(tempfile, "tempdir", MEMORY)  # A disk takes long over its 85,000 members.
                result = site.run("import", data / "wolfbench-runs.tar.xz")
            site.run("build")
            printed.write_text(json.dumps({"stdout": result.stdout, "stderr": result.stderr}))
    site.import_result = SimpleNamespace(**json.loads(printed.read_text()))
    return site


@pytest.fixture(scope="session")
def bubblewrap():
    try:
        SANDBOXES["bubblewrap"].check()
    except Misconfigured as error:
        pytest.skip(str(error))


@pytest.fixture
def pretend_sandbox(monkeypatch):
    monkeypatch.setitem(SANDBOXES, "bubblewrap", PretendSandbox)


@pytest.fixture(scope="session")
def docker_image():
    """The name of a local image with the starter tasks' tools."""
    try:
        return docker.from_env().images.get("proofboard-base") and "proofboard-base"
    except docker.errors.DockerException:
        pytest.skip("needs a Docker engine and the image that .ci/base-image makes")
