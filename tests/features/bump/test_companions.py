"""One command, a PR in each repository."""

import pytest

from tests.harness import Terminal
from tests.pinned_packages import ask
from tests.standin import faults


@pytest.fixture
def images(bot, small, github, index):
    images = github.create_repo("acme/images", {"VERSION": "1.0\n"})
    images.grant("alice", "write")
    index.add("tool", "1.0", "2.0", "3.0")
    tool = {"source": {"pypi": "tool"}, "pins": [{"file": "VERSION"}], "companions": ["acme/images"]}
    bot.configure(shipped=False, repositories=["acme/torchlet", "acme/images"], dependencies={"tool": tool})
    small.webhooks = images.webhooks = False  # so that no listener spends time on the PRs
    return images


def test_a_bump_and_its_revert_each_open_a_linked_companion(bot, small, images, github):
    github.before("POST /repos/acme/images/pulls$", faults.BAD_GATEWAY)
    small.webhooks = True
    comment = small.thread(1).comment("alice", "@bot bump tool")
    small.webhooks = False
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
    ask(bot, ours, "/revert")
    (undo,), (their_undo,) = small.open_pulls, images.open_pulls
    assert their_undo.read("VERSION") == "1.0\n"
    assert f"Depends-On: acme/torchlet#{undo.number}" in their_undo.body


def test_a_bump_from_a_terminal_opens_the_companion_too(bot, small, images, monkeypatch):
    for name, value in bot.environment.items():
        monkeypatch.setenv(name, value)

    answer = Terminal(small.name, bot.config_path)("bump", "tool", "2.0")

    (ours,), (theirs,) = small.open_pulls, images.open_pulls
    assert [change["url"] for change in answer["changes"]] == [ours.url, theirs.url]
    assert f"Depends-On: {small.name}#{ours.number}" in theirs.body


def test_nothing_opens_unless_every_repository_can_follow(bot, small, images):
    small.webhooks = True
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

    assert "not at the version being reverted" in ask(bot, small.thread(1), "/revert tool")
    assert (len(small.open_pulls), images.pulls) == (1, [])


def test_a_variant_follows_its_namesake_there_and_back(bot, small, images):
    variants = {name: {"pins": [{"file": name}]} for name in ("cu12", "cu13")}
    tool = {"source": {"pypi": "tool"}, "variants": variants, "companions": [images.name]}
    bot.configure(shipped=False, repositories=[small.name, images.name], dependencies={"tool": tool})
    for repo in (small, images):
        repo.commit({"cu12": "1.0", "cu13": "1.0"})
    bumped = small.commit({"cu12": "2.0"})
    images.commit({"cu12": "2.0"})
    images.commit({"cu13": "2.0"})

    planned = ask(bot, small.thread(1), "/bump tool 3.0 --variant cu13 --dry-run").partition(images.name)[2]
    assert ("b/cu13" in planned, "b/cu12" in planned, images.pulls) == (True, False, [])

    ask(bot, small.thread(1), f"/revert {bumped}")
    (undo,) = images.open_pulls
    assert (undo.read("cu12"), undo.read("cu13")) == ("1.0", "2.0")
