"""A revert closes the PRs that it makes pointless."""

import pytest

from tests.pinned_packages import ask


@pytest.fixture
def bumped(bot, small, github, index):
    """A bump that has landed, and its companion, which is still open."""
    images = github.create_repo("acme/images", {"VERSION": "1.0\n"})
    for login in ("alice", "bob"):
        images.grant(login, "write")
    index.add("tool", "1.0", "2.0", "3.0")
    tool = {"source": {"pypi": "tool"}, "pins": [{"file": "VERSION"}], "companions": [images.name]}
    bot.configure(shipped=False, repositories=[small.name, images.name], dependencies={"tool": tool})
    images.webhooks = False
    ask(bot, small.thread(1), "/bump tool 2.0")
    (ours,), (theirs,) = small.open_pulls, images.open_pulls
    ours.land("squash")
    return ours, theirs


def test_a_companions_waiting_merge_does_not_land(bot, bumped):
    ours, theirs = bumped
    images = theirs.repo
    theirs.review("bob")
    images.status(theirs.head, "build", "pending")
    assert "⏳" in ask(bot, theirs, "/merge")
    assert "I would close" in ask(bot, ours, "/revert --dry-run")
    assert theirs.open

    images.webhooks = True
    reply = ask(bot, ours, "/revert")
    images.status(theirs.head, "build", "success")
    bot.settle()

    assert f"Closed [#1]({theirs.url})" in reply
    assert (theirs.open, theirs.merged, images.read("VERSION")) == (False, False, "1.0\n")
    assert "acme/torchlet#3 reverts" in bot.sticky(theirs, "closed-by-revert")
    assert "merging" not in theirs.labels


def test_a_companion_that_lands_meanwhile_is_reverted(bot, bumped, github):
    ours, theirs = bumped
    github.before("POST /repos/acme/torchlet/pulls$", lambda _: theirs.land("squash"))

    ask(bot, ours, "/revert")

    assert [pull.read("VERSION") for pull in theirs.repo.open_pulls] == ["1.0\n"]


def test_a_companion_that_has_gone_on_to_another_version_stays_open(bot, bumped):
    ours, theirs = bumped
    ask(bot, theirs, "/bump tool 3.0")

    ask(bot, ours, "/revert")

    assert theirs.open


@pytest.mark.parametrize(
    ("pushed", "message", "stays"),
    [
        ("1.0\n", "Back it out", False),
        ("1.0.1\n", 'Revert "Move (#2)"\n\nThis reverts commit {sha}.', False),
        ("3.0\n", "Move on", True),
    ],
)
def test_the_bots_revert_is_closed_once_someone_has_done_it_by_hand(bot, small, pushed, message, stays):
    small.webhooks = False
    original = small.open_pull("alice", {"VERSION": "2.0\n"}, "Move")
    sha = original.land("squash")
    ask(bot, original, "/revert")
    (revert,) = small.open_pulls

    small.webhooks = True
    small.commit({"VERSION": pushed}, message.format(sha=sha))
    bot.settle()

    assert revert.open is stays
    assert (bot.sticky(revert, "closed-by-revert") is None) is stays


@pytest.mark.parametrize("is_added_to", [False, True])
def test_the_bots_revert_is_closed_once_a_force_push_has_taken_the_change_away(bot, small, is_added_to):
    small.webhooks, start = False, small.sha("main")
    original = small.open_pull("alice", {"VERSION": "2.0\n"}, "Move")
    original.land("merge")
    ask(bot, original, "/revert")
    (revert,) = small.open_pulls
    if is_added_to:
        revert.push({"VERSION": "1.0\n\n"}, by="bob")

    small.webhooks = True
    small.commit({"other": "1\n"}, parents=[start])
    bot.settle()

    assert revert.open is is_added_to


@pytest.mark.parametrize("base", ["main", "topic"])
def test_asking_again_closes_the_bots_revert_after_a_push_that_went_unseen(bot, small, base):
    small.webhooks = False
    small.create_branch("topic", "main")
    original = small.open_pull("alice", {"VERSION": "2.0\n"}, "Move", base=base)
    original.land("squash")
    ask(bot, original, "/revert")
    (revert,) = small.open_pulls
    small.commit({"VERSION": "1.0\n"}, branch=base)

    ask(bot, original, "/revert --dry-run")
    assert revert.open
    assert "already reverted" in ask(bot, original, "/revert")
    assert not revert.open


@pytest.mark.parametrize(("command", "has_landed"), [("/revert", False), ("/revert tool", True)])
def test_companions_follow_a_revert_that_was_made_by_hand(bot, bumped, command, has_landed):
    ours, theirs = bumped
    if has_landed:
        theirs.land("squash")
    ours.repo.commit({"VERSION": "1.0\n"}, "Unbreak the build")

    ask(bot, ours, command)

    assert (ours.repo.open_pulls, theirs.open) == ([], False)
    assert [pull.read("VERSION") for pull in theirs.repo.open_pulls] == ["1.0\n"] * has_landed
