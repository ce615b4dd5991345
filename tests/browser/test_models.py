"""The list of models, a model's page, and the board's filters by facts."""

from itertools import combinations

from playwright.sync_api import expect

from tests.browser.reader import PHONE, axe_violations, scrolls_sideways, url_of

MODELS = {  # These are the tasks solved of 8, the release, and whether the weights are open.
    "old": (4, "2025-01-10", False),
    "free": (2, "2025-03", True),
    "free <b>2": (5, "2025-06-01", True),
    "also-ran": (5, "2025-06-03", False),
    "new": (7, "2025-09-01", False),
    "undated": (8, None, None),
}


def test_a_reader_follows_the_record_from_the_chart_to_an_entry_and_back(site, visit):
    facts = {}
    for benchmark in ("demo", "other"):
        site.add_benchmark("abcdefgh", benchmark)
        for number, (name, (solved, day, is_open)) in enumerate(MODELS.items()):
            scores = {task: int(n < solved - (benchmark == "other")) for n, task in enumerate("abcdefgh")}
            site.add_run(f"run-{number}", {"model": name}, scores, benchmark)
            facts[name] = {
                "released": day,
                "open_weights": is_open,
                "organisation": (is_open and "A, B") or None,
            }
    site.write("content/models.yaml", {"models": facts})
    site.run("build")
    reader = visit(site, **PHONE)
    page = reader.open("index.html")
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("navigation", name="Site").get_by_role("link", name="Models").click()
    expect(page.locator("#finding")).to_have_text(
        "new holds the record here, at 81.3%. With open weights it is free <b>2, at 56.3%."
    )
    assert page.locator("tr:has-text('set a record') .who b").all_inner_texts() == ["new", "free <b>2", "old"]
    expect(page.locator("#left-out")).to_contain_text("1 model whose")
    boxes = [label.bounding_box() for label in page.locator("#plot .name").all()]
    assert len(boxes) >= 3
    for a, b in combinations(boxes, 2):
        assert any(
            a[at] + a[size] <= b[at] + 1 or b[at] + b[size] <= a[at] + 1
            for at, size in (("x", "width"), ("y", "height"))
        )
    assert (axe_violations(page), scrolls_sideways(page)) == ([], False)

    page.get_by_label("Score", exact=True).select_option("other")
    page.get_by_role("button", name="Open weights").click()
    assert url_of(page).endswith("?benchmark=other&open_weights=true")
    page.reload()
    assert page.locator("#models td b").all_inner_texts() == ["50.0%", "12.5%"]
    page.get_by_role("link", name="free <b>2").click()
    expect(page.locator(".lead")).to_have_text("A, B · released 1 Jun 2025 · open weights")
    assert page.locator(".model-entries td b").all_inner_texts() == ["62.5%", "50.0%"]
    assert (axe_violations(page, "main"), scrolls_sideways(page)) == ([], False)
    page.locator(".model-entries a").first.click()
    page.locator("h1 a").click()
    expect(page).to_have_url(reader.base + "models/free-b-2.html")

    for query in ("open_weights=true", "organisation=A,+B"):
        board = reader.go(f"boards/demo/index.html?{query}")
        expect(board.locator("#chart .who b:visible")).to_have_text(["free <b>2", "free"])
