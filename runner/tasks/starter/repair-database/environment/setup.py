"""Writes a ledger, then wipes the file's header and the root page of its largest table."""

import random
import sqlite3

PAGE = 2048
SCHEMA = """
CREATE TABLE accounts (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE entries (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL, cents INTEGER NOT NULL, memo TEXT);
CREATE INDEX entries_by_account ON entries (account_id);
"""

rng = random.Random(17)
accounts = [(n, f"Account {rng.randrange(10**6):06}") for n in range(1, 26)]
entries = [
    (
        n * 3 + rng.randrange(3),
        rng.randint(1, 25),
        rng.choice([0, 1, rng.randint(-200, 200), rng.randint(-(10**10), 10**10)]),
        rng.choice([None, "rent", "café", f"invoice {rng.randrange(10**5)}"]),
    )
    for n in range(1, 2001)
]

db = sqlite3.connect("ledger.db")
db.executescript(f"PRAGMA page_size = {PAGE}; PRAGMA auto_vacuum = NONE; {SCHEMA}")
db.executemany("INSERT INTO accounts VALUES (?, ?)", accounts)
db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", entries)
db.commit()
(root,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'entries'").fetchone()
db.close()

with open("ledger.db", "r+b") as file:
    file.write(bytes(100))
    file.seek((root - 1) * PAGE)
    file.write(bytes(PAGE))
