"""One module for each kind of page. A new kind is one module, one template and one line here."""

from generator.pages import board, documents, entries, home, runs

SITE_PAGES = (home.write, documents.write)
BOARD_PAGES = (board.write, entries.write, runs.write)
