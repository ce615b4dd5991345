"""Turns the records in `results/` into rows for the database, one run at a time."""
