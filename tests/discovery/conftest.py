import pytest

from bot.config import load_repo_config
from bot.discovery.inventory import take_inventory
from bot.discovery.scanning import scan_tree
from bot.git import Clone
from tests.standin.gitrepo import GitRepo


@pytest.fixture
def scan(tmp_path):
    """Commits the files, and gives the inventory of that commit."""
    repo = GitRepo(tmp_path / "project")

    def run(files, origin=None, config="", trusted=True):
        commit = repo.commit(files)
        if origin:
            repo.git("config", "remote.origin.url", origin)
        git = Clone(repo.path)
        found = scan_tree(git, git.entries(commit, [""]), tmp_path / "data")
        return take_inventory(found, load_repo_config(f"discover: true\n{config}".encode()), trusted=trusted)

    return run
