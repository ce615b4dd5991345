"""One module for each kind of page. A new kind is one module, one template and one line here."""

from generator import charts
from generator.pages import (
    audit,
    board,
    compare,
    documents,
    effects,
    entries,
    entry_process,
    experiments,
    home,
    runs,
    study,
    tasks,
    traces,
    what_worked,
)

FIRST_PAGES = (study.write, entry_process.prepare, board.write)
"""For each board, before all others: those may link to the data that these write."""
QUERYING_PAGES = (
    runs.write,
    audit.write,
    compare.write,
    what_worked.write,
    traces.write,
    effects.write,
    experiments.write,
)
"""For each board."""
PLAIN_PAGES = (entries.write, tasks.write, charts.write)
"""For each board, on another core, where the database is out of reach."""
SITE_PAGES = (home.write, documents.write)
"""Once, and likewise without the database."""
