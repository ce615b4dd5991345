"""From a bar to a step, on traces that real harnesses wrote."""

import json

from playwright.sync_api import expect

from tests.browser.reader import url_of
from tests.trace_sites import VIEWER


def walk(reader, board, entry, task):
    """Three clicks: the bar, the episode's square, the step."""
    page = reader.go(f"boards/{board}/index.html")
    page.locator(f"#rows [data-entry^='{entry}'] .bar").first.click()
    page.locator(".padded .grid li", has_text=task).locator(".cell").first.click()
    page.locator(".trace-outline .from-agent a").first.click()
    expect(page.locator(".trace-step[aria-current]")).to_contain_text("Agent")
    assert "&step=" in url_of(page)
    return page


def test_imported_harbor_jobs(site, data, visit):
    site.run("import", data / "samples/harbor-generated")
    assert "trace viewer" not in site.run("build").stderr
    reader = visit(site)
    page = walk(reader, "alpha", "claude-code", "write-file")
    expect(page.locator(".is-command").first).to_be_visible()
    page = walk(reader, "beta", "terminus-2-mock-good-06f73b97", "greet")
    expect(page.locator(".trace-step.from-heading", has_text="Subagent").first).to_be_visible()
    expect(page.locator(".trace-step.from-heading", has_text="Continuation 1")).to_be_visible()
    expect(page.locator(".from-problem")).to_have_count(0)
    page = walk(reader, "steps", "terminus-2", "three-steps")
    expect(page.locator(".trace-step.from-heading", has_text="Stage")).to_have_count(3)


def test_claude_code_traces_and_harbor_goldens(site, data, visit):
    traces = {}
    for n, path in enumerate(sorted((data / "samples/atif").glob("*/*.json"))):
        is_continuation = ".cont-" in path.name
        name = "trajectory.cont-1.json" if is_continuation else path.name
        site.write(f"results/demo/one/{name}", path.read_bytes())
        if not is_continuation:
            traces[f"task-{n}"] = path
    site.add_benchmark(traces)
    site.add_run("one", {"agent": "real"}, {t: {"score": 1, "trace": p.name} for t, p in traces.items()})
    site.run("build")
    reader = visit(site)
    page = walk(reader, "demo", "real", "task-1")
    with page.expect_download() as saved:
        page.get_by_text("Download", exact=True).click()
        page.get_by_role("button", name="trajectory_pass.json").click()
    assert json.loads(saved.value.path().read_bytes()) == json.loads(traces["task-1"].read_bytes())
    for task, path in traces.items():
        page.goto(f"{reader.base}{VIEWER}?run=one&task={task}")
        steps = json.loads(path.read_bytes())["steps"]
        expect(page.locator(f".trace-step[data-step='{len(steps)}']")).to_be_visible()
        calls = [call["function_name"] for step in steps for call in step.get("tool_calls") or ()]
        assert page.locator(".trace-call > p > b").all_inner_texts()[: len(calls)] == calls
