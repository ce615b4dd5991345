#!/bin/bash
set -euo pipefail
cd /app
python3 - <<'EOF'
import gzip, json, math, re
from datetime import datetime, timedelta
from pathlib import Path

began, ended = {}, {}
for path in Path("logs").glob("*/*"):
    for line in (gzip.open if path.suffix == ".gz" else open)(path, "rt"):
        if found := re.match(r"(\S+) INFO begin id=(\w+) path=([^?\s]+)", line):
            began[found[2]] = datetime.fromisoformat(found[1]), found[3]
        elif found := re.match(r"(\S+) INFO end id=(\w+)", line):
            ended[found[2]] = datetime.fromisoformat(found[1])

report = {}
for route in {route for _, route in began.values()}:
    starts = {name: time for name, (time, path) in began.items() if path == route}
    took = sorted((ended[n] - starts[n]) // timedelta(milliseconds=1) for n in starts if n in ended)
    p95 = took[math.ceil(0.95 * len(took)) - 1]
    report[route] = {"finished": len(took), "unfinished": len(starts) - len(took), "p95_ms": p95}
json.dump(report, open("report.json", "w"))
EOF
