import pytest

from tests.harbor_jobs import Job


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path / "jobs" / "first")
