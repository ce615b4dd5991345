"""Connects to DuckDB, and runs the files of `sql/`.

The facts are in the schema `stored`, and what `database.py` works out from them in `computed`, where our own
queries look. Users' queries look in `main`.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

import duckdb

from generator.base.ranks import Columns
from generator.base.student import Numbers
from generator.db import amounts
from runner.base.problems import refuse
from runner.records.rates import Rates, list_price

SQL = Path(__file__).parent.parent / "sql"
_OUR_SCHEMA = "USE site.computed;"

Row = dict[str, Any]


class Connection:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        # One thread adds floating-point numbers in one order, which makes builds repeatable. With none for
        # I/O either, DuckDB has no thread of its own, so the process pool can be started beside it.
        config: dict[str, Any] = {"threads": 1, "async_threads": 0, "temp_directory": str(scratch / "spill")}
        config |= {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        self._connection = duckdb.connect(config=config | {"python_enable_replacements": False})
        self._connection.execute("SET enable_progress_bar = false")
        # In a file, a large table is compressed as it is written. Nothing has to outlast the connection.
        path = literal(str(scratch / "site.duckdb"))
        self._connection.execute("PRAGMA disable_checkpoint_on_shutdown; SET checkpoint_threshold = '1TB'")
        self._connection.execute("SET write_buffer_row_group_count = 1")
        self._connection.execute(f"ATTACH {path} AS site (RECOVERY_MODE no_wal_writes); USE site")
        self._connection.execute(_text("tables") + _text("statistics") + _OUR_SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self._connection.close()
        if isinstance(error, duckdb.IOException):
            raise OSError(None, str(error).partition("\n")[0]) from None

    def insert(self, table: str, rows: Iterable[Row]) -> None:
        """Sends the rows as one JSON text, which is far faster than one by one. Unknown keys are ignored."""
        if listed := list(rows):
            select = "SELECT unnest(from_json(?, ?), max_depth := 2)"
            texts = [json.dumps(listed), json.dumps([self._types(table)])]
            self._connection.execute(f"INSERT INTO stored.{table} {select}", texts)

    def _copy(self, table: str, paths: list[Path]) -> None:
        """Reads files with declared columns, so that no type is guessed."""
        source = "read_json(?, format = 'newline_delimited', columns = ?)"
        self._connection.execute(
            f"INSERT INTO stored.{table} FROM {source}", [list(map(str, paths)), self._types(table)]
        )

    def _types(self, table: str) -> dict[str, str]:
        empty = self._connection.sql(f"FROM stored.{table}")
        return dict(zip(empty.columns, map(str, empty.types), strict=True))

    def seal(self, output: Path | None = None) -> None:
        """Ends all access to settings and to files outside `output`, for our queries and users' alike."""
        if output:
            self._connection.execute(f"SET allowed_directories = [{literal(str(output.resolve()))}]")
        self._connection.execute("SET enable_external_access = false; SET lock_configuration = true")

    def define(self, name: str, *, keep: bool = True) -> None:
        """Makes a table of the SELECT in `sql/<name>.sql`, or without `keep` a view."""
        self._connection.execute(f"CREATE {'TABLE' if keep else 'VIEW'} computed.{name} AS {_text(name)}")

    def run_file(self, name: str, **fillings: str) -> None:
        self._connection.execute(_text(name, **fillings))

    def add_function(self, name: str, function: Callable[..., Any], takes: list[str], gives: str) -> None:
        """Lets SQL call `function`. `takes` and `gives` are SQL types."""
        self._connection.create_function(name, function, list(takes), gives)

    def insert_columns(self, table: str, columns: Columns) -> None:
        self._connection.register("columns", columns)
        self._connection.execute(f"INSERT INTO stored.{table} BY NAME FROM columns")
        self._connection.unregister("columns")

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        cursor = self._connection.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def column(self, sql: str, *parameters: object) -> Numbers:
        [numbers] = self._connection.execute(sql, parameters).fetchnumpy().values()
        return numbers

    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            cursor.execute(_OUR_SCHEMA + sql)
            while rows := cursor.fetchmany(10_000):
                yield from rows

    def execute(self, sql: str) -> None:
        self._connection.execute(sql)

    def columns(self, view: str) -> dict[str, str]:
        """Returns the type of each column of a view that users query."""
        return {name: kind for name, kind, *_ in self.stream(f"DESCRIBE main.{view}")}

    def ask(self, sql: str) -> tuple[list[str], list[Row]]:
        """Answers a user's query, if it only reads. Returns the column names and the rows."""
        remedy = "`proofboard query 'show tables'` lists the views, and `describe VIEW` their columns."
        cursor = self._connection.cursor().execute("USE site")
        try:
            statements = cursor.extract_statements(sql)
            if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
                raise refuse("query", "is not a single SELECT statement", "Queries can only read.")
            relation = cursor.sql(sql).select("*")
            # Reading a time with a zone would need pytz.
            columns = [
                f"#{position}" + ("::VARCHAR" if "WITH TIME ZONE" in str(kind) else "")
                for position, kind in enumerate(relation.types, 1)
            ]
            rows = relation.select(", ".join(columns)).fetchall()
        except duckdb.Error as error:
            cause = " ".join(str(error).partition("\nLINE")[0].split()).rstrip(".")
            raise refuse("query", cause, remedy) from None
        names = relation.columns
        names = [f"{name}_{n}" if (n := names[:i].count(name)) else name for i, name in enumerate(names)]
        return names, [dict(zip(names, row, strict=True)) for row in rows]


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _text(name: str, **fillings: str) -> str:
    """Reads a file of `sql/`, and fills in the price formula and the amounts of `base/metrics.py`."""
    text = (SQL / f"{name}.sql").read_text(encoding="utf-8")
    for key, filling in (amounts.fillings() | {"list_price": _list_price()} | fillings).items():
        text = text.replace(f"${key}", filling)
    return text


@cache
def _list_price() -> str:
    """Writes the price formula in SQL, over the columns of an episode and of its run's prices."""
    column = duckdb.ColumnExpression
    rates = SimpleNamespace(**{rate.name: column(rate.name) for rate in fields(Rates)})
    cached, writes = (
        duckdb.SQLExpression(f"coalesce({name}_tokens, 0)") for name in ("cached", "cache_write")
    )
    return str(list_price(rates, column("input_tokens"), cached, writes, column("output_tokens")))
