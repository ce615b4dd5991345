"""The machine's Chromium, for the benchmarks of pages."""

import shutil
import sys

from playwright.sync_api import Browser, Playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chromium-headless-shell")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def launch(playwright: Playwright) -> Browser:
    if (path := next(filter(None, map(shutil.which, _NAMES)), None)) is None:
        sys.exit(f"This needs one of {', '.join(_NAMES)}.")
    return playwright.chromium.launch(executable_path=path, args=_QUIET)
