import json
import random

import pytest

from generator import wording
from generator.metrics.database import Database, literal

# Halves, and the places where a unit or the number of digits changes.
EDGES = [1, 1.005, 1.05, 1.25, 2.5, 3.6, 6, 9.95, 9.995, 9.9995]
POWERS = {"tokens": range(15), "dollars": range(-6, 12), "duration": range(-4, 9)}


@pytest.mark.parametrize("name", POWERS)
def test_sql_writes_numbers_as_python_does(tmp_path, name):
    kind, draw = "BIGINT" if name == "tokens" else "DOUBLE", random.Random(1)
    digits = [*EDGES, *(round(draw.uniform(1, 10), draw.randrange(6)) for _ in range(100))]
    values = [float(f"{leading}e{power}") for leading in digits for power in POWERS[name]]
    if kind == "BIGINT":
        values = [int(value) + step for value in values for step in (-1, 0)]
    values += [0, None]
    with Database(tmp_path) as database:
        listed = f"{literal(json.dumps(values))}::JSON::{kind}[]"
        rows = database.rows(f"SELECT stored.{name}(n) AS text FROM unnest({listed}) t (n)")
    assert [row["text"] for row in rows] == list(map(getattr(wording, name), values))
