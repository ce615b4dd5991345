"""The trace viewer, on invented traces that use all of ATIF."""

import base64
import json
import random
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.reader import PHONE, axe_violations, scrolls_sideways, url_of
from tests.demo import MARKUP
from tests.trace_sites import KEY, ODD_TASK, PNG, RICH, VIEWER, build_traces, trace
from tests.unpacking import chunks_of_steps

RICH_PAGE = f"{VIEWER}?run=one&task=rich"
CURRENT = ".trace-step[aria-current]"


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    return build_traces(tmp_path_factory.mktemp("traced"))


def step(page, name):
    return page.locator(f".trace-step[data-step='{name}']")


def listed(page):
    page.locator(".trace-step").first.wait_for()
    return page.locator(".trace-step").evaluate_all("steps => steps.map(step => step.dataset.step)")


def test_three_clicks_lead_from_a_bar_to_every_part_of_a_trace(traced, visit):
    page = visit(traced).open("boards/demo/index.html")
    page.locator("#rows .bar").first.click()
    page.locator(".grid li", has_text="rich").locator(".cell").click()
    page.locator(".trace-outline [data-step='2'] a").click()
    assert url_of(page).endswith("trace.html?run=one&task=rich&step=2")
    assert " ".join(listed(page)) == (  # Shared links hold these ids.
        "1 2 3 4 5 5.s1 5.s1.1 5.s2 5.s2.1 6.side 6 7 s2 s2.1 c1 c1.2 verifier"
    )
    expect(page.locator("h1 a")).to_have_attribute("href", "tasks/rich.html")
    expect(page.get_by_role("link", name="Run 1")).to_have_attribute("href", "runs/one.html#task-rich")
    facts = ["Passed", "Finished", "12.0k", "300", "$0.25", "1.5 min", "1 retry"]
    expect(page.locator(".stats b")).to_have_text(facts)
    texts = step(page, 2).locator(".trace-text").all_inner_texts()
    assert texts == ["Look around first.", 'echo "hi" && ls', "red [redacted]"]
    expect(step(page, 2)).to_contain_text("1.2k in (1.0k cached)")
    expect(step(page, 1)).to_contain_text(MARKUP)
    expect(step(page, "verifier")).to_contain_text(f"3 passed {MARKUP}")
    expect(page.locator("main img")).to_have_js_property("naturalWidth", 1)
    expect(page.locator("audio")).to_have_js_property("duration", 0.5)
    expect(step(page, 7).get_by_role("link", name="https://example.org/a.png")).to_be_visible()

    expect(step(page, 3)).not_to_contain_text("line 199.")
    step(page, 3).get_by_role("button", name="Show all 200 lines").click()
    expect(step(page, 3)).to_contain_text("line 199.")
    page.get_by_role("button", name="Show 1 copied step").click()
    expect(step(page, "c1.1")).to_contain_text("Said before")
    assert url_of(page).endswith("&copied=1")


def test_a_link_opens_its_step_served_or_from_disk(traced, visit):
    reader = visit(traced)
    for address, text in {
        f"{RICH_PAGE}&step=5.s2.1": "From inside",
        f"{RICH_PAGE}&step=c1.1": "Said before",
        f"{VIEWER}?run=one&task={quote(ODD_TASK)}&step=second:1": "From a file",
        f"{(traced.public / VIEWER).as_uri()}?run=one&task=rich&step=c1.2": "Carried on",
    }.items():
        current = reader.go(address).locator(CURRENT)
        expect(current).to_contain_text(text)
        expect(current).to_be_in_viewport()


def test_search_and_keys_are_in_the_address_and_in_history(traced, visit):
    reader = visit(traced)
    page = reader.open(RICH_PAGE)
    everything = listed(page)
    page.keyboard.press("/")
    page.keyboard.type("LINE 150.")
    for tab in (page, reader.open(url_of(page))):
        assert listed(tab) == ["3"]
        expect(tab.locator("mark")).to_have_text("line 150.")
    page.get_by_role("link", name="Show in context").click()
    page.keyboard.press("j")
    expect(step(page, 4)).to_be_focused()
    assert url_of(page).endswith("task=rich&step=4") and listed(page) == everything
    page.go_back()
    page.go_back()
    expect(page.get_by_label("Search steps")).to_have_value("LINE 150.")
    page.go_back()
    page.get_by_role("button", name="Tools").click()
    assert listed(page) == listed(reader.open(url_of(page))) == ["2", "3", "4", "5"]


def test_two_runs_stand_side_by_side(traced, visit):
    reader = visit(traced)
    page = reader.open(RICH_PAGE)
    page.get_by_label("Compare with").select_option("two")
    assert url_of(page).endswith("?run=one&task=rich&vs=two")
    left, right = page.locator(".trace-pane").first, page.get_by_role("region", name="Other trace")
    expect(right).to_contain_text("Out of time.")
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    step(right, 2).get_by_role("link").click()
    step(left, "c1.2").get_by_role("link").click()
    expect(reader.open(url_of(page)).locator(CURRENT)).to_contain_text(["Carried on", "Gave up"])
    for _ in range(3):
        page.go_back()
    expect(page.locator(".trace-pane")).to_have_count(1)


