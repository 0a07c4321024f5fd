"""A ciflow tag runs a PR's code with the repository's secrets, so who gets one matters."""

import pytest

from bot.core.markers import Signer


@pytest.fixture
def repo(bot, small):
    tool = {"pins": [{"file": "VERSION"}], "ciflow": ["trunk"]}
    allowed = {"allowed": ["trunk", "periodic", "h100", "slow"]}
    bot.configure(shipped=False, ciflow=allowed, dependencies={"tool": tool}, permissions={"bump": "triage"})
    return small


@pytest.fixture
def strangers(repo):
    return repo.open_pull("mallory", {"a.txt": "a\n"}, "Add a", fork=True)


def test_tags_follow_a_writers_labels_and_pushes(bot, repo):
    repo.tag("ciflow/trunk/22", repo.sha("main"))
    repo.ci_tags.clear()
    pull = repo.open_pull("alice", {"a.txt": "a\n"}, "Add a")
    pull.label("ciflow/trunk", "ciflow/periodic", "ciflow/h100", "ciflow/slow")
    bot.settle()
    assert [sha for _, sha in repo.ci_tags] == [pull.head] * 4  # in one push, four would start nothing

    pull.unlabel("ciflow/periodic", "ciflow/h100", "ciflow/slow")
    pull.push({"a.txt": "b\n"})
    bot.settle()
    assert repo.tags() == {"ciflow/trunk/2": pull.head, "ciflow/trunk/22": repo.sha("main")}
    assert bot.sticky(pull, "ciflow") is None

    pull.close()
    bot.settle()
    assert list(repo.tags()) == ["ciflow/trunk/22"]


def test_a_label_off_the_allow_list_starts_nothing(bot, repo):
    pull = repo.open_pull("alice", {"a.txt": "a\n"}, "Add a")
    pull.label("ciflow/trunck")
    bot.settle()

    assert repo.tags() == {}
    assert "Did you mean `ciflow/trunk`?" in bot.sticky(pull, "ciflow")


def test_a_writers_label_approves_a_strangers_head_and_no_later_one(bot, repo, strangers):
    strangers.label("ciflow/trunk", by="alice")
    bot.settle()
    approved = strangers.head
    assert repo.tags() == {"ciflow/trunk/2": approved}

    strangers.label("ciflow/slow", by="tess")
    bot.settle()
    assert repo.sha("ciflow/slow/2") == approved

    strangers.push({"a.txt": "steal the secrets\n"})
    bot.settle()
    assert set(repo.tags().values()) == {approved}
    assert f"CI has not started for `{strangers.head[:7]}`" in bot.sticky(strangers, "ciflow")


def test_a_push_between_the_label_and_its_job_is_not_approved(bot, repo, strangers):
    strangers.label("ciflow/trunk", by="alice")
    strangers.push({"a.txt": "steal the secrets\n"})
    bot.settle()

    assert repo.tags() == {}


def test_only_a_human_writers_review_of_that_commit_approves(bot, repo, strangers, github):
    strangers.label("ciflow/trunk", by=github.bot_login)
    strangers.review("rita", "approve")
    strangers.review("alice", "approve")
    strangers.push({"a.txt": "b\n"})
    bot.settle()
    assert repo.tags() == {}

    (notice,) = [comment for comment in strangers.comments if "relbot:sticky ciflow" in comment.body]
    forged = Signer(repo.name, b"another key").seal(2, "ciflow", {"head": strangers.head, "by": "alice"})
    notice.edit(f"<!-- relbot:sticky ciflow -->\n{forged}")
    strangers.label("ciflow/slow", by="tess")
    bot.settle()
    assert repo.tags() == {}

    strangers.review("bob", "approve")
    bot.settle()
    assert repo.tags() == {"ciflow/slow/2": strangers.head, "ciflow/trunk/2": strangers.head}


def test_the_bot_lends_no_trust_to_a_requester_without_write_access(bot, repo):
    assert "once someone with write access approves" in bot.ask(repo.thread(1), "@bot bump tool 2", by="tess")
    (pull,) = repo.open_pulls
    pull.label("ciflow/slow", by="tess")
    bot.settle()
    assert repo.tags() == {}

    pull.edit(body="The marker is gone.", by="tess")
    pull.label("ciflow/h100", by="tess")
    bot.settle()
    assert repo.tags() == {}


def test_another_bot_may_push_the_tags(bot, repo):
    tool = {"pins": [{"file": "VERSION"}], "ciflow": ["trunk"]}
    bot.configure(shipped=False, ciflow={"push_tags": False}, dependencies={"tool": tool})
    bot.ask(repo.thread(1), "@bot bump tool 2")

    assert (repo.open_pulls[0].labels, repo.tags()) == (["ciflow/trunk"], {})
