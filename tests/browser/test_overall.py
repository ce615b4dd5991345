"""The home page's matrix: the browser agrees with the build, and the address holds the reader's view."""

import pytest

from tests.browser.reader import PHONE, axe_violations, scrolls_sideways, url_of
from tests.generator.test_overall import add_field, play, report
from tests.sites import SiteFolder


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    site = SiteFolder(tmp_path_factory.mktemp("field") / "site")
    add_field(site)
    play(site, "third", "top", 7, 0.5)
    play(site, "third", "low", 9)
    play(site, "third", "mid", 2, tasks=["t0", "t1"])
    report(site, "hard", "told", 0.25)
    site.write("content/models.yaml", {"models": {"low": {"organisation": "<i>Lab", "open_weights": True}}})
    site.write("content/site.yaml", {"overall": {"easy": 1, "hard": 2, "third": 1}})
    site.run("build")
    return site


def drawn(page):
    cells = "cells => cells.map(c => [c.textContent, c.firstChild.className, c.firstChild.pathname])"
    return page.inner_text("#overall-lead"), page.locator("#overall-rows tr > *").evaluate_all(cells)


def names(page):
    return page.locator("#overall-rows .who b").all_inner_texts()


def test_the_browser_draws_what_the_build_does(field, visit):
    plain = drawn(visit(field, java_script_enabled=False).open("index.html"))
    assert len(plain[1]) == 5 * 7
    reader = visit(field)
    for query in ("", "?weights=easy:-1,hard:x,gone:3&sort=on:gone"):
        assert drawn(reader.go("index.html" + query)) == plain


def test_a_reader_weighs_sorts_and_filters(field, visit):
    page = visit(field).open("index.html")
    page.get_by_label("Sort by third").click()
    assert names(page)[:2] == ["low", "top"]
    page.locator("summary", has_text="Weights").click()
    page.get_by_role("checkbox", name="third").uncheck()
    page.get_by_label("Weight of easy").fill("6")
    page.keyboard.press("Enter")
    assert url_of(page).endswith("?weights=easy:6,third:0")
    page.reload()
    assert page.locator("#overall-rows .figure b").first.inner_text() == "86.3"
    assert page.locator("#overall-rows .price").first.inner_text() == "$22"
    page.locator("summary", has_text="Filters").click()
    page.get_by_label("Evidence").select_option("false")
    assert sorted(names(page)) == ["low", "mid", "skipper", "top"]
    page.get_by_label("Organisation").select_option("<i>Lab")
    assert (names(page), page.inner_text("#overall-lead")) == (
        ["low"],
        "Among these, low · a scores 40.0%, for $22 a run.",
    )
    page.get_by_label("Search").fill("top")
    assert page.inner_text("#overall-lead") == "No configuration matches."


@pytest.mark.parametrize("options", [{}, PHONE | {"color_scheme": "dark"}], ids=["desk", "phone"])
def test_the_matrix_is_accessible_and_fits(field, visit, options):
    page = visit(field, **options).open("index.html")
    page.locator("summary", has_text="Weights").click()
    assert (axe_violations(page), scrolls_sideways(page)) == ([], False)
