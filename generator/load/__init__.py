"""From the records in `results/` to the rows of the database, a run at a time."""
