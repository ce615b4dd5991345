import hashlib
import sqlite3
import sys
from pathlib import Path

sys.tracebacklimit = 0
COLUMNS = {"accounts": ["id", "name"], "entries": ["id", "account_id", "cents", "memo"]}
ROWS = {"accounts": (25, "f841b052e1cae564"), "entries": (2000, "f2d927d359e63496")}

assert Path("repaired.db").is_file(), "There is no file repaired.db."
db = sqlite3.connect("repaired.db")
assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "The integrity check fails."
for table, (count, digest) in ROWS.items():
    columns = db.execute("SELECT name, pk FROM pragma_table_info(?)", [table]).fetchall()
    assert columns == [(name, name == "id") for name in COLUMNS[table]], f"{table} lacks its columns or key."
    rows = db.execute(f"SELECT * FROM {table} ORDER BY id").fetchall()
    assert len(rows) == count, f"{table} has {len(rows)} rows, not {count}."
    assert hashlib.sha256(repr(rows).encode()).hexdigest().startswith(digest), f"{table} has wrong values."
indexed = db.execute("SELECT name FROM pragma_index_info('entries_by_account')").fetchall()
assert indexed == [("account_id",)], "The index entries_by_account is missing."
