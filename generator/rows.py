"""What one run adds to the tables of `sql/tables.sql`, as lines of JSON."""

import json
from collections import defaultdict
from typing import Any


class Rows:
    def __init__(self, run: int) -> None:
        self.run = run
        self.lines: dict[str, list[bytes]] = defaultdict(list)
        """By table."""

    def add(self, table: str, **columns: Any) -> None:
        self.lines[table].append(json.dumps({"run": self.run} | columns).encode())
