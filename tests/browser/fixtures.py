"""Real Chromium, on sites served under a sub-path, with every other host out of reach."""

import shutil
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.reader import Reader
from tests.browser.server import Server
from tests.demo import build_demo
from tests.sites import SiteFolder
from tests.writings import build_writings

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
FEW_PROCESSES = ["--process-per-site", "--in-process-gpu", "--enable-features=NetworkServiceInProcess2"]
# No page is open for long enough to repay the optimising of its scripts.
PLAIN_SCRIPTS = "--js-flags=--no-opt --no-maglev"
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# The headless shell is Chromium without its windows, and opens a page twice as fast.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def start_chromium():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("Chromium is not on the PATH")
    flags = [*QUIET, *FEW_PROCESSES, PLAIN_SCRIPTS, LOOPBACK_ONLY, "--no-proxy-server"]
    with sync_playwright() as playwright, Server() as server:
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        yield SimpleNamespace(browser=browser, server=server, idle_contexts=defaultdict(list))
        browser.close()
        server.shutdown()


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: Playwright keeps an event loop running in this thread."""
    yield from start_chromium()


@pytest.fixture
def visit(chromium):
    """`visit(site, **context_options)` gives a Reader. An error or an outside request fails the test."""
    readers = {}

    def start(site, **options):
        options = {"viewport": {"width": 1440, "height": 900}, "color_scheme": "light"} | options
        idle = chromium.idle_contexts[str(sorted(options.items()))]
        context = idle.pop() if idle else chromium.browser.new_context(**options)
        reader = Reader(context, chromium.server.address_of(site.public))
        readers[reader] = idle
        return reader

    yield start
    for reader, idle in readers.items():
        reader.leave()
        idle.append(reader.context)
    assert [complaint for reader in readers for complaint in reader.complaints] == []


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return build_demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="session")
def demo_entries(demo):
    return {row["entry_id"]: row for row in demo.query("from entries")}


@pytest.fixture(scope="session")
def writings(tmp_path_factory):
    return build_writings(tmp_path_factory.mktemp("writings"))


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """A frozen site of experiments, small enough to grade by hand."""
    frozen = Path(__file__).parents[1] / "compat" / "experiments"
    site = SiteFolder(shutil.copytree(frozen, tmp_path_factory.mktemp("lab") / "site"))
    site.run("build")
    return site
