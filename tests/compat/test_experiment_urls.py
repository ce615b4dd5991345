"""Links to effects and experiments that readers have shared. Add to these; never edit one."""

from playwright.sync_api import expect

LINKS = {
    "effects.html?agent=flaky": ("#by-budget tbody", "43.8"),
    "effects.html?agent=flaky&category=alpha&metric=delivered": ("#by-budget tbody", "50.0"),
    "effects.html?budget=1&set.equivalences=true&metric=effect_error": ("#by-budget tbody", "0.0400"),
    "experiment.html?run=steady-1&task=a1": ("#episode .stats", "75.0%"),
    "experiment.html?run=flaky-1&task=a2&inference=gp": ("#inference [aria-pressed=true]", "GP"),
}


def test_shared_links_keep_their_meaning(lab, visit):
    reader = visit(lab)
    page = reader.context.new_page()
    for address, (selector, text) in LINKS.items():
        page.goto(f"{reader.base}boards/lab/{address}")
        expect(page.locator(selector)).to_contain_text(text)
