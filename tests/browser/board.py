"""Reading a board as its reader sees it."""

from tests.demo import BOARD, IDS

INDEX = BOARD + "index.html"
NAMES = {id: name for name, id in IDS.items()}


def shown(page):
    """The entries in sight, in order, by their names in the demo site."""
    ids = page.locator("#chart [data-entry]:visible").evaluate_all("all => all.map(e => e.dataset.entry)")
    return [NAMES.get(id, id) for id in ids]


def _settle(page):
    """Some views load data first."""
    page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")


def snapshot(page):
    """All that the chart shows, and the state of every control."""
    _settle(page)
    return page.evaluate("""() => [
        [...document.querySelectorAll("#rows [data-entry]")].filter(row => row.offsetHeight)
            .map(row => [row.className, row.textContent, row.querySelector("svg").innerHTML]),
        document.querySelector("#rows").hidden || document.querySelector("#rows").className,
        [...document.querySelectorAll(
            "#view > :not(:has(.sheet)), .sheet tr:not([hidden], .samples)"
        )].map(part => part.outerHTML),
        document.querySelector("#notices").innerText,
        document.querySelector("#quick").innerText,
        [...document.querySelectorAll("[aria-pressed], #search, select")].map(c => [c.ariaPressed, c.value]),
    ]""")


def move_to(page, query):
    """Shows another view of the open board, as Back and Forward do."""
    page.evaluate(
        "query => (history.pushState(null, '', query || '?'), dispatchEvent(new PopStateEvent('popstate')))",
        query,
    )
    _settle(page)


def press(page, name, within="#main"):
    page.locator(within).get_by_role("button", name=name, exact=True).click()


def open_panel(page, name):
    page.locator("summary", has_text=name).click()


def grip(page, name):
    return page.locator(f'#chart [data-entry="{IDS[name]}"]:visible .grip')
