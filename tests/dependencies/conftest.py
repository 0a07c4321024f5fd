import pytest

from tests.standin import GitRepo


@pytest.fixture
def upstream(tmp_path):
    return GitRepo(tmp_path / "upstream")
