"""Cherry-picks on GitHub: at once, and after a wait."""

import pytest

from tests.features.release.releasing import release_2_1
from tests.standin import faults

PICK = "@bot cherry-pick --onto release/2.1 -c regression --fixes #1"
LABEL = "cherry-pick/release/2.1"


@pytest.fixture
def released(small):
    return release_2_1(small)


@pytest.fixture
def fix(released):
    pull = released.open_pull("bob", {"a.py": "fixed\n"}, "Fix a hang", "Fixes #1")
    released.github.outbox.clear()
    return pull


def picks(repo):
    return [pull for pull in repo.open_pulls if pull.base == "release/2.1"]


def test_a_landed_fix_is_picked_and_put_on_the_tracker(bot, released, fix):
    decoys = [released.open_issue("maya", f"[v{each}] Release Tracker", "") for each in ("2.1.10", "2.14.1")]
    tracker = released.open_issue("maya", "[v.2.1.1] Release Tracker", "")
    decoys[0].label("release tracker")
    fix.label("module: core", "Merged")
    fix.land()
    reply = bot.ask(fix, PICK)
    (pick,) = picks(released)
    assert f"#{pick.number}" in reply
    assert (pick.title, pick.milestone, pick.labels) == (
        "[release/2.1] Fix a hang",
        "2.1.1",
        ["module: core"],
    )
    assert released.latest_status(pick.head, "relbot/release").state == "success"
    assert bot.sticky(tracker, f"release-request-{pick.number}") == (
        f"Link to landed trunk PR (if applicable):\n* {fix.url}\n\n"
        f"Link to release branch PR:\n* {pick.url}\n\n"
        "Criteria Category:\n* regression - #1"
    )
    assert "already does that" in bot.ask(fix, PICK)
    assert [len(issue.replies) for issue in (*decoys, tracker)] == [0, 0, 1]
    pick.land()
    assert "already on" in bot.ask(fix, PICK)


@pytest.mark.parametrize(("how", "commits"), [("merge", 1), ("rebase", 2), ("push", 1)])
def test_a_pick_waits_for_any_kind_of_landing(bot, released, fix, how, commits):
    fix.push({"b.py": "more\n"})
    assert "once it lands" in bot.ask(fix, PICK)
    assert (bot.status, picks(released)) == ("waiting", [])
    landed = fix.land(how)
    bot.settle()
    (pick,) = picks(released)
    assert (sorted(pick.changed_files()), len(pick.commits())) == (["a.py", "b.py"], commits)
    assert released.message(pick.head).strip().endswith(f"(cherry picked from commit {landed})")
    assert "@alice" in pick.body
    assert released.latest_status(pick.head, "relbot/release").state == "success"
    assert sum("Opened" in reply for reply in fix.replies) == 1


def test_a_push_that_leaves_the_pr_open_counts_as_landing(bot, released, fix):
    bot.ask(fix, PICK)
    released.commit({"a.py": "fixed\n"}, f"Fix a hang (#{fix.number})")
    released.commit({"b.py": ""}, "From another repository (#999)")
    bot.settle()
    assert len(picks(released)) == 1
    assert all(outcome.status != "failed" for _, outcome in bot.outcomes)


def test_missed_webhooks_and_an_outage_still_give_one_pick(bot, github, released, fix):
    fix.label("module: regression", LABEL, by="alice")
    fix.land()
    github.outbox.clear()
    github.after("POST .*/pulls$", faults.DROPPED)
    bot.tick("sweep")
    bot.wait(minutes=5)
    (pick,) = picks(released)
    assert pick.labels == ["module: regression"]
    pick.close()
    fix.comment("bob", "Not after all.")
    bot.tick("sweep")
    assert picks(released) == []


def test_a_label_needs_the_role_and_can_be_taken_back(bot, released, fix):
    fix.label("module: regression", LABEL, by="tess")
    bot.settle()
    assert any("needs write access" in reply for reply in fix.replies)
    fix.unlabel(LABEL)
    fix.label(LABEL, by="alice")
    bot.settle()
    assert "`release/2.1`, for `alice`" in bot.sticky(fix, "cherry-pick")
    fix.unlabel(LABEL)
    fix.land()
    bot.settle()
    assert picks(released) == []


def test_the_label_command_asks_for_a_pick_in_its_givers_name(bot, released, fix):
    released.create_labels(LABEL)
    assert "needs write access" in bot.ask(fix, f"@bot label {LABEL}", by="tess")
    assert fix.labels == []
    bot.ask(fix, f"@bot label {LABEL}")
    assert "`release/2.1`, for `alice`" in bot.sticky(fix, "cherry-pick")
    fix.unlabel(LABEL)
    fix.label(LABEL, by=bot.github.bot_login)
    bot.settle()
    assert any("on whose authority" in reply for reply in fix.replies)


def test_a_wait_ends_with_a_cancel_or_with_the_askers_access(bot, released, fix):
    bot.ask(fix, PICK)
    assert "will not pick" in bot.ask(fix, "@bot cherry-pick --onto release/2.1 --cancel")
    bot.ask(fix, PICK)
    released.grant("alice", "read")
    fix.land(by="bob")
    bot.settle()
    assert picks(released) == []
    assert any("needs write access" in reply for reply in fix.replies)


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_waiting_override_is_for_the_change_as_it_was(bot, released, fix, is_changed):
    bot.ask(fix, "@bot cherry-pick --onto release/2.1 --override agreed on Monday", by="maya")
    if is_changed:
        fix.push({"b.py": "something else\n"})
    fix.land()
    bot.settle()
    assert len(picks(released)) == (0 if is_changed else 1)
    assert any("changed after the override" in reply for reply in fix.replies) is is_changed


def test_without_a_queue_nothing_waits(bot, released, fix):
    bot.services.queue = None
    assert "only the relbot service can wait" in bot.ask(fix, PICK)
    assert bot.status == "refused"
    fix.label("module: regression", LABEL, by="alice")
    bot.settle()
    assert sum("only the relbot service can wait" in reply for reply in fix.replies) == 2


def test_a_job_that_overtakes_a_delayed_pick_announces_it_as_new(bot, github, released, fix):
    bot.ask(fix, PICK)
    github.after("PATCH .*/pulls/", faults.DROPPED)
    fix.land()
    bot.settle()
    fix.label(LABEL, by="alice")
    bot.settle()
    bot.wait(minutes=1)
    assert (len(picks(released)), sum("Opened" in reply for reply in fix.replies)) == (1, 1)


def test_an_overridden_pick_says_so_and_shows_its_table_once(bot, released, fix):
    fix.land()
    bot.ask(fix, "@bot cherry-pick --onto release/2.1 --override agreed on Monday", by="maya")

    (pick,) = picks(released)
    comment = bot.sticky(pick, "eligibility")
    assert "**This change is overridden into 2.1.1**" in pick.body
    assert "**This PR is overridden into 2.1.1**" in comment
    assert ("| Rule |" in pick.body, "| Rule |" in comment) == (True, False)
