"""What worked: its filters live in the address, and each pair leads to its comparison."""

import pytest
import yaml
from playwright.sync_api import expect

from tests.browser.reader import PHONE, axe_violations, scrolls_sideways, url_of
from tests.demo import BOARD, MARKUP
from tests.generator import test_next_runs as next_runs
from tests.generator.test_what_worked import TASKS, write_study
from tests.sites import SiteFolder

PAGE = BOARD + "what-worked.html"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    site = SiteFolder(tmp_path_factory.mktemp("study"))
    write_study(site)
    for n in range(3):
        scores = {task: int(position < 10 * n) for position, task in enumerate(TASKS)}
        site.add_run(f"markup-{n}", {"agent": "a", "model": f"{n}{MARKUP}"}, scores)
    for model in ("m1", "m2"):
        for prompt, solved in (("long", 12), ("short", 30)):
            scores = {task: int(position < solved) for position, task in enumerate(TASKS)}
            settings = {"agent": "c", "model": f"{model}{MARKUP}", "prompt": prompt, "seed": 1, "top_p": 1}
            site.add_run(f"{model}-{prompt}", settings, scores)
    site.run("build")
    return site


def rows(page):
    return page.locator(".pairs tbody tr:visible").all_inner_texts()


def test_every_choice_is_in_the_address(study, visit):
    reader = visit(study)
    page = reader.open(PAGE)
    folded = rows(page)
    page.locator("#clean").get_by_role("button", name="Show all 12 pairs").press("Enter")
    assert len(rows(page)) == len(folded) + 6
    page.get_by_label("Setting").select_option("model")
    page.get_by_label("Effect on score").select_option("clear")
    page.get_by_label("Search pairs").fill("M2")
    assert url_of(page).endswith("?q=M2&setting=model&effect=clear&open=clean:model")
    assert rows(page) == rows(reader.open(url_of(page))) != []
    assert all("m2" in row and "not clear" not in row for row in rows(page))
    for _ in range(4):
        page.go_back()
    assert rows(page) == folded
    expect(reader.go(PAGE + "?setting=gone").get_by_role("status")).to_have_text("No pair differs in “gone”")


def test_without_scripts_every_pair_shows(study, visit):
    page = visit(study, java_script_enabled=False).open(PAGE)
    assert len(rows(page)) == page.locator(".pairs tbody tr").count() > 10
    expect(page.locator(".forest polygon").first).to_be_visible()


def test_a_finding_and_a_row_of_a_forest_lead_to_the_same_gap(study, visit):
    reader = visit(study)
    page = reader.open(PAGE)
    size = page.locator(".finding .finding-size b").first.inner_text()
    row = page.locator(".forest tbody tr").first
    row_size, link = row.locator("b").inner_text(), row.get_by_role("link").evaluate("a => a.href")
    page.locator(".finding").first.click()
    expect(page.locator("figcaption b")).to_have_text(size)
    expect(reader.go(link).locator("figcaption b")).to_have_text(row_size)


@pytest.mark.parametrize("options", [{"color_scheme": "light"}, PHONE | {"color_scheme": "dark"}])
def test_it_is_accessible_and_markup_stays_text(study, visit, options):
    page = visit(study, **options).open(PAGE)
    expect(page.locator("#clean")).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
    assert not scrolls_sideways(page)
    assert axe_violations(page) == []


def test_the_plan_follows_the_spend(site, visit):
    site.add_benchmark(next_runs.TASKS)
    for model, cost in (("gpt-5.4", 2), ("gpt-5.4-mini", 0.5), (MARKUP, 9)):
        next_runs.add(site, next_runs.TERMINUS | {"model": model}, cost=cost)
    site.run("build")
    reader = visit(site)
    page = reader.open(PAGE)
    plan = page.locator("#plan-yaml")
    assert plan.text_content() == visit(site, java_script_enabled=False).open(PAGE).text_content("#plan-yaml")
    page.get_by_label("Spend, in dollars").fill("6")
    assert url_of(page).endswith("?spend=6")
    small = yaml.safe_load(plan.text_content())
    assert (small["max_spend_usd"], small["runs"]) == (6, 1)
    assert small["matrix"] == {"configuration": [{"model": "gpt-5.4-mini"}]}
    expect(page.locator("#plan-lines tbody tr:visible")).to_have_count(1)
    page.get_by_label("Size of the plan").press("End")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download next.yaml").click()
    large = yaml.safe_load(saved.value.path().read_text())
    assert {"model": MARKUP} in large["matrix"]["configuration"]
    assert "max_spend_usd" not in large
    expect(page.locator("#plan-uncapped")).to_be_visible()
    assert axe_violations(page, "#next-runs") == []
    expect(reader.go(PAGE + "?spend=1").locator("#plan-summary")).to_have_text("The smallest plan takes $5.")
