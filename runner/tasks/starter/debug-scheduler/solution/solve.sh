#!/bin/bash
set -euo pipefail
cd /app
python3 - <<'EOF'
from pathlib import Path

source = Path("slots.py").read_text()
for wrong, right in {
    "sorted(busy)": "sorted(busy, key=lambda meeting: minutes(meeting[0]))",
    "cursor = end": "cursor = max(cursor, end)",
    "(cursor, start)": "(cursor, min(start, closes))",
    "end - start > length": "end - start >= length",
    "{total // 60 % 24:02}": "{total // 60:02}",
    "        gaps.append((cursor, min": "        if start == end:\n            continue\n        gaps.append((cursor, min",
}.items():
    source = source.replace(wrong, right)
Path("slots.py").write_text(source)
EOF
