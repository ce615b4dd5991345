"""What one run adds to the tables of `sql/tables.sql`, as lines of JSON."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any


class Rows:
    """They lack the run's number until they are written, because that changes as other runs are added."""

    def __init__(self) -> None:
        self.tables: dict[str, list[bytes]] = defaultdict(list)

    def add(self, table: str, **columns: Any) -> None:
        self.add_lines(table, [json.dumps(columns).encode()])

    def add_lines(self, table: str, objects: Iterable[bytes]) -> None:
        self.tables[table] += (line[1:] for line in objects)

    def numbered(self, table: str, run: int) -> bytes:
        return (b'\n{"run":%d,' % run).join([b"", *self.tables[table]])
