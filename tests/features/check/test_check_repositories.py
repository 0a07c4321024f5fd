"""Checks that span repositories."""

import json

import pytest

from tests.harness import run_relbot
from tests.pinned_packages import ask, dashboard, host, packages
from tests.standin import Gitlink


def host_all(bot, github, index, *names, private=(), **keys):
    repos = [host(github, index, "a", repo=f"acme/{name}", private=name in private) for name in names]
    bot.configure(
        shipped=False, repositories=[repo.name for repo in repos], dependencies=packages("a"), **keys
    )
    return repos


def test_a_tick_asks_each_source_once_and_the_next_tick_asks_again(bot, github, index):
    repos = host_all(bot, github, index, "one", "two", max_open_prs=0, dashboard=False)

    for times, tick in enumerate(["1", "1"], 1):  # the same name again: nothing of the first is kept
        for repo in repos:
            assert bot.tick("schedule", repo.name, tick=tick).findings[0].result == "review"
        assert len(index.requests) == times


def test_a_comment_checks_every_repository_where_its_author_may(bot, github, index):
    here, other, secret, barred = host_all(
        bot, github, index, "here", "other", "secret", "no", private=["secret"]
    )
    barred.grant("alice", "read")
    issue = here.open_issue("alice", "Chat", "")
    assert "other" not in ask(bot, issue, "@bot check --here --dry-run")
    index.requests.clear()

    reply = ask(bot, issue, "@bot check")

    assert [len(repo.open_pulls) for repo in (here, other, secret, barred)] == [1, 1, 1, 0]
    assert index.requests == ["/simple/a/"]
    assert f"Opened [#2]({here.open_pulls[0].url})" in reply
    assert "Open a PR for `a` `1.1`" in reply.partition("acme/other")[2]
    assert "I also checked 1 private repository" in reply
    assert "I skipped 1 other repository" in reply
    assert "secret" not in reply
    assert other.open_pulls[0].url in dashboard(other).body


def test_a_config_alone_checks_its_repositories(bot, github, index, monkeypatch, tmp_path):
    repos = host_all(bot, github, index, "one", "two")
    for name, value in bot.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)

    answer = json.loads(run_relbot("check", "--config", bot.config_path, "--json").out)

    assert answer["status"] == "done"
    assert [change["url"] for change in answer["changes"]] == [repo.open_pulls[0].url for repo in repos]
    assert all(repo.open_pulls[0].url in dashboard(repo).body for repo in repos)


@pytest.mark.parametrize(("style", "has_queue"), [("squash", True), ("push", True), ("squash", False)])
def test_a_landing_in_a_source_bumps_it_at_once(bot, github, index, style, has_queue):
    images = github.create_repo("acme/images", {"Dockerfile": "FROM a\n"}, private=True)
    images.grant("alice", "write")
    user = host(github, index, "a")
    source = {"git": images.clone_url, "branch": "main"}
    user.commit({"images": Gitlink(images.sha("main"))})
    images.commit({".github/relbot.yaml": "dependencies: {}\n"})
    dependencies = packages("a") | {"images": {"source": source, "pins": {"submodule": "images"}}}
    bot.configure(shipped=False, repositories=[user.name, images.name], dependencies=dependencies)
    if not has_queue:  # as in GitHub Actions
        bot.services.queue = None
    landed = images.open_pull("alice", {"Dockerfile": "FROM b\n"}, "Use b")
    github.outbox.clear()

    landed.land(style)
    bot.settle()

    (pull,) = user.open_pulls
    assert user.gitlink("images", pull.branch) == images.sha("main")
    assert f"[acme/images#{landed.number}]({landed.url})" in pull.body
    assert index.requests == []
    assert "| `a` |  |  | not checked yet |" in dashboard(user).body
