import random
import sqlite3
import sys
from pathlib import Path

sys.tracebacklimit = 0
SCHEMA = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL, status TEXT NOT NULL);
CREATE TABLE items (order_id INTEGER NOT NULL, quantity INTEGER NOT NULL, unit_cents INTEGER NOT NULL);
CREATE TABLE refunds (order_id INTEGER NOT NULL, cents INTEGER NOT NULL);
"""

rng = random.Random(5)
db = sqlite3.connect(":memory:")
db.executescript(SCHEMA)
names = {n: rng.choice(["Ada", "Bo", "Carla", "Dev"]) for n in range(1, 41)}
spent = dict.fromkeys(names, 0)
db.executemany("INSERT INTO customers VALUES (?, ?)", names.items())
for order in range(1, 91):
    customer, status = rng.randint(1, 36), rng.choice(["shipped", "open", "cancelled"])
    items = [(order, rng.randint(1, 3), rng.choice([500, 1250])) for _ in range(rng.randint(1, 4))]
    refunds = [(order, rng.choice([50, 100])) for _ in range(rng.randint(0, 3))]
    db.execute("INSERT INTO orders VALUES (?, ?, ?)", (order, customer, status))
    db.executemany("INSERT INTO items VALUES (?, ?, ?)", items)
    db.executemany("INSERT INTO refunds VALUES (?, ?)", refunds)
    if status != "cancelled":
        spent[customer] += sum(n * cents for _, n, cents in items) - sum(cents for _, cents in refunds)

expected = [(n, names[n], spent[n]) for n in sorted(names, key=lambda n: (-spent[n], n))]
rows = db.execute(Path("query.sql").read_text()).fetchall()
assert len(rows) == len(expected), f"{len(rows)} rows came back for {len(expected)} customers."
for place, (row, wanted) in enumerate(zip(rows, expected, strict=True), 1):
    assert row == wanted, f"Row {place} is {row}, not {wanted}."
