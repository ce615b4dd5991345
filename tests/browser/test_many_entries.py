"""A board with more entries than its page holds."""

import json

from playwright.sync_api import expect

from generator.base.shipped import TEMPLATES
from runner.records.ids import entry_id

ROWS = """rows => rows.map(row => [row.innerText, ...[row, ...row.querySelectorAll("*")].map(
    e => [e.tagName, ...[...e.attributes].map(a => `${a.name}=${a.value}`).sort()])])"""


def test_far_rows_are_drawn_on_demand_as_the_build_draws_them(site, visit):
    site.add_benchmark(["a", "b"])
    for number in range(8):
        episodes = {"a": {"score": number / 8, "cost_usd": number + 1}, "b": 1}
        site.add_run(f"r{number}", {"agent": "same", "model": f"m{number}"}, episodes)
    site.add_run("again", last := {"agent": "same", "model": "m0"}, {"a": 0, "b": 0})
    site.write("content/curation.yaml", json.dumps({"entries": {entry_id(last): {"verified": True}}}))
    site.run("build")
    reader, index = visit(site), "boards/demo/index.html"
    built = reader.open(index).locator("#rows-body > .row").evaluate_all(ROWS)

    text = (TEMPLATES / "_rows.html").read_text(encoding="utf-8")
    site.write("templates/_rows.html", text.replace("most = 300", "most = 3"))
    site.run("build")
    assert (site.public / index).read_text(encoding="utf-8").count("data-entry=") == 3
    for query, models in (("q=m1", "1"), ("sort=name", "012"), (f"highlight={entry_id(last)}", "7650")):
        names = reader.go(f"{index}?{query}").locator("#rows-body .who b")
        expect(names).to_contain_text([f"m{number}" for number in models])
        expect(names).to_have_count(len(models))
    page = reader.go(index)
    page.get_by_role("button", name="Show all 8").press("Enter")
    expect(page.locator("#rows-body .who").nth(3)).to_be_focused()
    assert page.locator("#rows-body > .row").evaluate_all(ROWS) == built
    assert "verified" in built[-1][0]
