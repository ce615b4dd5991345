"""Links into a study that readers have shared. Add to these; never edit one."""

import pytest
from playwright.sync_api import expect

from tests.browser.reader import PHONE, axe_violations, scrolls_sideways, url_of
from tests.studies import add_run, make_study

EPISODES = {
    "revision=v2&tier=bare": "9 episodes",
    "model=m&measure=errors": "3 episodes",
    "revision=v1&revision=v2&paired=1&measure=success": "32 episodes",
    "revision=v2&marker=used+%26+ran": "9 episodes",
    "task=t1&answer=73475cb4": "4 episodes",
    "revision=v1&runs=all&measure=time&page=1": "20 episodes",
    "marker=gone": "0 episodes",
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    site = make_study(tmp_path_factory.mktemp("study") / "site")
    add_run(site, "v1", "bare", "unfinished", tasks=2)
    site.run("build")
    return site


def test_shared_links_keep_their_meaning(study, visit):
    reader = visit(study)
    page = reader.open("boards/demo/study.html?by=model")
    expect(page.locator(".key:visible")).to_have_text("m")
    for query, found in EPISODES.items():
        page.goto(f"{reader.base}boards/demo/study-episodes.html?{query}")
        expect(page.locator("h1")).to_have_text(found)


def test_a_figure_leads_to_its_episodes_and_a_marker_to_its_step(study, visit):
    page = visit(study, **PHONE).open("index.html")
    page.get_by_text("Open the study").click()
    expect(page.locator("#verdicts .said")).to_have_text(["Worse", "Faster", "Not distinguishable"])
    expect(page.locator("#coverage")).to_have_text("Coverage: 47 of 54 planned episodes done")
    expect(page.locator(".study-tasks section").last).to_contain_text("free ungraded")
    page.get_by_role("button", name="By both").click()
    assert url_of(page).endswith("?by=both")
    row = page.locator(".study-figures:visible tbody", has_text="m · bare").locator("tr").last
    cells = ["9", "13%", "28 s 15 s–35 s", "1.0k 1.0k–1.0k", "11%", "2 2–3", "0.33", "33%"]
    expect(row.locator("td")).to_have_text(cells)
    assert (axe_violations(page), scrolls_sideways(page)) == ([], False)

    row.get_by_text("33%").click()
    expect(page.locator("tbody th")).to_have_text(["t0, step 3", "t1, step 3", "t2, step 3"])
    assert (axe_violations(page), scrolls_sideways(page)) == ([], False)
    page.get_by_text("t1, step 3").click()
    page.wait_for_url("**/trace.html?run=v2-bare&task=t1&step=3")


def test_an_entry_shows_its_process(study):
    [row] = study.query("select entry_id from runs where run_id = 'v2-bare'")
    page = (study.public / f"boards/demo/entries/{row['entry_id']}.html").read_text()
    assert "<dt>Turns</dt><dd><b>2</b><small>mean 2.33</small>" in page
    assert '3 of 9, <a href="../trace.html?run=v2-bare&amp;task=t0&amp;step=3">' in page
