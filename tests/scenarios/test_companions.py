"""One command, a PR in each repository."""

import pytest

from tests.standin import faults


@pytest.fixture
def images(bot, small, github, index):
    images = github.create_repo("acme/images", {"VERSION": "1.0\n"})
    images.grant("alice", "write")
    index.add("tool", "1.0", "2.0", "3.0")
    tool = {"source": {"pypi": "tool"}, "pins": [{"file": "VERSION"}], "companions": ["acme/images"]}
    bot.configure(shipped=False, repositories=["acme/torchlet", "acme/images"], dependencies={"tool": tool})
    return images


def test_a_bump_and_its_revert_each_open_a_linked_companion(bot, small, images, github):
    github.before("POST /repos/acme/images/pulls$", faults.BAD_GATEWAY)
    comment = small.thread(1).comment("alice", "@bot bump tool")
    bot.settle()
    bot.wait(minutes=1)

    (ours,), (theirs,) = small.open_pulls, images.open_pulls
    (reply,) = bot.replies_to(small.thread(1), comment)
    assert f"In `acme/images`: Opened [#1]({theirs.url})" in reply
    assert theirs.read("VERSION") == ours.read("VERSION") == "3.0\n"
    assert "\nDepends-On: acme/torchlet#2\n" in theirs.body
    assert theirs.url in bot.sticky(ours, "companions")

    ours.land("squash")
    theirs.land("squash")
    bot.ask(ours, "/revert")
    (undo,), (their_undo,) = small.open_pulls, images.open_pulls
    assert their_undo.read("VERSION") == "1.0\n"
    assert f"Depends-On: acme/torchlet#{undo.number}" in their_undo.body


def test_nothing_opens_unless_every_repository_can_follow(bot, small, images):
    assert "`bump` needs write access to `acme/images`" in bot.ask(
        small.thread(1), "/bump tool 2.0", by="bob"
    )

    images.commit({"VERSION": None}, "Move the pin away")
    assert "`acme/images` cannot follow" in bot.ask(small.thread(1), "/bump tool 2.0")
    assert small.pulls == images.pulls == []

    assert "Opened" in bot.ask(small.thread(1), "/bump tool 2.0 --no-companions", by="bob")
    assert images.pulls == []


def test_a_companion_at_another_version_is_not_reverted(bot, small, images):
    small.commit({"VERSION": "2.0\n"}, "Bump tool")
    images.commit({"VERSION": "3.0\n"}, "Bump tool further")

    assert "not at the version being reverted" in bot.ask(small.thread(1), "/revert tool")
    assert (len(small.open_pulls), images.pulls) == (1, [])
