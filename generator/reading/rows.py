"""What one run adds to the tables of `sql/tables.sql`, as lines of JSON."""

import json
from collections import defaultdict
from typing import Any


class Rows:
    """They lack the run's number until they are written, because that changes as other runs are added."""

    def __init__(self) -> None:
        self.tables: dict[str, bytearray] = defaultdict(bytearray)

    def add(self, table: str, **columns: Any) -> None:
        self.add_lines(table, json.dumps(columns).encode())

    def add_lines(self, table: str, objects: bytes) -> None:
        self.tables[table] += b"\n" + objects

    def numbered(self, table: str, run: int) -> bytearray:
        return self.tables[table].replace(b"\n{", b'\n{"run":%d,' % run)
