import json
import sys
from pathlib import Path

sys.tracebacklimit = 0
EXPECTED = {
    "/cart": {"finished": 468, "unfinished": 18, "p95_ms": 42515},
    "/login": {"finished": 489, "unfinished": 16, "p95_ms": 51278},
    "/search": {"finished": 492, "unfinished": 17, "p95_ms": 59632},
}

report = json.loads(Path("report.json").read_text())
assert set(report) == set(EXPECTED), f"The routes are {sorted(report)}, not {sorted(EXPECTED)}."
for route, figures in EXPECTED.items():
    for name, wanted in figures.items():
        got = report[route].get(name)
        allowed = 1 if name == "p95_ms" else 0  # Seconds held as floats can lose a millisecond.
        assert got is not None and abs(got - wanted) <= allowed, f"{name} of {route} is {got}, not {wanted}."
