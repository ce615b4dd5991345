"""Every control of the board, and the address that it makes."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from runner.records.ids import entry_id
from tests.browser.board import INDEX, move_to, open_panel, press, shown, snapshot
from tests.browser.reader import url_of
from tests.demo import IDS, MARKUP, SETTINGS, write_demo

DEFAULT = ["thinking", "big", "beta", "once", "markup", "small"]
BY_MODEL = ["thinking", "big", "beta", "once", "small", "markup"]


def tick(panel, label):
    def act(page):
        open_panel(page, panel)
        page.locator("details[open]").get_by_title(label, exact=True).first.click()

    return act


def tick_rare(page):
    open_panel(page, "Filters")
    open_panel(page, "More settings")
    page.get_by_title("xml", exact=True).click()


def add_figure(page):
    open_panel(page, "Figures")
    page.get_by_role("checkbox", name="Ranks").check()


def limit_cost(page):
    open_panel(page, "Filters")
    page.get_by_label("Cost a run").fill("25")


def choose(label, value):
    return lambda page: page.get_by_role("combobox", name=label).select_option(value)


def button(name, within="#main"):
    return lambda page: press(page, name, within)


CONTROLS = [
    ("", button("beta"), "?agent=beta", ["beta", "once"]),
    ("?agent=beta", button("alpha"), "?agent=beta&agent=alpha", [n for n in DEFAULT if n != "markup"]),
    ("", lambda page: page.get_by_label("Search entries").fill("BIG high"), "?q=BIG+high", ["thinking"]),
    ("", tick("Filters", "small"), "?model=small", ["once", "small"]),
    ("", tick_rare, "?set.parser=xml", ["small"]),
    ("?show=solid", add_figure, "?show=solid,rank", DEFAULT),
    ("", limit_cost, "?max_cost=25", ["big", "markup", "small"]),
    ("", tick("Tasks", "network"), "?category=network", None),
    ("", tick("Tasks", "org/Odd task, #11?"), "?task=org/Odd+task,+%2311%3F", None),
    ("", button("Ceiling", "#chart-bar"), "?metrics=ceiling", None),
    ("?metrics=ceiling", button("Solid", "#chart-bar"), "?metrics=solid,ceiling", None),
    ("", button("Tasks", "#chart-bar"), "?unit=tasks", DEFAULT),
    ("", choose("Sort", "cost"), "?sort=cost", ["small", "markup", "big", "beta", "thinking", "once"]),
    (
        "?sort=cost",
        button("Cost"),
        "?sort=cost&dir=desc",
        ["thinking", "beta", "big", "markup", "small", "once"],
    ),
    ("", button("Columns"), "?view=columns", BY_MODEL),
    (
        "?view=columns",
        choose("Group", "agent"),
        "?view=columns&group=agent",
        ["thinking", "big", "small", "beta", "once", "markup"],
    ),
    (
        "?view=columns",
        choose("Lead", "beta"),
        "?view=columns&lead=beta",
        ["beta", "thinking", "big", "once", "small", "markup"],
    ),
    ("?view=columns", choose("Depth", "time"), "?view=columns&depth=time", BY_MODEL),
    ("?view=columns", choose("Shadow", "cost"), "?view=columns&shadow=cost", BY_MODEL),
    ("", button("Scatter"), "?view=scatter", [name for name in DEFAULT if name != "once"]),
    ("?view=scatter", choose("Against", "tokens"), "?view=scatter&x=tokens", DEFAULT),
    ("", button("Table"), "?view=table", DEFAULT),
    ("?view=table", button("Time"), "?view=table&sort=time", [*DEFAULT[:3], "markup", "small", "once"]),
    ("?view=table", button("beta"), "?view=table&agent=beta", ["beta", "once"]),
    ("?view=table", button("Tasks", "#chart-bar"), "?view=table&unit=tasks", DEFAULT),
    ("?view=runs&agent=beta", button("beta"), "?view=runs", None),
    ("?model=small", button("Runs", "#views"), "?view=runs&model=small", None),
    ("?view=runs", button("Score"), "?view=runs&sort=score", None),
    ("?q=x&max_cost=3&sort=cost", button("Reset"), "?sort=cost", None),
]


def test_a_control_makes_a_link_to_the_same_view(demo, visit):
    reader = visit(demo)
    page, other = reader.open(INDEX), reader.open(INDEX)
    for start, act, query, entries in CONTROLS:
        move_to(page, start)
        before = snapshot(page)
        act(page)
        after = snapshot(page)
        assert url_of(page) == reader.base + INDEX + query
        assert after != before, query
        seen = shown(page)
        assert seen == (entries or seen) != [], query
        page.go_back()
        assert snapshot(page) == before, query
        page.go_forward()
        assert snapshot(page) == after, query
        other.goto(reader.base + INDEX + query)
        assert snapshot(other) == after, query
        page, other = other, page  # The next control is tried on the page that has just loaded.


def test_typing_is_one_step_back(demo, visit):
    page = visit(demo).open(INDEX)
    page.get_by_label("Search entries").press_sequentially("small")
    assert shown(page) == ["once", "small"]
    page.go_back()
    assert shown(page) == DEFAULT


def test_what_a_link_names_and_the_board_lacks_is_named(demo, visit):
    page = visit(demo).open(INDEX + "?model=gone&hide=old-1234&task=lost&view=nonsense&sort=constructor")
    for name in ("entry “old-1234”", "model “gone”", "task “lost”"):
        expect(page.locator("#notices")).to_contain_text(name)
    assert shown(page) == []
    press(page, "Show all entries")
    assert shown(page) == DEFAULT


def test_a_cost_with_gaps_is_filtered_and_sorted_as_its_estimate(site, visit):
    site.run("import", Path(__file__).parent.parent / "cases/tables/part-priced.csv", "--benchmark", "demo")
    site.run("build")
    reader = visit(site)
    for query, names in (("max_cost=5", ["full"]), ("sort=cost", ["full", "part"])):
        page = reader.go(f"boards/demo/index.html?view=table&{query}")
        expect(page.locator("#chart tbody tr")).to_contain_text(names)
        expect(page.locator("#chart tbody tr")).to_have_count(len(names))
    expect(page.locator("#chart tbody td").last).to_have_text("~$10")


def test_unknown_cost_is_not_free(demo, visit):
    page = visit(demo).open(INDEX + "?max_cost=1000")
    assert "once" not in shown(page)
    expect(page.locator("#notices")).to_contain_text("That leaves out 1 whose cost is unknown.")


def test_a_link_outlives_new_entries_names_and_corrections(demo, visit, tmp_path):
    query = f"?model=big&highlight={IDS['beta']}&hide={IDS['thinking']}&move={IDS['beta']}~{IDS['big']}"
    assert shown(visit(demo).open(INDEX + query)) == ["beta", "big"]

    site = write_demo(tmp_path)
    record = (site.root / "results/demo/big-1/run.json").read_text()
    site.write(
        "results/demo/new-1/run.json", record.replace("big-1", "new-1").replace('"big"', '"a-new-one"')
    )
    site.write(
        "content/curation.yaml",
        {"names": {"agent": {"beta": "Renamed"}}, "aliases": {"model": {"big": "large"}}},
    )
    site.run("build")
    page = visit(site).open(INDEX + query)
    assert shown(page) == [entry_id(SETTINGS[name] | {"model": "large"}) for name in ("beta", "big")]
    expect(page.locator("#rows .highlighted")).to_contain_text("Renamed")
    expect(page.locator("#notices .warn")).to_have_count(0)


def test_the_frontier_holds_the_entries_that_nothing_beats(demo, demo_entries, visit):
    rows = [r for r in demo_entries.values() if r["cost_usd"] is not None]
    beaten = {
        a["entry_id"]
        for a in rows
        for b in rows
        if b["cost_usd"] < a["cost_usd"] and b["average"] >= a["average"]
    }
    page = visit(demo).open(INDEX + "?view=scatter")
    marked = page.locator("[aria-label$='on the frontier']").evaluate_all(
        "all => all.map(e => e.dataset.entry)"
    )
    assert beaten and set(marked) == {row["entry_id"] for row in rows} - beaten


def test_depth_and_shadow_are_in_proportion(demo, demo_entries, visit):
    page = visit(demo).open(INDEX + "?view=columns&depth=tokens&shadow=cost")
    big, small = demo_entries[IDS["big"]], demo_entries[IDS["small"]]

    def size(name, shape, side):
        return page.locator(f'[data-entry="{IDS[name]}"] {shape}').first.evaluate(f"e => e.getBBox().{side}")

    tokens = [row["input_tokens"] + row["output_tokens"] for row in (big, small)]
    assert size("big", ".depth", "width") / size("small", ".depth", "width") == pytest.approx(
        tokens[0] / tokens[1], 0.01
    )
    assert size("big", ".shadow", "height") / size("small", ".shadow", "height") == pytest.approx(20, 0.01)
    expect(page.locator(f'[data-entry="{IDS["once"]}"] .shadow')).to_have_count(0)


def test_budgets_are_ranked_and_shown_apart(site, visit):
    site.add_benchmark(["a", "b"])
    for agent, budget, score in (("x", 8, 0.1), ("y", 8, 0.2), ("x", 20, 0.9)):
        site.add_run(f"{agent}-{budget}", {"agent": agent, "budget": budget}, {"a": score, "b": score})
    site.run("build")
    reader = visit(site)
    lines = "#rows-body .group:visible, #rows-body .row:visible .score"
    expect(reader.open(INDEX).locator(lines)).to_have_text(
        ["Budget 8", "20.0%", "10.0%", "Budget 20", "90.0%"]
    )
    expect(reader.go(INDEX + "?budget=20").locator(lines)).to_have_text(["Budget 20", "90.0%"])
    table = reader.go(INDEX + "?view=table&metrics=average").locator(".sheet tbody")
    expect(table.locator(".budget, td:nth-child(4)")).to_have_text(
        ["Budget 8", "20.0", "10.0", "Budget 20", "90.0"]
    )
    table.page.get_by_label("Search entries").fill("y")
    expect(table.locator("tr:not([hidden])")).to_contain_text(["Budget 8", "20.0"])
    expect(table.locator("tr:visible")).to_have_count(2)


def test_markup_stays_text(demo, visit):
    page = visit(demo).open(f"{INDEX}?hide=<img src=x onerror=alert(1)>")
    open_panel(page, "Filters")
    open_panel(page, "Tasks")
    page.keyboard.press("Escape")
    expect(page.locator("#quick")).to_contain_text(MARKUP)
    entry = f'[data-entry="{IDS["markup"]}"]'
    for view in ("Rows", "Columns", "Scatter", "Table", "Runs"):
        press(page, view, "#views")
        expect(page.get_by_role("tooltip")).to_be_hidden()
        if view in ("Table", "Runs"):
            expect(page.locator(f"#view {entry}").first).to_contain_text(MARKUP)
        else:
            page.locator(f":is({entry} .track, {entry} .mark, {entry}.mark):visible").hover()
            expect(page.get_by_role("tooltip")).to_contain_text(MARKUP)
        expect(page.locator("main img")).to_have_count(0)


def test_a_tables_cells_stay_under_their_headings(demo, visit):
    aligned = """() => {
        const [head, ...rows] = document.querySelectorAll(".sheet tr:not([hidden], .samples)");
        const edge = (cell) => cell.getBoundingClientRect().right;
        return rows.length > 0 && rows.flatMap(row => [...row.cells]).every(cell =>
            Math.abs(edge(cell) - edge(head.cells[cell.cellIndex])) < 1 &&
            cell.scrollWidth <= cell.clientWidth);
    }"""
    page = visit(demo).open(INDEX + "?view=runs&agent=beta")
    press(page, "beta")  # Longer names come into the table.
    assert page.evaluate(aligned)
    page.locator("#main").evaluate("main => main.style.maxWidth = '600px'")
    page.wait_for_function(aligned)


def test_a_long_view_starts_with_a_hundred_entries(site, visit):
    site.add_benchmark(["a"])
    for n in range(103):
        site.add_run(f"run-{n}", {"agent": "x", "model": f"m{n}"}, {"a": n / 103})
    site.run("build")
    reader = visit(site)
    for view in ("columns", "table"):
        page = reader.go(f"{INDEX}?view={view}")
        assert len(shown(page)) == 100
        press(page, "Show all 103")
        assert len(shown(page)) == 103
    expect(page.locator("#view tbody .who").nth(100)).to_be_focused()
