"""Every export is opened and checked, and what the browser computes equals what Python does."""

import csv
import io
import shutil
from xml.etree import ElementTree

import markdown
import pytest
import yaml
from PIL import Image

from generator.base import wording
from generator.base.metrics import COST
from tests.browser.board import INDEX, move_to, open_panel, press
from tests.browser.reader import url_of
from tests.demo import IDS, MARKUP, TASKS, write_demo
from tests.sites import SiteFolder

SCORES = ("solid", "worst", "average", "best", "ceiling", "ci_low", "ci_high", "pass_at_k", "pass_hat_k")
VIEWS = ("rows", "columns", "scatter", "table", "runs")


def export(page, kind):
    open_panel(page, "Share")
    with page.expect_download() as download:
        press(page, kind)
    return download.value.path().read_bytes()


def table_of(page):
    return list(csv.DictReader(io.StringIO(export(page, "CSV table").decode("utf-8-sig"))))


def assert_equal_scores(table, site):
    exported = {row["entry_id"]: row for row in table}
    rows = site.query("from entries")
    assert exported.keys() == {row["entry_id"] for row in rows}
    for row in rows:
        found = [float(exported[row["entry_id"]][name] or "nan") for name in SCORES]
        wanted = [float("nan") if row[name] is None else row[name] for name in SCORES]
        assert found == pytest.approx(wanted, abs=1e-9, nan_ok=True)


def grade_only(site, benchmark, chosen, **more):
    """Python's answer for a subset: the same runs, on a benchmark whose other tasks have no grader."""
    path = site.root / f"content/benchmarks/{benchmark}.yaml"
    file = yaml.safe_load(path.read_text())
    tasks = [task | {"graded": chosen(task)} for task in file["tasks"]]
    site.write(f"content/benchmarks/{benchmark}.yaml", file | {"tasks": tasks} | more)


@pytest.mark.parametrize(
    ("weights", "subsets"),
    [
        ("equal", {"task=task-1&task=task-10": 2}),
        ("family", {"task=task-3": 1, "task=task-2&category=files": 3, "category=network": 9}),
    ],
)
def test_scores_on_a_subset_equal_pythons(visit, tmp_path, weights, subsets):
    site = write_demo(tmp_path)
    shutil.rmtree(site.root / "results/demo/small-short")
    families = [{"name": name, "family": "files" if n < 3 else "network"} for n, name in enumerate(TASKS)]
    site.add_benchmark(families, k=3, weights=weights)
    site.run("build")
    reader = visit(site)
    for query, size in subsets.items():
        wanted = {pair.partition("=")[2] for pair in query.split("&")}
        grade_only(site, "demo", lambda task, wanted=wanted: bool(wanted & {task["name"], task["family"]}))
        table = table_of(reader.go(f"{INDEX}?{query}"))
        assert {row["tasks"] for row in table} == {str(size)}
        assert_equal_scores(table, site)


def test_real_scores_on_a_subset_equal_pythons(wolfbench, visit, tmp_path):
    [facts] = wolfbench.query(
        "select (select list(task order by task) from tasks) tasks, "
        "list(run_id) uncounted from runs where not counted"
    )
    tasks, runs = facts["tasks"][::3], facts["uncounted"]
    page = visit(wolfbench).open(
        "boards/terminal-bench-2.0/index.html?" + "&".join(f"task={task}" for task in tasks)
    )
    site = SiteFolder(
        shutil.copytree(wolfbench.root, tmp_path / "site", ignore=shutil.ignore_patterns("public"))
    )
    site.write(
        "content/curation.yaml",
        {"exclusions": [{"match": {"run": runs}, "reason": "As on the whole board."}]},
    )
    grade_only(site, "terminal-bench-2.0", lambda task: task["name"] in tasks, counting="off")
    assert_equal_scores(table_of(page), site)


def test_real_numbers_are_written_as_python_writes_them(wolfbench, visit):
    page = visit(wolfbench).open("boards/terminal-bench-2.0/index.html?view=table")
    cells = page.locator("#view tbody tr").evaluate_all(
        "rows => rows.map(r => [...r.cells].slice(1).map(c => c.textContent))"
    )
    for shown, m in zip(cells, wolfbench.query("from entries"), strict=True):
        assert shown[:8] == [
            str(m["position"]),
            wording.rank(m),
            *(wording.points(m[name]) for name in SCORES[:5]),
            wording.interval(m),
        ]
        usage = [
            wording.tokens(m["input_tokens"]),
            wording.tokens(m["output_tokens"]),
            wording.duration(m["seconds"]),
        ]
        assert [text.lstrip("~") for text in shown[-4:-1]] == usage and shown[-1] == COST.text(m)


