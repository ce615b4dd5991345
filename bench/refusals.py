"""The time and memory that it takes to refuse a hostile file. Run: python -m bench.refusals [CASE...]"""

import gzip
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench.measure import proofboard
from bench.table_files import as_csv, episodes, sparse_ods, sparse_xlsb, sparse_xlsx, workbook

MOST_SECONDS, MOST_MEGABYTES = 2, 500
MOST_SECONDS_FOR_A_TABLE = 10
"""A table shows that it is too large only once a million rows are read."""
MOST_FOR_A_SPARSE_SHEET = 5, 1_000
"""Such a sheet is read until it has taken too much memory."""
MB = 1_000_000
RUN, TRACE, YAML = "results/demo/r/run.json", "results/demo/r/t.json", "content/curation.yaml"
_HEAD = b'{"schema_version": 1, "benchmark": "demo", "id": "r", "settings": {"agent": "a"}, "episodes": ['
_HEADINGS = b"model,task,score\n"
_FAR_CELLS = '<row r="1"><c r="A1"><v>1</v></c></row><row r="900000"><c r="CV900000"><v>1</v></c></row>'
_SHARED_CELL = '<row><c t="s"><v>0</v></c></row>'


def _wide(columns: int) -> bytes:
    return _HEADINGS.strip() + b"".join(b",x%d" % n for n in range(columns - 3)) + b"\n"


def _header(name: str, size: int = 0, kind: bytes = tarfile.REGTYPE) -> bytes:
    info = tarfile.TarInfo(name)
    info.size, info.type = size, kind
    return info.tobuf()


def _zeros(megabytes: int) -> bytes:
    return gzip.compress(bytes(10 * MB)) * (megabytes // 10)


def _aliases() -> bytes:
    return b"a0: &a0 x\n" + b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(60))


def _zip_flood() -> bytes:
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w") as zipped:
            for number in range(160_000):
                zipped.writestr(str(number), b"")
        file.seek(0)
        return file.read()


# The file to write, and its bytes. An archive or a table is imported; anything else is validated.
CASES: dict[str, tuple[str, Callable[[], bytes]]] = {
    "oversized": (RUN, lambda: bytes(101 * MB)),
    "deep": (RUN, lambda: b"[" * 99 * MB),
    "tiny-values": (RUN, lambda: _HEAD + b"0," * 49 * MB + b"0]}"),
    "many-mistakes": (RUN, lambda: _HEAD + b"{}," * 199_000 + b"{}]}"),
    "tiny-steps": (TRACE, lambda: b'{"steps": [' + b"{}," * 33 * MB + b"{}]}"),
    "deep-yaml": (YAML, lambda: b"[" * 4 * MB),
    "yaml-values": (YAML, lambda: b"[" + b"0," * 2 * MB + b"0]"),
    "yaml-aliases": (YAML, _aliases),
    "bomb": ("a.tar.gz", lambda: gzip.compress(_header("zeros", 4_000 * MB)) + _zeros(4_000) + bytes(9 * MB)),
    "header-bomb": ("a.tar.gz", lambda: gzip.compress(_header("x", 2_000 * MB, b"L")) + _zeros(2_000)),
    "empty-members": (
        "a.tar.gz",
        lambda: gzip.compress(b"".join(_header(str(n)) for n in range(10_000))) * 200,
    ),
    "zip-members": ("a.zip", _zip_flood),
    "outside": ("a.tar.gz", lambda: gzip.compress(_header("../outside") + bytes(1024))),
    "tiny-rows": ("a.csv", lambda: _HEADINGS + b"m,t,1\n" * 16 * MB),
    "empty-rows": ("a.csv", lambda: _HEADINGS + b"\n" * 99 * MB),
    "many-cells": ("a.csv", lambda: _wide(200) + b"m,t,1%s\n" % (b",1" * 197) * 240_000),
    "many-columns": ("a.csv", lambda: _wide(MB)),
    "long-line": ("a.csv", lambda: _HEADINGS + b"m,t," + b"x" * 99 * MB),
    "long-cell": ("a.csv", lambda: _HEADINGS + b'm,t,"' + (b"x" * 98 + b"\n") * MB + b'"'),
    "long-run": ("a.csv", lambda: as_csv(episodes(1, 1, 100_000, amounts=False))),
    "many-entries": ("a.csv", lambda: as_csv(episodes(MB, 1, 1, amounts=False))),
    "many-tasks": ("a.csv", lambda: as_csv(episodes(1, 1, MB, amounts=False))),
    "many-runs": ("a.csv", lambda: _HEADINGS + b"m,t,1\n" * 100_000),
    "json-rows": ("a.json", lambda: b"[" + b"1," * 4_900_000 + b"1]"),
    "json-lines": ("a.jsonl", lambda: b'{"task":"t","score":1}\n' * 4 * MB),
    "json-keys": ("a.jsonl", lambda: b"".join(b'{"k%d":1}\n' % n for n in range(MB))),
    "sheet-bomb": ("a.xlsx", lambda: workbook("<row><c><v>1</v></c></row>" * 8 * MB)),
    "far-cell": ("a.xlsx", lambda: workbook(_FAR_CELLS)),
    "sparse-xlsx": ("a.xlsx", lambda: sparse_xlsx(900_000, 100)),
    "sparse-xlsb": ("a.xlsb", lambda: sparse_xlsb(900_000, 100)),
    "sparse-ods": ("a.ods", lambda: sparse_ods(900_000, 100)),
    "shared-text": ("a.xlsx", lambda: workbook(_SHARED_CELL * 100_000, f"<si><t>{'x' * 30_000}</t></si>")),
}


def _write(case: str, site: Path) -> None:
    name, make = CASES[case]
    files = {"content/benchmarks/demo.yaml": b"tasks: [a]", TRACE: b'{"steps": []}'}
    files |= {RUN: _HEAD + b'{"task": "a", "score": 1, "trace": "t.json"}]}', name: make()}
    for own, data in files.items():
        (site / own).parent.mkdir(parents=True, exist_ok=True)
        (site / own).write_bytes(data)


def measure(case: str, site: Path) -> bool:
    with ProcessPoolExecutor(
        1
    ) as pool:  # A child's peak memory starts at its parent's, which must stay small.
        pool.submit(_write, case, site).result()
    name = CASES[case][0]
    command = proofboard(
        site, *(["validate"] if "/" in name else ["import", str(site / name), "--benchmark=b"])
    )
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdout
        said = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    wall, megabytes = time.perf_counter() - start, used.ru_maxrss * 1024 / MB
    is_refused = os.waitstatus_to_exitcode(status) == 1 and said.startswith("error: ")
    allowed = MOST_SECONDS_FOR_A_TABLE if name in ("a.csv", "a.json", "a.jsonl") else MOST_SECONDS
    allowed, room = MOST_FOR_A_SPARSE_SHEET if case.startswith("sparse") else (allowed, MOST_MEGABYTES)
    is_met = is_refused and wall <= allowed and megabytes <= room
    figures = f"{wall:5.2f} s ({used.ru_utime + used.ru_stime:.2f} s of CPU) {megabytes:4.0f} MB"
    cause = said.replace(str(site), "").partition("\n")[0][:90]
    print(f"{case:14} {figures}  {'met' if is_met else 'MISSED':6}  {cause}", flush=True)
    return is_met


def main() -> None:
    results = []
    for case in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(measure(case, Path(scratch)))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
