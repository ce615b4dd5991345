"""The DuckDB database over a site. Its views are the files of `generator/sql/`."""
