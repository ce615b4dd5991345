"""Main-thread time of a filter change, on the real board and on one of 700 entries.

Run with `uv run python -m bench.board`. The larger board repeats the real entries under other variants.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from bench.browser import launch
from bench.copies import variant_of
from bench.measure import check, proofboard, seconds, spread, unpack_real_runs

BENCHMARK = "terminal-bench-2.0"
ROUNDS = 10
# Each is done twice a round, which turns it on and off again.
_CHIP = "document.querySelector('#quick [value=openclaw]').click()"
_CHANGES = {
    "agent filter": _CHIP,
    "search": "search.value = search.value ? '' : 'opus'; search.dispatchEvent(new Event('input'))",
    "sort": "document.querySelector('#rows [data-sort=cost] button').click()",
}
_TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# The baseline: the plainest way to filter, which is to write the rows anew and lay them out.
_REWRITE = "{ const rows = document.getElementById('rows-body'); rows.innerHTML = rows.innerHTML }"


def grow(site: Path, entries: int) -> None:
    by_settings: dict[str, list[Path]] = {}
    for path in sorted(site.glob("results/*/*/run.json")):
        by_settings.setdefault(json.dumps(json.loads(path.read_text())["settings"]), []).append(path)
    originals = list(by_settings.values())
    for number in range(entries - len(originals)):
        for path in originals[number % len(originals)]:
            run = variant_of(path, number // len(originals))
            (folder := path.parent.with_name(run["id"])).mkdir()
            (folder / "run.json").write_text(json.dumps(run))


def milliseconds(browser: Browser, site: Path, query: str, change: str) -> list[float]:
    """Chromium's own count of main-thread CPU time: script, style, layout and paint."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto((site / "public" / "boards" / BENCHMARK / "index.html").as_uri() + query)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> float:
        page.evaluate(_TWO_FRAMES)
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(float(metric["value"]) for metric in metrics if metric["name"] == "TaskDuration")

    times = []
    for _ in range(2 * ROUNDS):
        before = spent()
        page.evaluate(change)
        times.append(spent() - before)
    page.close()
    return times


def measure(browser: Browser, site: Path, name: str, in_rows: float, in_any: float) -> bool:
    seconds(proofboard(site, "build"))
    baseline = statistics.median(milliseconds(browser, site, "", _REWRITE))
    print(f"{name}, baseline of rewriting the rows: {baseline:.1f} ms")
    cases = {title: ("", change) for title, change in _CHANGES.items()}
    cases |= {
        f"agent filter in {view}": (f"?view={view}", _CHIP)
        for view in ("columns", "scatter", "table", "runs")
    }
    slowest = {}
    for title, (query, change) in cases.items():
        times = milliseconds(browser, site, query, change)
        slower_way = max(statistics.median(times[0::2]), statistics.median(times[1::2]))
        # Tables keep the rows that they have drawn, so a first change can cost more than its repeats.
        print(
            f"  {title}: {spread(times, 1)} ms; slower way {slower_way:.1f} ({slower_way / baseline:.2f}x);"
            f" first time {max(times[:2]):.1f}"
        )
        slowest[title] = slower_way
    rows = max(slowest["agent filter"], slowest["search"])
    return check(f"{name}, slowest filter change in rows", rows, in_rows, "ms") & check(
        f"{name}, slowest in any view",
        max(time for title, time in slowest.items() if title != "sort"),
        in_any,
        "ms",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        site = Path(scratch, "site")
        seconds(proofboard(site, "init"))
        seconds(proofboard(site, "import", unpack_real_runs(Path(scratch))))
        browser = launch(playwright)
        met = measure(browser, site, "67 entries", 16, 30)
        grow(site, 700)
        met &= measure(browser, site, "700 entries", 100, 100)
    sys.exit(not met)


if __name__ == "__main__":
    main()
