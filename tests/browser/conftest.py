import pytest

from tests.browser.fixtures import start_chromium


@pytest.fixture(scope="package")
def chromium():
    """All the modules of this folder share one browser."""
    yield from start_chromium()
