import pytest


@pytest.fixture
def repo(bot, small):
    paths = {"docs/**": ["docs"], "ci/*.txt": ["ciflow/trunk"]}
    bot.configure(shipped=False, labels={"paths": paths}, ciflow={"allowed": ["trunk"]})
    small.create_labels("bug", "topic: not user facing", "ciflow/trunk")
    small.grant("tina", "triage")
    return small


def test_it_adds_existing_labels_to_an_issue_and_suggests_the_nearest(bot, repo):
    issue = repo.thread(1)
    assert "needs triage access" in bot.ask(issue, "@bot label bug", by="mallory")
    assert "would add `bug`" in bot.ask(issue, "@bot label bug --dry-run", by="tina")
    assert "this is an issue" in bot.ask(issue, "@bot label bug ciflow/trunk")
    assert issue.labels == []

    reply = bot.ask(issue, "@bot label topic: not user facing, bgu, trunk", by="tina")

    assert issue.labels == ["topic: not user facing"]
    assert "bgu" not in repo.labels
    assert "Did you mean `bug`?" in reply
    assert "Did you mean `ciflow/trunk`?" in reply
    assert "already has" in bot.ask(issue, '@bot label "Topic: not user facing"')
    assert bot.status == "unchanged"


def test_a_ciflow_label_needs_write_access_and_approves_no_strangers_code(bot, github, repo):
    writers = repo.open_pull("alice", {"a.txt": "a\n"})
    strangers = repo.open_pull("mallory", {"a.txt": "a\n"}, fork=True)
    github.outbox.clear()
    assert "needs write access" in bot.ask(writers, "@bot label bug CIFLOW/trunk", by="tina")
    assert writers.labels == []

    bot.ask(writers, "@bot label ciflow/trunk")
    bot.ask(strangers, "@bot label ciflow/trunk")

    assert repo.tags() == {"ciflow/trunk/2": writers.head}
    assert strangers.labels == ["ciflow/trunk"]
    assert "CI has not started" in bot.sticky(strangers, "ciflow")


def test_paths_label_peoples_pulls_but_a_removed_label_stays_off(bot, repo):
    pull = repo.open_pull("mallory", {"docs/a.md": "a\n"}, fork=True)
    repo.commit({"ci/pin.txt": "trunk's own change\n"})
    bot.settle()
    assert pull.labels == ["docs"]

    pull.unlabel("docs", by="alice")
    pull.push({"ci/new.txt": "1\n"})
    bot.settle()
    assert pull.labels == ["ciflow/trunk"]
    assert repo.tags() == {}
