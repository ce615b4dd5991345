"""Pages and posts, and what spreads a site: its feed, badges and downloads."""

import json
import re
import shutil
from xml.etree import ElementTree

import duckdb
import pytest

from generator.render import layout
from generator.render.documents import Library
from generator.site import open_site
from generator.validate.addresses import Addresses
from tests.sites import SiteFolder, contents
from tests.writings import LEADER, UNDATED, URL

POST = "posts/2026/2026-03-04-first.html"
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def feed_of(site):
    feed = ElementTree.parse(site.public / "feed.xml").getroot()
    assert feed.tag == "{http://www.w3.org/2005/Atom}feed" and feed.findtext("{*}author/{*}name")
    items = feed.findall("{*}entry")
    for element in (feed, *items):
        assert [len(element.findall(f"{{*}}{name}")) for name in ("id", "title", "updated")] == [1, 1, 1]
    assert len({item.findtext("{*}id") for item in items}) == len(items)
    return [
        (item.find("{*}link").get("href"), *(item.findtext(f"{{*}}{n}") for n in ("published", "updated")))
        for item in items
    ]


def test_a_post_has_its_byline_links_and_charts(writings):
    page = (writings.public / POST).read_text()
    assert "4 March 2026</time> · Ada" in page and "<h1>First &amp; best</h1>" in page
    assert re.findall(r'<iframe src="../../boards/demo/(.*?)"', page) == [
        "index.html?view=table&amp;embed=1",
        "index.html?q=plain&amp;embed=1",
        "tasks.html?embed=1",
    ]
    for link in (
        "pages/guide/first-steps.html#then",
        "boards/demo/index.html?view=table",
        "media/images/a.png",
    ):
        assert f'="../../{link}"' in page
    index = (writings.public / "posts/index.html").read_text()
    assert re.findall(r'<h2><a .*?>(.*)</a></h2>\n<p class="muted">(.*)</p>', index) == [
        ("Later", "In brief."),
        ("First &amp; best", "It opens well. See the steps and a board."),
    ]


def test_nothing_of_a_draft_is_published(writings):
    files = contents(writings.public)
    assert [name for name, data in files.items() if b"mbargoed" in name.encode() + data] == []
    assert "posts/secret.html" not in files


def test_a_folder_takes_one_place_in_the_navigation(writings):
    page = (writings.public / "pages/guide/first-steps.html").read_text()
    menu = re.findall(r">([^<]+)</a>", re.search(r'id="site-menu".*', page)[0])
    assert menu == ["Posts", "Guide", "Methods", *(f"Topic {n}" for n in range(8))]
    assert 'href="../../pages/guide/more.html"' in page
    assert re.findall(r"<(h\d).*>(.+)</h", page) == [("h1", "Start"), ("h2", "Then")]


def test_validate_gives_the_line_of_each_dead_link_and_removal(writings):
    found = json.loads(writings.run("validate", "--json").stdout)
    assert {(p["file"], p["severity"]) for p in found} == {("content/pages/faults.md", "warning")}
    assert [(p["line"], p["code"]) for p in found] == [
        *((line, "dead-link") for line in range(6, 14)),
        *((line, "removed") for line in (14, 15, 16, 18)),
    ]
    assert found[3]["remedy"] == "Did you mean 'demo'?"
    assert "alert" not in (writings.public / "pages/faults.html").read_text()


@pytest.mark.parametrize("name", ["writings", "demo", "lab"])
def test_validate_knows_the_addresses_that_a_build_writes(name, request):
    built = request.getfixturevalue(name)
    with open_site(built.root) as site:
        addresses = Addresses(site, Library(site), site.root / "public")
    files = set(contents(built.public))
    for_readers = (
        file for file in files if not re.search(r"\.js$|^static/|^\.|^boards/.*/(search|traces)/", file)
    )
    assert (addresses.known - files, [file for file in for_readers if file not in addresses]) == (set(), [])


def test_the_feed_has_posts_and_entries_newest_first(writings):
    assert feed_of(writings) == [
        (f"{URL}posts/later.html", "2026-04-01T00:00:00Z", "2026-04-01T00:00:00Z"),
        (URL + POST, "2026-03-04T00:00:00Z", "2026-03-04T00:00:00Z"),
        (f"{URL}boards/demo/entries/{LEADER}.html", "2026-03-02T10:00:00Z", "2026-03-05T10:00:00Z"),
        (f"{URL}boards/demo/entries/{UNDATED}.html", None, "1970-01-01T00:00:00Z"),
    ]


def test_badges_say_who_leads_and_where_an_entry_stands(writings):
    def title(name):
        return ElementTree.parse(writings.public / f"boards/demo/{name}.svg").findtext("{*}title")

    assert title("badge") == "Demo: #1 a<b>␛[0m · 100.0%"
    assert title(f"badges/{UNDATED}") == "Demo: #2 of 2 · 50.0%"
    code = (
        f"[![plain on Demo]({URL}boards/demo/badges/{UNDATED}.svg)]({URL}boards/demo/entries/{UNDATED}.html)"
    )
    assert code in (writings.public / f"boards/demo/entries/{UNDATED}.html").read_text()


def test_a_crowded_site_with_no_address_has_its_leaders_badge_and_a_relative_feed(
    writings, tmp_path, monkeypatch
):
    site = SiteFolder(shutil.copytree(writings.root, tmp_path / "site"))
    site.write("content/site.yaml", "title: Lab")
    room = 48 + len(list(site.root.glob("content/**/*.md")))  # This leaves room for one.
    monkeypatch.setattr(layout, "MOST_FILES", room / layout.WARNING_SHARE)
    site.run("build")
    assert list(contents(site.public / "boards/demo/badges")) == [f"{LEADER}.svg"]
    assert "badges/" not in (site.public / f"boards/demo/entries/{UNDATED}.html").read_text()
    assert feed_of(site)[0][0] == "posts/later.html"


def test_downloads_hold_no_control_characters(writings, tmp_path):
    def texts(value):
        inner = [*value, *value.values()] if isinstance(value, dict) else value
        return [text for item in inner for text in texts(item)] if isinstance(inner, list) else [str(value)]

    writings.run("export", "--format", "eee", tmp_path / "eee")
    data = writings.public / "data"
    for path in (
        *data.glob("*.[cj]s*"),
        writings.public / "llms.txt",
        *(tmp_path / "eee").rglob("*.json*"),
        *writings.public.rglob("*.svg"),
    ):
        text = path.read_bytes().decode()
        values = {".json": [text], ".jsonl": text.splitlines()}.get(path.suffix, [])
        assert not CONTROL.search(text + "".join(texts(list(map(json.loads, values))))), path
    assert set(duckdb.sql(f"select task from '{data}/episodes.parquet'").fetchall()) == {
        ("one",),
        ("bell␇\ufffd",),
    }
    assert {"x": "\\u001b ␍␛\ufffd."} in [
        run["labels"] for run in json.loads((data / "runs.json").read_bytes())
    ]
