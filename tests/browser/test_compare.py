"""The compare page: the browser's numbers and words are Python's, and its address holds the pair."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from generator.analysis.boards import read_boards
from generator.analysis.comparison import compare
from generator.base.wording import signed
from generator.site import open_site
from runner.records.ids import entry_id
from tests.browser.reader import PHONE, axe_violations, scrolls_sideways, url_of
from tests.demo import BOARD, IDS, MARKUP
from tests.generator.test_compare import EDGES, add_entries, noisy_entries, weigh_by_family

PAGE = BOARD + "compare.html"
READ = """([a, b]) => {
    history.replaceState(null, "", `?a=${a}&b=${b}`);
    dispatchEvent(new PopStateEvent("popstate"));
    const all = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
    return [all(".versus-verdict > div > *, figcaption b, .versus-advice > *"), all(".versus-tasks td.n")];
}"""


def chosen(page):
    return [page.get_by_label(side, exact=True).input_value() for side in "AB"]


def check_against_python(site, reader, pairs):
    with open_site(site.root) as opened:
        for board in read_boards(opened):
            page = reader.go(f"boards/{board.id}/compare.html")
            for a, b in pairs(board.ranked):
                c = compare(board, a, b)
                said = c.verdict
                words = [said["headline"], said["explanation"], *c.cautions, said["small_print"]]
                words += [signed(c.gap.difference), said["answer"], said["reason"]]
                tasks = [signed(row.difference) for row in sorted(c.tasks, key=lambda r: r.difference < 0)]
                assert page.evaluate(READ, [a.id, b.id]) == [words, tasks]


def test_the_browser_agrees_with_python(site, visit):
    add_entries(site, noisy_entries(), five={"budget": 2})
    weigh_by_family(site)
    for n, (a, b, *_) in enumerate(EDGES.values()):
        add_entries(site, {"one": a, "two": b}, f"edge-{n}")
    site.run("build")
    check_against_python(site, visit(site), lambda e: [*combinations(e, 2), (e[-1], e[0])])


def test_the_browser_agrees_with_python_on_real_runs(wolfbench, visit):
    check_against_python(
        wolfbench,
        visit(wolfbench),
        lambda e: [p for step in (1, 9) for p in zip(e[::3], e[step::3], strict=False)],
    )


def drawn(page):
    """Every element with its attributes, and the text."""
    shapes = page.locator("#comparison *").evaluate_all(
        "all => all.map(e => [e.localName, ...[...e.attributes].map(a => a.name + a.value).sort()])"
    )
    return shapes, page.locator("#comparison").inner_text()


def test_the_default_pair_is_whole_without_scripts(demo, visit):
    assert drawn(visit(demo, java_script_enabled=False).open(PAGE)) == drawn(visit(demo).open(PAGE))


def test_choosing_swapping_and_going_back(demo, visit):
    reader = visit(demo)
    page = reader.open(f"{PAGE}?a={IDS['small']}")
    first = chosen(page)
    assert first[0] == IDS["small"] != first[1]
    page.get_by_label("B", exact=True).select_option(IDS["thinking"])
    expect(page.locator(".versus-verdict h2")).to_have_text("B scores higher than A")
    page.get_by_role("button", name="Swap").press("Enter")
    assert url_of(page).endswith(f"?a={IDS['thinking']}&b={IDS['small']}")
    assert drawn(reader.open(url_of(page))) == drawn(page)
    page.go_back()
    page.go_back()
    assert chosen(page) == first
    page.go_forward()
    assert chosen(page) == [IDS["small"], IDS["thinking"]]


def test_former_and_lost_ids_and_links_to_traces(site, visit):
    site.add_benchmark(["a #1", "b"])
    for agent, scores in {"one": [0, 1], "two": [0, 0]}.items():
        for n, score in enumerate(scores):
            site.add_run(
                f"{agent}-{n}",
                {"agent": agent},
                {"a #1": {"score": score, "verifier_output": "traces/a.txt"}, "b": int(agent == "one")},
            )
            site.write(f"results/demo/{agent}-{n}/traces/a.txt", "checked")
    site.add_run("short", {"agent": "short"}, {"b": 1})
    correction = {"match": {"settings": {"agent": "two"}}, "set": {"variant": "new"}, "reason": "Found out."}
    site.write("content/curation.yaml", {"corrections": [correction]})
    site.run("build")
    reader = visit(site)
    page = reader.open(f"{PAGE}?a={entry_id({'agent': 'two'})}&b=<b>gone")
    assert chosen(page)[0] == entry_id({"agent": "two", "variant": "new"})
    expect(page.locator("#link-notices .notice")).to_contain_text(["“<b>gone” is not on this board"])
    reader.go(f"{PAGE}?b={entry_id({'agent': 'short'})}")
    expect(page.locator("#link-notices")).to_contain_text("has no run that counts")
    both = "trace.html?run=one-1&task=a%20%231&vs=two-0"
    expect(page.get_by_role("link", name="Traces side by side")).to_have_attribute("href", both)
    assert drawn(page) == drawn(visit(site, java_script_enabled=False).open(PAGE))
    page.get_by_role("link", name="A, run 1: 100.0%").click()
    assert url_of(page).endswith("runs/one-0.html#task-b")


@pytest.mark.parametrize("options", [{"color_scheme": "light"}, PHONE | {"color_scheme": "dark"}])
def test_it_is_accessible_and_markup_stays_text(demo, visit, options):
    page = visit(demo, **options).open(f"{PAGE}?a={IDS['markup']}&b={IDS['thinking']}")
    expect(page.locator(".versus-settings")).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
    assert not scrolls_sideways(page)
    assert axe_violations(page) == []
