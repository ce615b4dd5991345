"""The Search tab, held to the viewer and to the `steps` view."""

import random
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.reader import PHONE, axe_violations, scrolls_sideways, url_of
from tests.demo import MARKUP
from tests.sites import SiteFolder
from tests.trace_sites import KEY, MALFORMED, ODD_TASK, RICH, call, trace
from tests.unpacking import chunks_of_steps

SEARCH = "boards/demo/search.html"
SAID = "ModuleNotFoundError: /usr/lib/a_b.so ΟΔΟΣ Straße 找不到文件 ไม่พบ 🙂 x=>y gdb"


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    site = SiteFolder(tmp_path_factory.mktemp("searched"))
    rng = random.Random(0)
    files = {
        "rich": RICH,
        "malformed": MALFORMED,
        "sub": trace("From a file"),
        "next": trace({"message": "Said before", "is_copied_context": True}, "Carried on"),
        "said": trace("alpha beta", call("Bash", '{"cmd": "one\\ntwo"}', f"{SAID} col\x1b[1moured")),
        "pieces": trace("alpha bet", "pha beta"),
        **{f"filler-{n}": trace(f"Filler {rng.randbytes(999).hex()}") for n in range(12)},
    }
    for name, content in files.items():
        site.write(f"results/demo/one/{name}.json", content)
    site.write("results/demo/one/out.txt", "3 tests passed")
    stage = {"score": 1, "trace": "sub.json", "verifier_output": "out.txt"}
    episodes = {name: {"score": 1, "trace": f"{name}.json"} for name in files if name not in ("sub", "next")}
    episodes[ODD_TASK] = {"score": 1, "stages": [stage | {"name": "first"}, stage | {"name": "second"}]}
    site.add_benchmark(episodes)
    site.add_run("one", {"agent": "alpha"}, episodes)
    site.write("results/demo/two/t.json", trace("alpha beta"))
    other = {"said": {"score": 0, "trace": "t.json", "answer": "I give up", "test_report": "ctrf.json"}}
    test = {"name": "test_sum", "status": "failed", "message": 'Got "3", not 4'}
    site.write(
        "results/demo/two/ctrf.json", {"results": {"summary": {"tests": 1, "failed": 1}, "tests": [test]}}
    )
    site.add_run("two", {"agent": "beta"}, dict.fromkeys(episodes, 0) | other)
    site.run("build")
    return site


@pytest.fixture(scope="module")
def rows(searched):
    return searched.query("from steps order by position")


def hits(page):
    page.wait_for_selector("#search-results:not([aria-busy])", state="attached")
    links = page.locator(".search-step:has(code)").evaluate_all("links => links.map(link => link.href)")
    given = (parse_qs(urlsplit(link).query) for link in links)
    return [(own["run"][0], own["task"][0], own["step"][0]) for own in given]


def find(page, text):
    page.eval_on_selector("#search-text", "(box, text) => (box.value = text, box.form.requestSubmit())", text)
    return hits(page)


def test_a_reader_searches_from_the_board_and_lands_on_the_step(searched, visit):
    page = visit(searched).open("boards/demo/index.html")
    page.get_by_role("link", name="Search").click()
    page.wait_for_selector("#search-filters select")
    assert find(page, '"from INSIDE"') == [("one", "rich", "5.s2.1")]
    page.locator(".search-step").click()
    expect(page.locator(".trace-step[aria-current] mark")).to_have_text("From inside")


def test_a_failing_test_is_found_and_opens_its_episode(searched, visit):
    page = visit(searched).open(f"{SEARCH}?q=got+%223%22,+not")
    page.get_by_role("link", name="Failing test").click()
    expect(page.locator(".trace-pane")).to_contain_text('Got "3", not 4')


def test_any_piece_of_any_text_is_found_from_disk(searched, rows, visit):
    page = visit(searched).open((searched.public / SEARCH).as_uri())
    pieces = [
        "notfounderr",
        "lib/a_b.s",
        "οδος",
        "ΔΟΣ",
        "STRAßE",
        "不到",
        "件",
        "ไม่",
        "🙂",
        "x=>y",
        "gdb",
        "coloured",
    ]
    for text in (SAID, "two", *pieces):
        assert ("one", "said", "2") in find(page, text), text
    for text in (
        "look around",
        "/app/log",
        "x = 2",
        "carried on",
        "never referred",
        "a file",
        "give up",
        "3 tests",
    ):
        expected = [(row["run_id"], row["task"], row["step"]) for row in rows if text in row["text"].lower()]
        assert sorted(find(page, text)) == sorted(expected) != [], text
    for text in (KEY, "Said before", "[31m"):
        assert find(page, text) == []


def test_the_view_numbers_steps_as_the_viewer_does(searched, rows, visit):
    reader = visit(searched)
    for task in ("rich", "malformed", ODD_TASK):
        page = reader.go(f"boards/demo/trace.html?run=one&task={quote(task)}")
        shown = page.locator(".trace-step:is(.from-user, .from-agent, .from-system, .from-verifier)")
        shown.first.wait_for()
        ids = dict.fromkeys(row["step"] for row in rows if row["task"] == task)
        assert shown.evaluate_all("steps => steps.map(step => step.dataset.step)") == list(ids)


def test_filters_are_in_the_address_and_pieces_of_a_phrase_are_no_hit(searched, visit):
    page = visit(searched).open(f"{SEARCH}?q=alpha+beta")
    both = [("one", "said", "1"), ("two", "said", "1")]
    assert hits(page) == both
    page.get_by_role("button", name="Failed").click()
    assert (hits(page), urlsplit(url_of(page)).query) == (both[1:], "q=alpha+beta&result=failed")
    page.go_back()
    page.get_by_label("Entry", exact=True).select_option(index=1)
    assert hits(page) == both[:1]
    page.get_by_label("Task", exact=True).select_option("rich")
    page.reload()
    expect(page.locator("#search-status")).to_contain_text("No trace within these filters")


def test_only_traces_that_may_match_are_loaded_and_a_page_at_a_time(searched, visit):
    page = visit(searched).open(f"{SEARCH}?q=segmentation+fault")
    assert hits(page) == []
    assert not any(name in page.content() for name in chunks_of_steps(searched))
    assert len(find(page, "filler")) == 10
    expect(page.locator("#search-status")).to_have_text("Found in 10 traces so far. 2 more may have it.")
    page.get_by_role("button", name="Search further").click()
    assert len(set(hits(page))) == 12
    expect(page.locator("#search-results > li:nth-child(11) h2 a")).to_be_focused()


def test_markup_stays_text_and_the_page_suits_a_phone(searched, visit):
    page = visit(searched, **PHONE).open(f"{SEARCH}?q={quote(MARKUP)}")
    assert hits(page)
    expect(page.locator(".search-step mark").first).to_have_text(MARKUP)
    assert not scrolls_sideways(page)
    assert axe_violations(page) == []
