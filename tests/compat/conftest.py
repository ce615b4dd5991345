import shutil
from pathlib import Path

import pytest

from tests.sites import SiteFolder


@pytest.fixture(scope="session")
def frozen(tmp_path_factory):
    site = SiteFolder(
        shutil.copytree(Path(__file__).parent / "site", tmp_path_factory.mktemp("frozen") / "site")
    )
    site.run("build")
    return site
