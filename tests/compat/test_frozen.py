"""What was written against a release keeps working. Add to these; never edit them."""

import json
from pathlib import Path

import pytest

from runner.records.store import read_run

ALPHA, BETA = "alpha-big-cfe40c85", "beta-c1f47968"


def test_records_open_whole(frozen):
    paths = list(frozen.root.glob("results/*/*/run.json"))
    assert len(paths) >= 2
    for path in paths:
        assert read_run(path).model_dump(mode="json", exclude_unset=True) == json.loads(path.read_text())
    assert frozen.run("validate", "--json").stdout.strip() == "[]"


@pytest.mark.parametrize(
    ("columns", "source", "row"),
    [
        (
            "benchmark, entry_id, run_id, task, score, outcome, input_tokens, cached_tokens, output_tokens, "
            "cost_usd, cost_estimated, seconds",
            "episodes where run_id = 'full' and task = 'a'",
            ["demo-1.0", ALPHA, "full", "a", 1, "timeout", 1000, 400, 50, pytest.approx(0.0023), True, 60],
        ),
        (
            "benchmark, entry_id, run_id, source, counted, reason, score",
            "runs where run_id = 'full'",
            ["demo-1.0", ALPHA, "full", "jobs/one", True, None, 0.5],
        ),
        (
            "benchmark, entry_id, agent, model, runs, solid, worst, average, best, ceiling, "
            "ci_low < average, ci_high > average, rank_low, rank_high",
            "entries where agent = 'beta'",
            ["demo-1.0", BETA, "beta", None, 1, 0.25, 0.25, 0.25, 0.25, 0.25, True, True, 1, 2],
        ),
    ],
)
def test_views(frozen, columns, source, row):
    assert [list(found.values()) for found in frozen.query(f"select {columns} from {source}")] == [row]


def test_show(frozen):
    first = json.loads(frozen.run("show", "demo-1.0", "--json").stdout)[0]
    assert (first["entry_id"], first["average"], first["settings"]["provider"]) == (ALPHA, 0.5, "google")


@pytest.mark.parametrize(
    ("query", "entries"),
    [
        ("", [ALPHA, BETA]),
        ("?agent=beta", [BETA]),
        ("?provider=gemini&set.parser=xml", [ALPHA]),
        ("?model=", [BETA]),
        ("?q=big&max_cost=1", [ALPHA]),
        ("?sort=solid&dir=asc&unit=tasks&metrics=solid,best", [BETA, ALPHA]),
        (f"?hide={ALPHA}", [BETA]),
        (f"?move={ALPHA}~&highlight={BETA}", [BETA, ALPHA]),
    ],
)
def test_board_urls(frozen, visit, query, entries):
    page = visit(frozen).open(f"boards/demo-1.0/index.html{query}")
    assert (
        page.locator("[data-entry]:visible").evaluate_all("rows => rows.map(r => r.dataset.entry)") == entries
    )


@pytest.mark.parametrize("path", [f"entries/{ALPHA}.html", "runs/full.html", "not-counted.html"])
def test_pages(frozen, path):
    assert (frozen.public / "boards/demo-1.0" / path).is_file()


def test_a_plan_makes_the_same_entries(frozen):
    rows = json.loads(frozen.run("run", Path(__file__).parent / "plan.yaml", "--dry-run", "--json").stdout)
    assert [(row["entry_id"], row["runs"], row["done"]) for row in rows] == [
        ("oracle-ec0097ff", 2, 0),
        ("terminal-small-ce6d7a3c", 2, 0),
    ]
