from contextlib import ExitStack, closing, contextmanager

import pytest

from bot.core.settings import Settings
from bot.forge.github import Credentials, GitHubForge


@pytest.fixture
def repo(github):
    repo = github.create_repo("acme/torchlet", {"README.md": "hello\n"})
    repo.grant("alice", "write")
    return repo


@pytest.fixture
def pull(repo):
    return repo.open_pull("alice", {"a.txt": "a\n"}, "Add a", "Because.", branch="add-a")


@pytest.fixture
def gated():
    """The phrases of the writes that went through the gate and succeeded."""
    return []


@pytest.fixture
def sign_in(github):
    def make(timeout=15, **variables):
        return Credentials(Settings.from_environment(github.environment() | variables), False, timeout)

    return make


@pytest.fixture
def connect(sign_in, repo, gated):
    @contextmanager
    def record(phrase):
        yield
        gated.append(phrase)

    with ExitStack() as forges:

        def make(credentials=None, name=repo.name, gate=record):
            return forges.enter_context(closing(GitHubForge(credentials or sign_in(), name, gate)))

        yield make


@pytest.fixture
def forge(connect):
    return connect()
