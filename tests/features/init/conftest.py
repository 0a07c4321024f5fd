import pytest

from bot.config import load_repo_config
from bot.features.init.draft import draft
from bot.git import Clone
from tests.standin.gitrepo import GitRepo


@pytest.fixture
def scan(tmp_path):
    """Commits the files, and gives the draft of a configuration that loads."""

    def run(files, origin=None):
        repo = GitRepo(tmp_path / "project")
        repo.commit(files)
        if origin:
            repo.git("config", "remote.origin.url", origin)
        drafted = draft(Clone(repo.path), offline=True)
        load_repo_config(drafted.text.encode(), trusted=True)
        return drafted

    return run
