"""A site with no room for files or long lists shows what the same site shows with room."""

import re
import shutil
from functools import partial
from html import unescape
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect

from generator.pages import board
from generator.render import layout, packed
from generator.render.documents import Library
from generator.site import open_site
from generator.validate.addresses import Addresses
from tests.browser.reader import axe_violations, url_of
from tests.demo import BOARD, IDS, MARKUP, write_demo
from tests.sites import SiteFolder

URL = "https://example.org/"
# What a reader sees of each line or row, and where each of its links leads.
SEEN = """(rows) => rows.map((row) => [
    row.id, row.className, row.textContent.replace(/\\s+/g, " ").trim(),
    [...row.querySelectorAll("*")].map((e) => [e.tagName, e.className, e.title].join()),
    [...row.querySelectorAll("a")].map((a) => decodeURIComponent(a.getAttribute("href"))
        .replace(/index.html\\?id=([^#]+)/, "$1.html")),
])"""


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    whole = write_demo(tmp_path_factory.mktemp("whole"))
    whole.write("content/site.yaml", {"url": URL})
    whole.write("content/pages/note.md", f"# Note\n[A run](../{BOARD}runs/big-1.html?q=task#task-task-2)")
    ruling = {"match": {"run": "small-short"}, "tasks": ["task-2"], "score": 0, "reason": MARKUP}
    whole.write("content/curation.yaml", {"rulings": [ruling]})
    whole.write("results/demo/small-short/out.txt", "Done")
    episodes = {
        "task-1": {"score": None, "outcome": "agent_error", "error": MARKUP},
        "task-2": {"score": 1, "verifier_output": "out.txt", "trace_url": f"{URL}t", "cost_usd": 0.01},
        "No Task": {"score": 0.5, "seconds": 0.25, "conditions": {"host": MARKUP}},
    }
    whole.add_run("small-short", {"agent": "alpha", "model": "small", "parser": "xml"}, episodes)
    large = SiteFolder(shutil.copytree(whole.root, tmp_path_factory.mktemp("large") / "site"))
    whole.run("build")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout, "MOST_FILES_A_FOLDER", 7)
        patch.setattr(layout, "MOST_WHOLE_EPISODES", 0)
        for name, value in {"MOST_INLINE_BYTES": 900, "MOST_LIST_BYTES": 900, "_PAGES_A_BLOCK": 4}.items():
            patch.setattr(packed, name, value)
        patch.setattr(board, "_BYTES_A_PART", 1000)
        large.run("build")
        with open_site(large.root) as site:
            large.addresses = Addresses(site, Library(site), large.public)
    return whole, large


@pytest.mark.parametrize("path", ["runs/small-short", f"entries/{IDS['small']}", "tasks/task-2"])
def test_the_browser_draws_what_the_templates_do(sites, visit, path):
    whole, large = sites
    assert not (large.public / BOARD / f"{path}.html").exists()
    reader, rows = visit(large), "#episodes tbody tr, .grid li"
    expected = reader.open((whole.public / BOARD / f"{path}.html").as_uri()).locator(rows).evaluate_all(SEEN)
    page = reader.go(large.public.as_uri() + f"/{BOARD}" + path.replace("/", "/index.html?id="))
    expect(page.locator(rows)).to_have_count(len(expected))
    assert expected and page.locator(rows).evaluate_all(SEEN) == expected


def test_runs_in_several_files_compare_as_those_in_one(sites, visit):
    assert (sites[1].public / BOARD / "runs.3.js").exists()
    query = f"{BOARD}compare.html?a={IDS['big']}&b={IDS['small']}"
    whole, large = (visit(site).open(query).locator("#comparison").inner_text() for site in sites)
    assert "small" in whole and whole == large


def test_every_written_link_leads_to_a_file(sites):
    public, links = sites[1].public, set()
    for file in [*public.rglob("*.html"), *public.glob("*.xml")]:
        found = re.findall(
            r'(?:href="|<loc>)([^"<]+)', re.sub(r"(?s)<script.*?</script>", "", file.read_text())
        )
        links |= {urljoin(URL + file.relative_to(public).as_posix(), unescape(link)) for link in found}
    paths = {urlsplit(link).path[1:] for link in links if link.startswith(URL)}
    assert [path for path in paths if not (public / path).exists()] == []
    assert f"{URL}{BOARD}runs/index.html?id=big-1&q=task#task-task-2" in links
    assert f"{URL}{BOARD}entries/index.html?id={IDS['big']}" in (public / "feed.xml").read_text()
    assert all(f"{BOARD}runs/{name}.html" in sites[1].addresses for name in ("index", "big-1"))


def _answer_missing(page, route):
    route.fulfill(status=404, path=page)


def test_links_arrive_with_their_query_and_fragment_whichever_way_a_site_has_changed(sites, visit):
    file, in_chunks = (
        "runs/big-1.html?q=task-1#task-task-10",
        "runs/index.html?id=big-1&q=task-1#task-task-10",
    )
    for site, old, new in ((sites[1], file, in_chunks), (sites[0], in_chunks, file)):
        reader, missing = visit(site), site.public / "404.html"
        reader.context.route(f"**/{old.partition('?')[0]}?*", partial(_answer_missing, missing))
        page = reader.open(BOARD + old)
        expect(page.locator("tr:target")).to_contain_text("task-10")
        expect(page.locator("#episodes tbody tr")).to_have_count(2)
        assert url_of(page) == reader.base + BOARD + new
        page.get_by_label("Search tasks").fill("task-2")
        expect(page.locator("#episodes tbody tr")).to_have_count(1)
        page.reload()
        expect(page.locator("#episodes tbody tr")).to_have_count(1)
        asking = re.compile(r"Failed to load resource|/static/not_found.js$")
        reader.complaints = [line for line in reader.complaints if not asking.search(line)]


def test_a_reader_walks_through_long_lists_and_packed_pages(sites, visit):
    reader = visit(sites[1])
    page = reader.open(BOARD + "tasks.html")
    expect(page.locator("#heat-rows > div")).to_have_count(6)
    assert page.locator("#task-rows tr").count() < 12
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#task-rows tr")).to_have_count(12)
    page.locator("#task-rows").get_by_role("link", name="task-10").click()
    expect(page.locator("h1")).to_have_text("task-10")
    page.locator("li[id] a.who").first.click()
    page.locator("[aria-label='Tasks by runs'] a.cell").first.click()
    expect(page.locator("tr:target")).to_be_in_viewport()
    assert axe_violations(page) == []
    expect(reader.go(BOARD + "runs/index.html?id=gone").locator("h1")).to_have_text("Page not found")
