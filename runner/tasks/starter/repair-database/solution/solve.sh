#!/bin/bash
set -euo pipefail
cd /app
python3 - <<'EOF'
import sqlite3
from pathlib import Path

raw = Path("ledger.db").read_bytes()


def number(data, at, size=2):
    return int.from_bytes(data[at : at + size], "big")


def varint(data, at):
    value = 0
    while data[at] & 128:
        value, at = value << 7 | data[at] & 127, at + 1
    return value << 7 | data[at], at + 1


def rows(page, header=0):
    for cell in range(number(page, header + 3)):
        _, at = varint(page, number(page, header + 8 + 2 * cell))
        rowid, start = varint(page, at)
        length, at = varint(page, start)
        body, values = start + length, []
        while at < start + length:
            kind, at = varint(page, at)
            size = (kind - 12) // 2 if kind > 11 else [0, 1, 2, 3, 4, 6, 8, 8, 0, 0][kind]
            field, body = page[body : body + size], body + size
            whole = int.from_bytes(field, "big", signed=True)
            values.append(field.decode() if kind > 11 else {0: None, 9: 1}.get(kind, whole))
        yield rowid, values


# The schema's cells are packed against the end of the first page, which gives away the page size.
size = 1 << number(raw, 105).bit_length()
db = sqlite3.connect("repaired.db")
for _, values in rows(raw, 100):
    db.execute(values[4])
for at in range(size, len(raw), size):
    if raw[at] == 13:  # A table's leaf page.
        for rowid, values in rows(raw[at : at + size]):
            table = "accounts" if len(values) == 2 else "entries"
            db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", [rowid, *values[1:]])
db.commit()
EOF
