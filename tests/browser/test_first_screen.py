"""What a reader sees before touching anything."""

import gzip

from playwright.sync_api import expect

from tests.browser.board import INDEX, press
from tests.browser.reader import PHONE
from tests.demo import IDS

TASKS = [f"t{n}" for n in range(40)]


def add(site, model, solved, cost=None):
    episodes = {task: {"score": int(n < solved), "cost_usd": cost} for n, task in enumerate(TASKS)}
    site.add_run(model, {"model": model}, episodes)


def test_single_runs_show_one_number_and_the_lead(site, visit):
    site.add_benchmark(TASKS, introduction="See [the list](tasks.html).")
    for model, solved, cost in (("top", 32, 1), ("near", 31, 0.25), ("far", 4, 0.01)):
        add(site, model, solved, cost)
    site.run("build")
    page = visit(site).open("index.html")
    expect(page.locator(".tiles b")).to_have_text(["top", "80.0%", "2.5 points", "No", "$40"])
    expect(page.locator(".tiles")).to_contain_text("Cheapest that could be first: near, $10")
    expect(page.locator("#rows-body .row").first.locator("> *")).to_have_text(
        ["1", "top", "", "80.0%", "$40"]
    )
    expect(page.locator(".contender")).to_have_text(["1", "2"])
    expect(page.locator(".byline")).not_to_contain_text("Updated")
    # An introduction's links work on the home page too.
    assert (
        page.get_by_role("link", name="the list").evaluate("a => a.href").endswith("boards/demo/tasks.html")
    )
    assert "Solid" not in page.inner_text("main")
    page.get_by_label("Search entries").fill("ar")
    expect(page.locator("#notices")).to_contain_text("The best of them is near, 2.5 points behind")
    press(page, "Table")
    page.get_by_role("link", name="near").click()
    expect(page.locator("h1")).to_have_text("near")


def test_a_wide_lead_is_clear_and_a_phone_says_so(site, visit):
    site.add_benchmark(TASKS)
    add(site, "top", 36)
    add(site, "far", 4)
    site.run("build")
    page = visit(site, **PHONE).open("index.html")
    expect(page.locator(".in-brief")).to_have_text(
        "top leads by 80.0 points. The lead is clear on these tasks."
    )
    assert page.locator("#rows-body .row").first.bounding_box()["y"] < 250
    expect(page.locator(".cost")).to_have_count(0)


def test_figures_that_a_link_asks_for_stand_beside_the_score(demo, demo_entries, visit):
    row = demo_entries[IDS["big"]]
    page = visit(demo).open(INDEX + "?show=ceiling,runs&sort=solid")
    expect(page.locator(".row.head .extra")).to_have_text(["Solid", "Ceiling", "Runs"])
    expect(page.locator(f'[data-entry="{IDS["big"]}"] .extra')).to_have_text(
        [f"{100 * row['solid']:.1f}", f"{100 * row['ceiling']:.1f}", str(row["runs"])]
    )


def test_the_real_board_is_light_and_starts_high_on_a_phone(wolfbench, visit):
    reader = visit(wolfbench, **PHONE)
    page = reader.open("index.html")
    assert page.locator("#rows-body .row").first.bounding_box()["y"] < 250
    files = {wolfbench.public / url.removeprefix(reader.base).partition("?")[0] for url in reader.requested}
    assert {".html", ".css", ".js", ".woff2"} <= {file.suffix for file in files}
    assert sum(len(gzip.compress(file.read_bytes())) for file in files) < 100_000
