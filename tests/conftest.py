import logging
import os

import pytest

from tests import sample as sample_project
from tests.harness import Bot, Terminal
from tests.index import PackageIndex
from tests.standin import GitHub, GitRepo


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    """No test sees the developer's settings or tokens, and git cannot reach github.com."""
    for name in os.environ:
        if name.startswith(("GITHUB_", "RELBOT_", "GIT_CONFIG")) or name in ("DATABASE_URL", "PORT", "DYNO"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file:http")
    monkeypatch.setenv("RELBOT_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
def no_faults(caplog):
    """The error boundary turns a bug into a polite reply, which a test must not mistake for an answer."""
    yield
    assert [record.exc_text for record in caplog.get_records("call") if record.levelno >= logging.ERROR] == []


@pytest.fixture
def github(tmp_path, request):
    with GitHub(tmp_path / "github", **getattr(request, "param", {})) as server:
        yield server
    assert server.violations == []


@pytest.fixture
def index(monkeypatch):
    with PackageIndex() as server:
        monkeypatch.setenv("PIP_INDEX_URL", server.url)
        yield server


@pytest.fixture
def bot(github, index, tmp_path, monkeypatch, no_faults):
    """The service, on the shipped config.yaml. `https://github.com/` sources lead to the stand-in."""
    for name, value in sample_project.environment(github, index, tmp_path).items():
        monkeypatch.setenv(name, value)
    return Bot(github, tmp_path)


@pytest.fixture
def sample(github, index):
    return sample_project.build(github, index)


@pytest.fixture
def clone(tmp_path):
    """An empty local repository. Tests on it are several times quicker than stories on the stand-in."""
    return GitRepo(tmp_path / "clone", bare=True)


@pytest.fixture
def terminal(clone, index, tmp_path, no_faults):
    local = Terminal(clone.path, tmp_path / "local.yaml")
    local.configure()
    return local


@pytest.fixture
def small(bot, github):
    """A repository with one unverified pin, for stories that need no upstream. Issue 1 is open."""
    repo = github.create_repo("acme/torchlet", {"VERSION": "1.0\n"})
    for login, role in sample_project.ROLES.items():
        repo.grant(login, role)
    repo.open_issue("alice", "Chat", "")
    bot.configure(shipped=False, dependencies={"tool": {"pins": [{"file": "VERSION"}]}})
    github.outbox.clear()
    github.clear_logs()
    return repo