def test_csv_holds_the_view_and_no_formula(demo, visit):
    reader = visit(demo)
    rows = table_of(reader.open(f"{INDEX}?metrics=best&sort=cost&hide={IDS['big']}"))
    assert [row["entry_id"] for row in rows] == [
        IDS[name] for name in ("small", "markup", "beta", "thinking", "once")
    ]
    assert "best" in rows[0] and "solid" not in rows[0]
    assert (rows[0]["set.parser"], rows[0]["cost_usd"], rows[-1]["cost_usd"]) == ("xml", "1.2", "")
    assert (rows[1]["model"], rows[1]["variant"]) == ("'=" + MARKUP, MARKUP)
    runs = {row["run_id"]: row for row in table_of(reader.go(INDEX + "?view=runs"))}
    assert {id: row["counted"] for id, row in runs.items()} == {
        r["run_id"]: str(r["counted"]).lower() for r in demo.query("from runs")
    }


def test_markdown_renders_as_the_table(demo, demo_entries, visit):
    page = visit(demo).open(INDEX + "?unit=tasks")
    html = markdown.markdown(export(page, "Markdown table").decode(), extensions=["tables"])
    document = ElementTree.fromstring(f"<div>{html}</div>")
    rows = [[cell.text for cell in row] for row in document.iter("tr")]
    best = next(iter(demo_entries.values()))
    assert rows[0][:4] == ["Entry", "Position", "Possible ranks", "Solid"] and len(rows) == 7
    assert rows[1][3] == str(round(best["solid"] * len(TASKS)))
    assert rows[5][0] == f"={MARKUP} · {MARKUP} · {MARKUP}"
    assert [a.get("href") for a in document.iter("a")] == [url_of(page)]


def test_images_hold_title_legend_link_and_entries(demo, visit):
    page = visit(demo).open(INDEX)
    for view in VIEWS:
        move_to(page, f"?view={view}&hide={IDS['small']}")
        image = ElementTree.fromstring(export(page, "SVG image"))
        texts = [element.text for element in image.iter("{http://www.w3.org/2000/svg}text")]
        assert texts[0] == "Demo · Agent leaderboard" and texts[1].startswith("5 of 6 entries, 12 tasks")
        assert {"alpha", "beta", MARKUP} <= set(texts) and url_of(page) in "".join(filter(None, texts))
        assert any(text.startswith("big") for text in filter(None, texts))
        assert view not in ("rows", "columns") or {"Solid", "Ceiling", "95% interval"} <= set(texts)
        assert not [element for element in image.iter() if "img" in element.tag or "script" in element.tag]

        png = Image.open(io.BytesIO(export(page, "PNG image"))).convert("RGB")
        assert png.size == (2 * int(image.get("width")), 2 * int(image.get("height")))
        colours = {colour for _, colour in png.getcolors(1_000_000)}
        assert png.getpixel((2, 2)) == (255, 255, 255) and {(0, 114, 178), (213, 94, 0)} <= colours


def test_a_dark_image_shades_a_sites_own_colour(site, visit):
    site.write("content/site.yaml", {"colours": {"series_1": "#004080"}})
    site.add_benchmark(["a"])
    for run in ("one", "two"):
        site.add_run(run, {"agent": "one"}, {"a": 1})
    site.run("build")
    image = ElementTree.fromstring(export(visit(site, color_scheme="dark").open(INDEX), "SVG image"))
    # The dark theme lightens the colour. Solid has all of that, and Ceiling 19% of it over the card.
    assert {"rgb(77, 121, 166)", "rgb(33, 45, 59)"} <= {element.get("fill") for element in image.iter()}


def test_the_image_and_the_link_can_be_copied(demo, visit):
    page = visit(demo, permissions=["clipboard-read", "clipboard-write"]).open(INDEX + "?agent=beta")
    for action, message, check in (
        (
            "Copy link",
            "Copied the link",
            "navigator.clipboard.readText().then(text => text === location.href)",
        ),
        (
            "Copy image",
            "Copied the image",
            "navigator.clipboard.read().then(([item]) => item.types[0] === 'image/png')",
        ),
    ):
        open_panel(page, "Share")
        press(page, action)
        page.get_by_text(message).wait_for()
        assert page.evaluate(check)