def test_downloads_are_the_files_without_their_keys(traced, visit):
    page = visit(traced).open(RICH_PAGE)
    page.get_by_text("Download", exact=True).click()

    def download(name):
        with page.expect_download() as saved:
            page.get_by_role("button", name=name).click()
        return saved.value.path().read_bytes()

    assert json.loads(download("rich.json")) == json.loads(json.dumps(RICH).replace(KEY, "[redacted]"))
    assert download("img/a.png") == PNG


def test_ten_thousand_steps_are_paged_and_all_searched(traced, visit):
    page = visit(traced).open(f"{VIEWER}?run=one&task=long&step=7777")
    expect(page.locator(CURRENT)).to_be_in_viewport()
    assert listed(page) == [str(n) for n in range(7751, 7801)]
    page.get_by_role("button", name="Next").last.click()
    expect(step(page, 7801)).to_be_in_viewport()
    page.get_by_label("Page").first.fill("200")
    page.keyboard.press("Enter")
    expect(step(page, 10_000)).to_be_attached()
    page.get_by_label("Search steps").fill("part-9999-of")
    assert listed(page) == ["9999"]
    expect(page.locator(".trace-bar")).to_contain_text("1 match in 10,000 steps")


def test_only_the_chunks_of_the_episode_are_loaded(site, visit):
    noise = base64.b16encode(random.Random(1).randbytes(400_000)).decode()
    site.add_benchmark(["large", "small"])
    site.write("results/demo/one/large.json", trace(noise, "The end"))
    site.write("results/demo/one/small.json", trace("Short"))
    site.add_run("one", {"agent": "a"}, {t: {"score": 1, "trace": f"{t}.json"} for t in ("large", "small")})
    site.run("build")
    reader = visit(site)
    steps = chunks_of_steps(site)
    for task, text, chunks in (("large", "The end", steps[:2]), ("small", "Short", steps[1:])):
        page = reader.go(f"{VIEWER}?run=one&task={task}")
        expect(page.locator(".trace-steps")).to_contain_text(text)
        assert [name for name in steps if name in page.content()] == chunks

    next(site.public.glob(f"static/traces/*/{steps[0]}.js")).write_text("")
    page = reader.go(f"{VIEWER}?run=one&task=large")
    expect(page.locator("#trace-notices")).to_contain_text(f"{steps[0]}.js did not load")


def test_what_is_missing_or_broken_is_said(traced, visit):
    reader = visit(traced)
    for query, text in {
        "": "names no episode",
        "run=gone&task=rich": "no run “gone”",
        f"run=one&task={quote(MARKUP)}": f"no task “{MARKUP}”",
        "run=one&task=rich&step=99": "no step “99”",
        "run=one&task=rich&vs=gone": "no run “gone”",
        "run=one&task=bare": "has no trace",
        "run=one&task=outside": "outside viewer is linked",
        "run=one&task=broken": "traces/broken.json is not valid JSON",
        "run=one&task=malformed": "The last step",
        "run=one&task=malformed&q=last+step": "1 match",
    }.items():
        page = reader.go(f"{VIEWER}?{query}")
        expect(page.locator("main")).to_contain_text(text)


@pytest.mark.parametrize(
    ("options", "queries"),
    [({}, ["&vs=two&q=o", ""]), (PHONE | {"color_scheme": "dark"}, ["&step=4", "&vs=two&q=o"])],
    ids=["desk", "phone"],
)
def test_the_viewer_is_accessible(traced, visit, options, queries):
    reader = visit(traced, **options)
    for query in queries:
        page = reader.go(RICH_PAGE + query)
        listed(page)
        page.get_by_text("Download", exact=True).first.click()
        assert not scrolls_sideways(page), query
        page.keyboard.press("Escape")
    assert axe_violations(page) == []


def test_a_failed_episode_opens_on_its_cause_unless_a_step_is_named(traced, visit):
    reader = visit(traced)
    page = reader.open(f"{VIEWER}?run=two&task=rich")
    why = page.locator(".trace-why")
    expect(why.locator("h3")).to_have_text(["1 of 2 tests failed", "The agent's last steps"])
    expect(why.locator(".why-test .trace-text")).to_have_text(f"… E {MARKUP} [redacted]")
    expect(why.get_by_text("Gave up")).to_be_in_viewport()
    assert axe_violations(page, ".trace-why") == []
    why.get_by_role("link", name="Step 2").click()
    expect(step(page, 2)).to_be_focused()
    page = reader.go(f"{VIEWER}?run=two&task=broken")
    verdict, log = (page.locator(".why-text .trace-text").nth(n) for n in (0, 1))
    expect(verdict).to_contain_text("FAIL: 2 lines")
    expect(log).to_contain_text("Killed")
    expect(step(page, 1).locator(".trace-anchor b")).to_have_text("Agent's log")
    page = reader.go(f"{VIEWER}?run=one&task=long&step=30")
    expect(page.locator(".trace-why li > a").last).to_have_text("Step 10000")
    expect(step(page, 30)).to_be_in_viewport()
    page = reader.go(RICH_PAGE)
    assert listed(page) and page.locator(".trace-why").count() == 0
