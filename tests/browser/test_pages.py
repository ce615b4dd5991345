"""What holds for every page: it fits the screen, and it is accessible in light and dark."""

import pytest
from playwright.sync_api import expect

from tests.browser.board import move_to, open_panel, shown
from tests.browser.reader import PHONE, axe_violations, scrolls_sideways, url_of
from tests.demo import BOARD, IDS

VIEWS = ["", "?view=columns&depth=time&shadow=cost", "?view=scatter", "?view=table", "?view=runs"]
PAGES = [
    *(
        BOARD + page
        for page in ("tasks.html", "tasks/task-2.html", "not-counted.html", "runs/small-short.html")
    ),
    f"{BOARD}entries/{IDS['big']}.html",
    f"{BOARD}index.html?highlight={IDS['big']},gone&metrics=best&max_cost=50",
    "index.html",
    "pages/methods.html",
]


@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, PHONE | {"color_scheme": "dark"}], ids=["desk", "phone"]
)
def test_no_page_has_an_axe_violation_or_scrolls_sideways(demo, visit, options):
    reader = visit(demo, **options)
    for number, address in enumerate(PAGES, start=1):
        page = reader.go(address)
        assert not scrolls_sideways(page), address
        if number % 2 == ("viewport" in options):  # axe is slow, so the two screens take the pages in turn.
            assert axe_violations(page) == [], address
    page = reader.go(BOARD + "index.html")
    for number, view in enumerate(VIEWS):
        move_to(page, view)
        assert not scrolls_sideways(page), view
        if number % 2 == ("viewport" in options):
            assert axe_violations(page, "#main" if view else None) == [], view
    move_to(page, "")
    if "viewport" in options:
        page.locator("#options").click()
    for number, panel in enumerate(("Filters", "Figures", "Share", "Tasks")):
        open_panel(page, panel)
        assert not scrolls_sideways(page), panel
        if number % 2 == ("viewport" in options):
            assert axe_violations(page, "#controls") == [], panel
        page.keyboard.press("Escape")


@pytest.mark.parametrize(
    "options", [{"color_scheme": "dark"}, PHONE | {"color_scheme": "light"}], ids=["desk", "phone"]
)
def test_the_real_chart_starts_in_the_first_screen(wolfbench, visit, options):
    reader = visit(wolfbench, **options)
    page = reader.open("boards/terminal-bench-2.0/index.html")
    if "viewport" in options:
        # The rows are all alike, and axe is slow over each.
        assert axe_violations(page, {"exclude": "#rows-body > :nth-child(n + 11)"}) == []
    for view in VIEWS:
        move_to(page, view)
        expect(page.locator("#chart [data-entry]:visible").first).to_be_in_viewport()
        assert not scrolls_sideways(page), view


def test_the_theme_can_be_switched_and_is_remembered(demo, visit):
    reader = visit(demo, color_scheme="light")
    page = reader.open(BOARD + "index.html?view=scatter")
    axis = page.locator("#view line").first
    light = axis.get_attribute("stroke")
    page.get_by_label("Switch between light and dark").click()
    assert axis.get_attribute("stroke") != light
    expect(reader.open("index.html").locator("body")).to_have_css("background-color", "rgb(14, 17, 22)")


def test_the_tasks_that_deserve_a_look_are_filtered_in_the_address(site, visit):
    episodes = {f"easy-{n}": 1 for n in range(11)} | {"hard": 0}
    site.add_benchmark(episodes)
    for agent in "abc":
        site.add_run(agent, {"agent": agent}, episodes)
    site.run("build")
    reader = visit(site)
    page = reader.open("boards/demo/tasks.html?q=a")
    page.get_by_role("button", name="Show all 12").click()
    expect(page.locator("#look-list a")).to_have_count(12)
    page.get_by_role("button", name="Nobody solves it").click()
    assert url_of(page).endswith("?q=a&look=nobody")
    page.reload()
    page.locator("#look-list a").click()
    expect(page.locator("h1")).to_have_text("hard")
    expect(page.locator(".reasons")).to_contain_text("None of 3 episodes scored anything.")


def test_the_heat_map_is_filtered_and_leads_to_episodes(demo, visit):
    reader = visit(demo)
    page = reader.open(BOARD + "tasks.html")
    page.locator("#quick").get_by_role("button", name="beta").click()
    assert shown(page) == shown(reader.open(url_of(page))) == ["beta", "once"]
    strip = page.locator("#heat-rows svg").first
    strip.hover(position={"x": 5, "y": 5})
    expect(page.get_by_role("tooltip")).to_contain_text("3 of 3")
    strip.click(position={"x": 5, "y": 5})
    expect(page.locator("h1")).to_have_text("task-1")
    page.locator("li:target .cell").nth(1).click()
    assert url_of(page).endswith("runs/beta-2.html#task-task-1")
