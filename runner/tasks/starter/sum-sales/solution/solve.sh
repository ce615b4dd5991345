#!/bin/bash
set -euo pipefail
cd /app
python3 - <<'EOF'
import collections, csv, json

totals = collections.Counter()
for row in csv.DictReader(open("sales.csv")):
    if row["status"] == "paid":
        totals[row["region"]] += float(row["amount"])
json.dump({region: round(total, 2) for region, total in totals.items()}, open("totals.json", "w"))
EOF
