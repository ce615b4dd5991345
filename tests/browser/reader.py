"""A reader's browser, which notes everything that a page should never do."""

from axe_playwright_python.base import AXE_SCRIPT

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# Axe would also describe every element that passes, and fetch media, and we read neither.
_AXE = """async (within) => {
    const options = {resultTypes: ["violations"], reporter: "no-passes", preload: false};
    const {violations} = await axe.run(within ?? document, options);
    return violations.map(v => [v.id, v.nodes.slice(0, 3).map(node => node.html.slice(0, 150))]);
}"""


class Reader:
    """Takes over the blank tabs that an earlier reader left, since a new tab costs as much as three pages."""

    def __init__(self, context, base):
        self.context = context
        self.base = base
        self.allowed = [base]
        """A request for an address that starts with none of these is a complaint."""
        self.complaints = []
        self.requested = []
        self._blank_tabs = context.pages[::-1]
        self._tabs = []
        self._listeners = {
            "request": self._check,
            "weberror": lambda error: self.complaints.append(str(error.error)),
            "console": lambda line: line.type == "error" and self.complaints.append(line.text),
            "dialog": lambda dialog: (self.complaints.append("a dialog opened"), dialog.dismiss()),
        }
        for event, listener in self._listeners.items():
            context.on(event, listener)

    def _check(self, request):
        self.requested.append(request.url)
        if request.url.startswith("http") and not request.url.startswith(tuple(self.allowed)):
            self.complaints.append(f"requested {request.url}")

    def open(self, address):
        """In another tab. `address` is whole, or relative to the top of the site."""
        self._tabs.append(self._blank_tabs.pop() if self._blank_tabs else self.context.new_page())
        return self.go(address)

    def go(self, address):
        """In the tab that was opened last."""
        if not self._tabs:
            return self.open(address)
        self._tabs[-1].goto(address if address.startswith(("http:", "file:")) else self.base + address)
        return self._tabs[-1]

    def leave(self):
        """Leaves nothing that the next reader could notice."""
        for tab in self.context.pages:
            if tab not in self._blank_tabs:
                tab.evaluate("try { localStorage.clear() } catch {}")  # An error page has no storage.
                tab.goto("about:blank")
                tab.mouse.move(0, 0)
        self.context.unroute_all()
        for event, listener in self._listeners.items():
            self.context.remove_listener(event, listener)


def axe_violations(page, within=None):
    """`within` is a selector or axe's context, for a page whose other parts are checked elsewhere."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(_AXE, within)


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]


def url_of(page):
    """Asked of the page itself. Playwright hears of a change by pushState only later."""
    return page.evaluate("location.href")
