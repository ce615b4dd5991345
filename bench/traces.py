"""Main-thread time to open, search and page through a trace of 10,000 steps, against one of 100.

Run it as `python -m bench.traces`.
"""

import json
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from bench.browser import launch
from bench.measure import check, proofboard, seconds, spread

SHORT, LONG = 100, 10_000
REPEATS = 5
MOST_RATIO = 10
"""For a hundred times the steps."""


def write_site(site: Path) -> None:
    seconds(proofboard(site, "init"))
    folder = site / "results/bench/one"
    folder.mkdir(parents=True)
    for size in (SHORT, LONG):
        steps = [
            {
                "step_id": n,
                "source": "agent",
                "message": f"Building part {n}, and reading its warnings.",
                "tool_calls": [{"function_name": "Bash", "arguments": {"command": f"make part-{n}"}}],
                "observation": {"results": [{"content": f"src/part_{n}.c: warning: unused name\n" * 25}]},
                "metrics": {"prompt_tokens": 40 * n, "completion_tokens": 30 + n % 97},
            }
            for n in range(1, size + 1)
        ]
        (folder / f"{size}.json").write_text(json.dumps({"steps": steps}))
    episodes = [{"task": str(size), "score": 1, "trace": f"{size}.json"} for size in (SHORT, LONG)]
    run = {"schema_version": 1, "benchmark": "bench", "id": "one", "settings": {"agent": "bench"}}
    (folder / "run.json").write_text(json.dumps(run | {"episodes": episodes}))
    (site / "content/benchmarks").mkdir(exist_ok=True)
    (site / "content/benchmarks/bench.yaml").write_text(f'tasks: ["{SHORT}", "{LONG}"]\n')
    seconds(proofboard(site, "build"))


def visit(browser: Browser, address: str) -> dict[str, float]:
    """Milliseconds of processor time on the main thread, for each thing that a reader does."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    times: dict[str, float] = {}

    def note(action: str) -> None:
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        metrics = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
        times[action] = metrics["TaskDuration"] * 1000 - sum(times.values())

    page.goto(address)
    page.wait_for_selector(".trace-step")
    note("open")
    for action, words in (("first search", "warning"), ("next search", "unused")):
        page.fill("#trace-tools input", words)
        note(action)
    page.dispatch_event(".trace-bar .button:last-child", "click")
    note("next page")
    page.close()
    return times


def main() -> bool:
    times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        write_site(Path(scratch))
        viewer = Path(scratch, "public/boards/bench/trace.html").as_uri()
        browser = launch(playwright)
        for size in (SHORT, LONG) * REPEATS:
            for action, spent in visit(browser, f"{viewer}?run=one&task={size}").items():
                times[action][size].append(spent)
    met = []
    for action, spent_by_size in times.items():
        short, long = spent_by_size[SHORT], spent_by_size[LONG]
        print(f"{action}: {spread(long, 0)} ms at {LONG:,} steps, {spread(short, 0)} ms at {SHORT}")
        met.append(check(action, statistics.median(long) / statistics.median(short), MOST_RATIO, "times"))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
