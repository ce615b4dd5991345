"""Writes the public views as CSV, Parquet and JSON, each file small enough for any host."""

import gzip
import shutil
from dataclasses import dataclass
from pathlib import Path

from generator.db.connection import literal
from generator.db.database import Database
from generator.pages.downloads.controls import clean_columns
from runner.base.files import MB

FOLDER = "data"
FORMATS = {"csv": "CSV", "parquet": "Parquet", "json": "JSON"}
MOST_BYTES = 8 * MB - 1
"""This is just short of where the build warns of the hosts' 10 MB."""
MOST_PLAIN_ROWS = 40_000
"""The CSV and JSON of a longer table are gzipped, which is too slow to do for all."""
_ROWS_A_PART = {"json": 20_000, "csv": 40_000, "json.gz": 250_000, "csv.gz": 250_000, "parquet": 200_000}
# Text is slow to write and large, so the rarer columns of the long tables are left to Parquet.
_PARQUET_ONLY = {
    "episodes": {
        *("error", "cache_write_tokens", "reasoning_tokens", "list_cost_usd", "started_at", "rewards"),
        *("retries", "trace", "trace_url", "verifier_output", "stages", "settings", "conditions"),
        *("original_score", "ruling", "grader", "changed", "test_report"),
    },
    "effects": {"predictions"},
}
_NEVER_A_FORMULA = ("benchmark", "entry_id", "run_id", "outcome")
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"


@dataclass(frozen=True)
class File:
    name: str
    size: int


@dataclass(frozen=True)
class Table:
    name: str
    rows: int
    columns: list[str]
    parquet_only: set[str]
    files: dict[str, list[File]]
    """Each format has one file, or several parts in order."""


def write_table(database: Database, public: Path, view: str) -> Table | None:
    """Returns None where the view has no rows."""
    [(rows,)] = database.stream(f"SELECT count(*) FROM main.{view}")
    if not rows:
        return None
    (folder := public.resolve() / FOLDER).mkdir(exist_ok=True)
    types = {name: kind for name, kind in database.columns(view).items() if name != "run"}
    rare = _PARQUET_ONLY.get(view, set())
    common = {name: kind for name, kind in types.items() if name not in rare}
    columns = clean_columns(database, view)
    files = {
        suffix: _write(
            database, folder, view, rows, columns, types if suffix == "parquet" else common, suffix
        )
        for suffix in FORMATS
    }
    return Table(view, rows, list(types), rare, files)


def _write(
    database: Database,
    folder: Path,
    view: str,
    rows: int,
    columns: dict[str, str],
    types: dict[str, str],
    suffix: str,
) -> list[File]:
    """Writes parts where one file would be too large. A part that is still too large gets half the rows."""
    select, options = _recipe(types, suffix)
    clean = ", ".join(columns[name] for name in types)
    suffix += ".gz" if suffix != "parquet" and rows > MOST_PLAIN_ROWS else ""
    files: list[File] = []
    start, length = 0, min(rows, _ROWS_A_PART[suffix])
    while start < rows:
        path = folder / (f"{view}.{suffix}" if length == rows else f"{view}-{len(files) + 1:03}.{suffix}")
        source = f"SELECT {select} FROM (SELECT {clean} FROM main.{view} LIMIT {length} OFFSET {start})"
        _copy(database, source, options, path)
        if (size := path.stat().st_size) <= MOST_BYTES or length == 1:
            files.append(File(path.name, size))
            start += length
        else:
            path.unlink()
            length = (length + 1) // 2
    return files


def _copy(database: Database, source: str, options: str, path: Path) -> None:
    """DuckDB's own gzip has one level, which takes four times as long as writing the text."""
    plain = path.with_name(path.name.removesuffix(".gz"))
    database.execute(f"COPY ({source}) TO {literal(str(plain))} ({options})")
    if plain != path:
        with plain.open("rb") as text, gzip.GzipFile(path, "wb", compresslevel=3, mtime=0) as packed:
            shutil.copyfileobj(text, packed, MB)
        plain.unlink()


def _recipe(types: dict[str, str], suffix: str) -> tuple[str, str]:
    """Returns what to select, and the options of COPY."""
    if suffix != "csv":
        return "*", "FORMAT json, ARRAY" if suffix == "json" else "FORMAT parquet"
    columns, quoted = {name: f'"{name}"' for name in types}, []
    for name, kind in types.items():
        column = columns[name]
        if kind.endswith("[]"):
            columns[name] = f"to_json({column}) AS {column}"
        elif kind == "VARCHAR" and name not in _NEVER_A_FORMULA:
            guarded = f"if(regexp_matches({column}, '{_FORMULA}'), '''' || {column}, {column})"
            columns[name] = f"{guarded} AS {column}"
            quoted.append(column)  # Or a spreadsheet that splits at semicolons would find a formula inside.
    return ", ".join(columns.values()), f"FORMAT csv, HEADER, FORCE_QUOTE ({', '.join(quoted)})"
