"""The Scatter view advises on a choice, and every view follows the metric that ranks the board."""

from playwright.sync_api import expect

from tests.browser.board import move_to
from tests.browser.reader import axe_violations, url_of

INDEX = "boards/demo/index.html"
TASKS = [f"t{n:02}" for n in range(40)]


def test_advice_follows_the_budget_the_filters_and_the_share_noticed(site, visit):
    site.add_benchmark(TASKS)
    for model, solved, cost in (
        ("cheap", 28, 0.1),
        ("close", 38, 1.5),
        ("strong", 39, 2),
        ("vague", 30, 0),
    ):
        episodes = {task: {"score": int(n < solved), "cost_usd": cost} for n, task in enumerate(TASKS)}
        episodes["t00"]["cost_usd"] = None
        site.add_run(model, {"model": model}, episodes)
    site.add_run(
        "said", {"model": "said"}, {}, reported={"score": 0.5, "cost_usd": 8}, url="https://example.org"
    )
    site.run("build")
    reader = visit(site)
    page = reader.open(INDEX + "?view=scatter&model=cheap&model=strong&model=vague&model=said")
    best, pair = page.locator("#best-entry"), page.locator("#best-pair")
    expect(pair).to_contain_text("Run cheap, and send its failures to strong.")
    expect(pair.locator("td")).to_have_text(["97.5%", "$0.70", "97.5%", "$2.00"])
    expect(pair).to_contain_text("no cost for each task: 2 entries")
    expect(page.locator("[aria-label$='on the frontier']")).to_have_count(2)
    expect(page.locator("[aria-label^=vague][aria-label$='on the frontier']")).to_have_count(0)
    expect(page.locator(".scatter .pair")).to_have_count(1)
    assert axe_violations(page) == []

    page.get_by_label("Failures noticed").fill("50")
    expect(pair).to_contain_text("No pair beats a single entry.")
    page.get_by_label("Budget a task").fill("1")
    expect(best.locator(".answer")).to_have_text("cheap")
    assert url_of(page).endswith("spend=1&noticed=50")
    page.get_by_label("Budget a task").fill("0")
    expect(best).to_contain_text("No entry is within this budget.")

    reader.go(INDEX + "?view=scatter")
    expect(page.locator("#best-entry")).to_contain_text("close costs less and is not clearly worse")


def test_views_follow_the_ranking_metric_and_can_leave_out_reported_results(site, visit):
    metrics = {"wer": {"better": "lower", "unit": "%"}, "speed": {"better": "higher"}}
    site.add_benchmark(TASKS[:4], rank_by="wer", metrics=metrics)
    for model, wer, speed in (("careful", 0.05, 20), ("poor", 0.1, 10), ("quick", 0.2, 90)):
        episode = {"score": None, "cost_usd": 1, "rewards": {"wer": wer, "speed": speed}}
        site.add_run(model, {"model": model}, dict.fromkeys(TASKS[:4], episode))
    said = {"rewards": {"wer": 0.07, "speed": 50}}
    site.add_run("said", {"model": "rival"}, {}, reported=said, url="https://example.org")
    site.run("build")
    reader, names = visit(site), {row["entry_id"]: row["model"] for row in site.query("from entries")}
    page = reader.open(INDEX + "?by=speed")
    expect(page.locator("#rows .who b")).to_have_text(["quick", "rival", "careful", "poor"])
    reader.go(INDEX)

    def shown(query, selector="#chart [data-entry]:visible"):
        move_to(page, query)
        ids = page.locator(selector).evaluate_all("all => all.map(e => e.dataset.entry)")
        return [names.get(id, "rival") for id in ids]

    for view in ("rows", "columns", "table"):
        assert shown(f"?view={view}") == ["careful", "rival", "poor", "quick"]
        assert shown(f"?view={view}&by=speed") == ["quick", "rival", "careful", "poor"]
    for by, order in (("wer", ["careful", "poor", "quick"]), ("speed", ["quick", "careful", "poor"])):
        assert shown(f"?view=runs&sort=score&reported=false&by={by}") == order
    assert shown("", "#rows [data-entry]:visible:has(.hollow)") == ["rival"]
    assert shown("?reported=false") == ["careful", "poor", "quick"]

    against = "?view=scatter&x=metric.speed"
    assert shown(against, "[aria-label$='on the frontier']") == ["careful", "rival", "quick"]
    heights = page.locator(".mark").evaluate_all("all => all.map(e => e.getBBox().y)")
    assert heights == sorted(heights, reverse=True)
    shown("?view=scatter")
    expect(page.locator("#best-entry")).to_contain_text("5.0% at $1.00 a task")
    expect(page.locator("#best-pair")).to_have_count(0)
