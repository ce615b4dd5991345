"""Links to traces that readers have shared. Add to these; never edit one."""

from playwright.sync_api import expect

VIEWER = "boards/demo-1.0/trace.html"
LINKS = {
    "?run=full&task=a": (".trace-steps", "What is six times seven?"),
    "?run=full&task=a&step=2": (".trace-step[aria-current]", "42"),
    "?run=full&task=a&step=verifier": (".trace-step[aria-current]", "1 passed"),
    "?run=full&task=a&step=answer": (".trace-step[aria-current]", "42"),
    "?run=full&task=c&step=first:1": (".trace-step[aria-current]", "six times seven"),
    "?run=full&task=a&q=seven": ("mark", "seven"),
    "?run=full&task=a&show=prompts": (".trace-step", "six times seven"),
    "?run=minimal&task=a&vs=full&vs_step=2": (".trace-pane + .trace-pane .trace-step[aria-current]", "42"),
    "?run=full&task=b": ("a[href='https://example.org/viewer/b']", "Outside viewer"),
}


def test_shared_links_keep_their_meaning(frozen, visit):
    reader = visit(frozen)
    page = reader.context.new_page()
    for query, (selector, text) in LINKS.items():
        page.goto(reader.base + VIEWER + query)
        expect(page.locator(selector)).to_contain_text(text)
