"""One module for each kind of page. A new kind is one module, one template and one line here."""

from generator.pages import board, compare, documents, entries, home, runs, tasks, traces, what_worked

SITE_PAGES = (home.write, documents.write)
BOARD_PAGES = (board.write, entries.write, runs.write, tasks.write, compare.write, what_worked.write, traces.write)
