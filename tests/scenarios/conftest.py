import pytest

from tests.sample import ROLES


@pytest.fixture
def small(bot, github):
    """A repository with one unverified pin, for stories that need no upstream. Issue 1 is open."""
    repo = github.create_repo("acme/torchlet", {"VERSION": "1.0\n"})
    for login, role in ROLES.items():
        repo.grant(login, role)
    repo.open_issue("alice", "Chat", "")
    bot.configure(shipped=False, dependencies={"tool": {"pins": [{"file": "VERSION"}]}})
    github.outbox.clear()
    github.clear_logs()
    return repo
