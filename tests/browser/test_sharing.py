"""Live charts, embedded views, badges and the page of a missing address."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.reader import PHONE, axe_violations, scrolls_sideways, url_of

POST = "posts/2026/2026-03-04-first.html"
DARK = "rgb(14, 17, 22)"


def test_a_posts_charts_are_live_on_a_phone_and_from_disk(writings, visit):
    reader = visit(writings, **PHONE)
    for address in ((writings.public / POST).as_uri(), POST):
        page = reader.go(address)
        chart = page.frame_locator("iframe >> nth=1")
        expect(chart.locator("#chart [data-entry]:visible")).to_have_count(1)
        expect(chart.locator(".top")).to_be_hidden()
        expect(page.locator("iframe >> nth=1")).to_have_attribute("style", re.compile("height"))
    assert not scrolls_sideways(page)
    page.get_by_label("Switch between light and dark").click()
    expect(chart.locator("body")).to_have_css("background-color", DARK)
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Topic 7").click()
    expect(page.locator("h1")).to_have_text("Topic 7")
    assert axe_violations(page) == []


def test_an_svg_shows_and_runs_no_script(writings, visit):
    reader = visit(writings)  # A dialog would fail the test.
    assert reader.open(POST).get_by_alt_text("A plot").evaluate("image => image.naturalWidth") == 60
    assert reader.go("posts/2026/plot.svg").evaluate("document.querySelectorAll('script').length") == 0


def test_the_embed_code_shows_the_view_alone_and_stays_embedded(writings, visit):
    reader = visit(writings, permissions=["clipboard-read", "clipboard-write"])
    page = reader.open("index.html?view=table")
    page.locator("#export summary").click()
    page.get_by_role("button", name="Copy embed code").click()
    expect(page.get_by_text("Copied the embed code")).to_be_visible()
    source = re.search(r'<iframe src="(.*?)"', page.evaluate("navigator.clipboard.readText()"))[1]
    assert source.startswith(f"{reader.base}boards/demo/index.html?")
    reader.go(source.replace("&amp;", "&") + "&theme=dark")
    expect(page.locator("body")).to_have_css("background-color", DARK)
    page.locator("#chart .sorter:visible").first.click()
    assert re.search(r"\?view=table&.+&embed=1&theme=dark$", url_of(page))
    assert axe_violations(page) == []
    with page.expect_popup() as opened:
        page.locator(".link-back a").click()
    expect(opened.value).to_have_url(url_of(page).removesuffix("&embed=1&theme=dark"))


def test_the_browsers_csv_holds_no_control_character(writings, visit):
    page = visit(writings).open("boards/demo/index.html")
    page.locator("#export summary").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="CSV table").click()
    text = Path(saved.value.path()).read_text()
    assert "a<b>␛[0m" in text and "\x1b" not in text


def test_a_badges_markdown_takes_the_address_that_the_site_is_read_at(demo, visit):
    reader = visit(demo)
    expect(reader.open("data/index.html").locator(".badge-code code").first).to_contain_text(
        f"]({reader.base}boards/demo/badge.svg)]({reader.base}boards/demo/index.html)"
    )


def test_the_page_of_a_missing_address_finds_its_site_under_any_path(writings, visit):
    reader = visit(writings, color_scheme="dark")
    missing = f"{reader.base}boards/gone/entries/x.html"
    reader.context.route(missing, lambda route: route.fulfill(status=404, path=writings.public / "404.html"))
    page = reader.open(missing)
    expect(page.locator("body")).to_have_css("background-color", DARK)
    expect(page.locator("base")).to_have_attribute("href", reader.base)
    page.get_by_role("link", name="Demo").click()
    assert url_of(page) == f"{reader.base}boards/demo/index.html"
    # It asks the folders above it, which is the only way to find the site.
    expected = re.compile(r"Failed to load resource|^requested http://127\S+/static/not_found.js$")
    reader.complaints = [line for line in reader.complaints if not expected.search(line)]
