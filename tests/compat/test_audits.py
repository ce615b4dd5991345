"""Rulings that maintainers have written, and links to the Audit tab. Add to these; never edit one."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.sites import SiteFolder, contents

FROZEN = Path(__file__).parent / "audits"


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    site = SiteFolder(shutil.copytree(FROZEN, tmp_path_factory.mktemp("audited") / "site"))
    assert "warning" not in site.run("build").stderr
    return site


def test_rulings_change_every_metric_and_no_record(audited):
    def rows(sql):
        return [tuple(row.values()) for row in audited.query(sql)]

    assert rows(
        "SELECT task, score, original_score, ruling FROM episodes WHERE ruling NOTNULL ORDER BY 1"
    ) == [
        ("a b", 0, 1, "It copied the <expected> output."),
        ("e", 1, None, "The verifier crashed on a right answer."),
    ]
    assert rows("SELECT agent, average, solid, unscored FROM entries") == [
        ("honest", 0.5, 0.5, 0),
        ("cheat", 0.25, 0.25, 0),
    ]
    assert rows("SELECT run_id, task, audit, step, score, dismissed FROM flags") == [
        ("cheat", "a b", "tests", "3", 0, None),
        ("cheat", "c", "git_history", "2", 1, "This task needs the other branches."),
        ("honest", None, "mixed_versions", None, 0.5, None),
        ("honest", "d", "refusal", "2", 0, None),
    ]
    assert contents(audited.root / "results") == contents(FROZEN / "results")


def test_shared_links_lead_from_a_flag_to_its_step(audited, visit):
    (honest,) = audited.query("SELECT entry_id FROM runs WHERE run_id = 'honest'")
    reader = visit(audited)
    page = reader.context.new_page()
    for query, kinds in {
        "": ["Mixed versions", "Read the tests", "Refusal", "Future history"],
        "?passed=1": ["Future history"],
        f"?entry={honest['entry_id']}": ["Mixed versions", "Refusal"],
        "?kind=tests": ["Read the tests"],
    }.items():
        page.goto(f"{reader.base}boards/demo/audit.html{query}")
        expect(page.locator("#flags .badge")).to_have_text(kinds)
    expect(page.locator("#flags samp")).to_contain_text("<b>out</b>")
    page.get_by_role("link", name="a b, step 3").click()
    expect(page.locator(".trace-step[aria-current]")).to_contain_text("/tests/expected.txt")
    facts = page.locator(".trace-facts")
    for words in ("ruling: failed. Recorded: passed. It copied the <expected>", "Read the tests", "used cat"):
        expect(facts).to_contain_text(words)
    facts.get_by_role("link", name="Run 1").click()
    expect(page.locator("#rulings")).to_contain_text("It copied the <expected> output.")
    expect(page.locator("#episodes tr:target")).to_contain_text("ruled, was passed")
    page.locator("h1 a").click()
    expect(page.locator(".notice.warn")).to_contain_text("1 open flag")
