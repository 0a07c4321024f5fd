"""Verdicts on GitHub: asked, unasked, overridden and audited."""

import pytest

from bot.core.model import Request
from bot.features.release.release_audit import audit_release
from tests.features.release.releasing import release_2_1


@pytest.fixture
def released(small):
    return release_2_1(small)


def state(repo, pull):
    return repo.latest_status(pull.head, "relbot/release").state


def test_a_milestone_gets_one_comment_that_follows_the_pr(bot, released):
    released.create_branch("release/2.2")
    pull = released.open_pull("bob", {"a.py": "fixed\n"}, "Fix a hang", "Fixes #1, fixes #404")
    pull.set_milestone("2.1.1")
    bot.settle()
    assert "`needs-information`, by the rules `landed` and `reason`" in bot.sticky(pull, "eligibility")
    released.thread(1).label("module: regression")
    pull.land()
    bot.settle()
    assert "can go into 2.1.1" in bot.sticky(pull, "eligibility")
    assert "regression (label: module: regression), for #1." in bot.sticky(pull, "eligibility")
    assert released.latest_status(pull.head, "relbot/release") is None
    pull.label("feature")
    assert "cannot go into 2.1.1" in bot.ask(pull, "@bot eligible -c critical", by="rita")
    assert "no issue #404" in bot.ask(pull, "@bot eligible --fixes 404")


def test_a_persons_release_pr_gets_a_status(bot, released):
    bot.configure(shipped=False, release={"size": {"files": 1}, "managers": ["bob"]})
    pull = released.open_pull("alice", {"a.py": "release\n"}, "Set the version", base="release/2.1")
    bot.settle()
    assert state(released, pull) == "pending"
    assert "`eligible`" in bot.ask(pull, "@bot eligible -c release", by="rita")
    assert state(released, pull) == "pending"
    bot.ask(pull, "@bot eligible -c release")
    assert state(released, pull) == "success"
    pull.push({"b.py": "more\n"})
    pull.review("tess")
    bot.settle()
    assert state(released, pull) == "pending"
    pull.review("bob")
    bot.settle()
    assert state(released, pull) == "success"
    assert "`bob` has approved" in bot.sticky(pull, "eligibility")


def test_a_pick_by_hand_of_a_reverted_change_fails(bot, released):
    original = released.open_pull("bob", {"a.py": "fixed\n"}, "Fix a hang", "Fixes #1")
    original.label("module: regression")
    landed = original.land()
    released.commit({"a.py": "a\n"}, f"Back out\n\nThis reverts commit {landed}.")
    released.create_branch("by-hand", "release/2.1")
    released.commit({"a.py": "fixed\n"}, f"Fix\n\n(cherry picked from commit {landed})", branch="by-hand")
    pull = released.open_pull("bob", {}, "Pick", base="release/2.1", branch="by-hand")
    bot.settle()
    assert state(released, pull) == "failure"
    assert "by the rule `landed`" in bot.sticky(pull, "eligibility")


def test_an_override_survives_a_rebase_but_not_another_change(bot, released):
    issue = released.thread(1)
    bump = "@bot bump tool 1.1 --base release/2.1 -c critical --fixes 1"
    assert "--override REASON" in bot.ask(issue, bump)
    assert "needs maintain access" in bot.ask(issue, f"{bump} --override it hangs")
    assert released.open_pulls == []
    bot.ask(issue, f"{bump} --override it hangs", by="maya")
    (pull,) = released.open_pulls
    assert (state(released, pull), pull.milestone) == ("success", "2.1.1")
    assert "**Overridden** by `maya`, for this change only: it hangs" in pull.body
    released.commit({"a.py": "moved on\n"}, branch="release/2.1")
    before = pull.head
    bot.ask(pull, "@bot rebase")
    assert pull.head != before
    assert state(released, pull) == "success"
    pull.push({"VERSION": "1.2\n"})
    bot.settle()
    assert state(released, pull) == "failure"
    assert "no longer holds" in bot.sticky(pull, "eligibility")


def test_a_manager_call_is_opened_and_flagged(bot, released):
    bot.configure(
        shipped=False, dependencies={"tool": {"pins": [{"file": "VERSION"}]}}, release={"managers": "maya"}
    )
    bot.ask(released.thread(1), "@bot bump tool 1.0.1 --base release/2.1 -c critical --fixes 1")
    (pull,) = released.open_pulls
    assert (pull.labels, pull.reviewers) == (["release: manager call"], ["maya"])
    assert state(released, pull) == "pending"


def test_the_audit_lists_what_a_milestone_lacks(bot, released):
    pulls = {name: released.open_pull("bob", {name: name}, f"Add {name}") for name in "abcd"}
    for pull in pulls.values():
        pull.set_milestone("2.1.1")
    landed = {name: pulls[name].land() for name in "abc"}
    for name in "ab":
        released.commit(
            {name: name}, f"Pick\n\n(cherry picked from commit {landed[name]})", branch="release/2.1"
        )
    released.commit({"b": None}, "Tidy up")
    with bot.services.open("acme/torchlet", Request("audit", "terminal")) as ctx:
        outcome = audit_release(ctx, "2.1.1")
    assert [(each.rule, each.reason.split("Add ")[1][0]) for each in outcome.findings] == [
        ("picked", "c"),
        ("reverted", "b"),
    ]
    assert "has 2 of the milestone's 3 landed PRs" in outcome.message
    assert "**Not landed yet**" in outcome.message
