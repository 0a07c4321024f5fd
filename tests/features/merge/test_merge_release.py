"""What lets a PR into a release branch, and what does not."""

import pytest

from tests.features.merge.merging import approved
from tests.features.release.releasing import release_2_1

OVERRIDE = "@bot eligible --override agreed on Monday"
PAST_CUTOFF = {"cutoffs": {"2.1.1": "2020-01-01"}}


@pytest.fixture
def released(small):
    return release_2_1(small)


def test_a_persons_pull_needs_an_override_of_the_change_that_was_seen(bot, github, released):
    pull = approved(released, base="release/2.1")
    assert "needs maintain access" in bot.ask(pull, OVERRIDE)
    assert "goes in a comment on" in bot.ask(
        released.thread(1), f"@bot eligible {pull.number} --override yes", by="maya"
    )
    early = pull.comment("maya", OVERRIDE)
    asked = github.outbox.drain()
    github.advance(seconds=5)
    pull.push({"more.py": "slipped in\n"})
    pull.review("bob")
    github.outbox.clear()
    bot.deliver(*asked)
    bot.settle()
    assert "overrode nothing" in bot.replies_to(pull, early)[0]

    github.advance(seconds=5)
    assert "**Overridden** by `maya`" in bot.ask(pull, OVERRIDE, by="maya")
    bot.ask(pull, '@bot merge -f "no runners"', by="maya")
    assert "Forced-by: maya" in released.message("release/2.1")


def test_a_manager_call_needs_a_manager_who_did_not_ask_and_survives_a_rebase(bot, github, released):
    released.grant("max", "maintain")
    bot.ask(released.thread(1), "@bot bump tool 1.0.1 --base release/2.1 -c release", by="maya")
    (pull,) = released.open_pulls
    pull.review("maya")
    pull.review("bob")
    github.outbox.clear()
    assert "may not go into `release/2.1`" in bot.ask(pull, '@bot merge -f "no runners"', by="maya")

    pull.review("max")
    released.commit({"a.py": "moved on\n"}, branch="release/2.1")
    github.outbox.clear()
    reviewed = pull.head
    bot.ask(pull, '@bot merge -r -f "no runners"', by="maya")
    assert pull.merged
    assert pull.head != reviewed


def test_only_a_revert_gets_past_the_cut_off(bot, github, released):
    bot.configure(shipped=False, release=PAST_CUTOFF, merge={"rules": [{"checks": []}]})
    broken = released.commit({"a.py": "broken\n"}, "Break it", branch="release/2.1")
    released.create_milestone("2.1.2")
    late = approved(released, base="release/2.1")
    late.set_milestone("2.1.2")
    github.outbox.clear()
    assert "can go into 2.1.2" in bot.ask(late, "@bot eligible -c release")
    assert "cut-off for 2.1.1 passed" in bot.ask(late, "@bot merge")

    bot.ask(released.thread(1), f'@bot revert {broken} --base release/2.1 -m "it broke"')
    revert = released.pulls[-1]
    assert released.latest_status(revert.head, "relbot/release").state == "success"
    assert "| reason | ✅ pass | The reason is release." in bot.sticky(revert, "eligibility")
    revert.review("bob")
    github.outbox.clear()
    bot.ask(revert, "@bot merge")
    assert revert.merged


def test_the_bots_required_statuses_are_set_and_wake_a_waiting_merge(bot, github, released):
    released.protect("release/*", checks=["test", "relbot/pins", "relbot/release"])
    released.thread(1).label("module: regression")
    github.outbox.clear()
    pull = released.open_pull("alice", {"VERSION": "1.0.1\n"}, "Update", "Fixes #1", base="release/2.1")
    opened = github.outbox.drain()
    pull.review("maya")
    released.check(pull.head, "test")
    github.outbox.clear()
    assert "`relbot/pins` has not reported" in bot.ask(pull, "@bot merge")
    assert released.latest_status(pull.head, "relbot/release").state == "success"
    for delivery in opened:
        bot.deliver(delivery)
    bot.settle()
    assert pull.merged
