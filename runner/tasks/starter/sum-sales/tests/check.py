import json
import sys
from pathlib import Path

sys.tracebacklimit = 0
EXPECTED = {"east": 21364.63, "north": 28030.63, "south": 27985.19, "west": 31945.88}

totals = json.loads(Path("totals.json").read_text())
assert isinstance(totals, dict), "totals.json is not an object."
assert set(totals) == set(EXPECTED), f"The regions are {sorted(totals)}, not {sorted(EXPECTED)}."
for region, total in EXPECTED.items():
    assert abs(totals[region] - total) < 0.005, f"{region} is {totals[region]}, not {total}."
