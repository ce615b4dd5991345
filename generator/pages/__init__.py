"""One module for each kind of page. A new kind is one module, one template and one line here."""

from operator import attrgetter

from generator.pages import (
    audit,
    board,
    charts,
    compare,
    documents,
    effects,
    entries,
    experiments,
    home,
    runs,
    study,
    tasks,
    traces,
    what_worked,
)
from generator.pages.downloads import page as downloads

FIRST_PAGES = (study.write, board.write)
"""For each board, before all others: those may link to the data that these write."""
BOARD_PAGES = (
    traces.write,
    what_worked.write,
    tasks.write,
    charts.write,
    audit.write,
    compare.write,
    effects.write,
    experiments.write,
    runs.write_uncounted,
    entries.write_moved,
    runs.write_moved,
)
"""For each board, on any core. The slowest come first."""
SITE_PAGES = (downloads.write, home.write, documents.write)
"""Once, on any core."""
MANY_PAGES = ((runs.write, attrgetter("runs"), 80), (entries.write, attrgetter("entries"), 8))
"""For each board, a page for each of its items. They are written in slices of at least this many."""
