"""A board of experiments. Each table in `lab` errs in one cell by d, and so recovers 1 - d / 0.8."""

import re
import shutil

from playwright.sync_api import expect

from tests.browser.reader import PHONE, axe_violations, scrolls_sideways, url_of

BOARD = "boards/lab/"


def rows(page, table):
    return [" ".join(text.split()) for text in page.locator(f"{table} tbody tr").all_inner_texts()]


def drawn(page):
    """The text, links and chart of the Effects tab."""
    script = """all => all.map(e => [e.tagName, ...['href', 'x', 'y', 'x1', 'y1', 'x2', 'y2', 'class']
        .map(name => e.getAttribute(name) ?? '')].join(' ')).sort()"""
    parts = page.locator("#effects :is(a, td, .curve line, .curve rect)")
    return page.locator("#effects").inner_text().split(), parts.evaluate_all(script)


def test_effects_rank_as_the_board_does_with_and_without_scripts(lab, visit):
    plain = visit(lab, java_script_enabled=False).open(BOARD + "effects.html")
    assert rows(plain, "#by-family") == [
        "Budget 2",
        "steady 100.0 100.0 100.0",
        "Budget 1",
        "steady code-aware 90.0 90.0 90.0",
        "steady 62.5 50.0 75.0",  # By task it would be 66.7.
        "flaky 43.8 50.0 37.5",
    ]
    assert rows(plain, "#by-budget")[0] == "steady 62.5 100.0"
    [shared] = lab.query(
        "select sum(weight * effect_recovery) gp from effects where run_id = 'flaky-1' and inference = 'gp'"
    )
    assert rows(plain, "#by-inference")[-1].split()[5] == f"{shared['gp'] * 100:.1f}"

    page = visit(lab).open(BOARD + "effects.html?agent=flaky")
    expect(page.locator("#by-budget tbody tr")).to_have_count(1)
    page.get_by_role("button", name="Reset").click()
    expect(page.locator("#by-budget tbody tr")).to_have_count(3)
    assert drawn(page) == drawn(plain)


def test_errors_are_over_delivered_tables_and_lead_to_episodes(lab, visit):
    page = visit(lab).open((lab.public / BOARD / "effects.html").as_uri() + "?agent=flaky")
    page.get_by_label("Metric").select_option("effect_error")
    expect(page.locator("#effects")).to_contain_text("over delivered tables only")
    assert url_of(page).endswith("?agent=flaky&metric=effect_error")
    # (0.25 * 0.1 + 0.5 * 0.2) / 0.75
    assert rows(page, "#by-family")[1] == "flaky † 0.1667 0.2000 † 0.1000"

    page.locator("#by-family").get_by_text("0.2000").click()
    page.locator(":target a.cell").click()
    expect(page.locator("h1")).to_have_text("b & c <i>beta")
    expect(page.locator("#episode .stats")).to_contain_text("50.0%")


def test_an_episode_shows_its_purchases_and_effects(lab, visit):
    reader = visit(lab, **PHONE)
    page = reader.open(BOARD + "runs/steady-2.html")
    page.locator("#task-a1").get_by_text("Experiment").click()
    expect(page.locator("#purchases td:nth-child(3)")).to_have_text(["0.1000", "0.9000", "0.5000", "0.3000"])
    expect(page.locator("#purchases .switches").nth(2)).to_have_accessible_name("A on")
    expect(page.get_by_text("Open the trace")).to_have_count(0)

    page.get_by_label("Run", exact=True).select_option("flaky-1")
    expect(page.locator("#profiles figure > small")).to_have_text(
        ["Mean effect 0.5000, predicted 0.4000", "Mean effect 0.3000, predicted 0.4000"]
    )
    expect(page.locator("#scatter circle")).to_have_count(4)
    assert (axe_violations(page), scrolls_sideways(page)) == ([], False)
    page.get_by_text("Open the trace").click()
    page.get_by_text("Measurements and effects").click()

    page.get_by_label("Next task").click()
    expect(page.locator("#episode-notices")).to_contain_text("delivered no table")
    expect(page.locator("#scatter")).to_have_count(0)
    page.get_by_role("button", name="Shared GP").click()
    expect(page.locator("#scatter circle")).to_have_count(4)
    assert url_of(page).endswith("?run=flaky-1&task=a2&inference=gp")

    page.goto(reader.base + BOARD + "experiment.html?run=gone&task=a1")
    expect(page.locator("#episode-notices")).to_have_text("This board has no run “gone”.")
    page.goto(reader.base + BOARD + "effects.html")
    assert (axe_violations(page), scrolls_sideways(page)) == ([], False)


def test_nothing_is_called_solved_or_lacks_a_trace(lab):
    folder = lab.public / BOARD
    for path in (folder / "tasks.html", *folder.glob("*/*.html")):
        assert not re.search(r"(?i)solve|passed|failed(?! calls)|No trace|tokens", path.read_text()), path
    shown = lab.run("show").stdout
    assert re.search(r"(?s)Budget 1\n.*steady · code-aware · budget 1 .*Budget 2\n", shown)
    assert "Cost" not in shown


def test_an_episode_gives_the_reason_of_its_ruling(lab, site, visit):
    for folder in ("content", "results"):
        shutil.copytree(lab.root / folder, site.root / folder, dirs_exist_ok=True)
    ruling = {"match": {"run": "steady-2"}, "tasks": ["a1"], "score": 0, "reason": "It read the <table>."}
    site.write("content/curation.yaml", {"rulings": [ruling]})
    site.run("build")
    page = visit(site).open(BOARD + "experiment.html?run=steady-2&task=a1")
    expect(page.locator("#episode-notices")).to_contain_text("Recorded: 100.0%. It read the <table>.")
    page.get_by_label("Next task").click()
    expect(page.locator("#episode-notices")).to_be_empty()


def test_a_phone_shows_every_tab_and_the_way_out_of_the_filters(lab, visit):
    page = visit(lab, **PHONE).open(BOARD + "index.html")
    for tab in page.locator(".tabs a").all():
        expect(tab).to_be_in_viewport(ratio=1)
    page.locator("summary", has_text="Filters").click()
    page.get_by_role("checkbox", name="flaky").check()
    page.get_by_role("button", name="Show 1 entry").click()
    expect(page.locator(".panel:visible")).to_have_count(0)
    assert url_of(page).endswith("?agent=flaky")
