"""Importing a large table, and tables just inside each limit. Run: python -m bench.tables [CASE...]"""

import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench.measure import baseline, check, proofboard, seconds, unpack_real_runs, watch
from bench.table_files import as_csv, as_json, as_json_lines, as_workbook, episodes

USUAL = "half-a-million.csv"
CASES: dict[str, Callable[[], bytes]] = {
    USUAL: lambda: as_csv(episodes(100, 5, 1_000)),
    "rows.csv": lambda: as_csv(episodes(200, 5, 1_000)),
    "cells.csv": lambda: as_csv(episodes(25, 2, 1_000, metrics=192)),
    "entry.csv": lambda: as_csv(episodes(2, 5, 16_000, metrics=5)),
    "entries.csv": lambda: as_csv(episodes(8, 5, 25_000, metrics=1)),
    "run.csv": lambda: as_csv(episodes(1, 1, 80_000)),
    "runs.csv": lambda: as_csv(episodes(10, 2_000, 10)),
    "long-cells.csv": lambda: (
        b"model,task,score,log\n" + b"".join(b"m,t%d,1,%s\n" % (task, b"x" * 9_900_000) for task in range(10))
    ),
    "rows.jsonl": lambda: as_json_lines(episodes(200, 5, 1_000, amounts=False)),
    "values.json": lambda: as_json(episodes(124, 5, 1_000)),
    "sheet.xlsx": lambda: as_workbook(episodes(90, 5, 1_000)),
}


def measure(case: str, scratch: Path) -> list[bool]:
    (table := scratch / case).write_bytes(CASES[case]())
    seconds(proofboard(site := scratch / "site", "init"))
    wall, memory = watch(command := proofboard(site, "import", table, "--benchmark", "b"))
    met = [check(f"{case}, in {wall:.0f} s", memory, 500 if case == USUAL else 1_000, "MB")]
    if case == USUAL:
        jobs = unpack_real_runs(scratch)
        base = statistics.median(seconds(baseline(jobs)) for _ in range(3))
        met.append(check(case, wall / base, 4.5, "times the baseline"))
    else:
        wall, memory = watch(command)
        met.append(check(f"{case} again, in {wall:.0f} s", memory, 1_000, "MB"))
    return met


def main() -> None:
    met = []
    for case in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            met += measure(case, Path(scratch))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
