"""The bot's own PRs: whose approval counts, reverts, release branches and `automerge`."""

import pytest

from bot.core.markers import without_markers
from tests.features.merge.merging import approved, passes


def test_whoever_asked_for_a_pull_cannot_approve_it(bot, small):
    bot.ask(small.thread(1), "@bot bump tool 2.0")
    (pull,) = small.pulls
    signed = pull.body
    pull.review("alice")
    small.check(pull.head, "test")
    small.github.outbox.clear()
    assert "`alice` asked for this PR" in bot.ask(pull, "@bot merge")

    pull.body = without_markers(signed)
    assert "does not verify" in bot.ask(pull, "@bot merge")

    pull.body = signed
    pull.review("bob")
    bot.ask(pull, "@bot merge")
    assert pull.merged
    assert "\nRelbot-Bump: tool" in small.message("main")


def test_only_an_untouched_revert_passes_a_blocking_issue(bot, small):
    bot.configure(shipped=False, merge={"blocking_label": "sev", "rules": [{"checks": []}]})
    culprit = approved(small)
    landed = culprit.land()
    lookalike = approved(small, title='Revert "Add a (#2)"', branch="relbot/revert-9")
    small.thread(1).label("sev")
    small.github.outbox.clear()
    bot.ask(culprit, '@bot revert -m "it hangs" -c nosignal')
    revert = small.pulls[-1]
    revert.review("bob")

    bot.ask(lookalike, "@bot merge")
    bot.ask(revert, "@bot merge")

    assert revert.merged
    assert not lookalike.merged
    assert f"This reverts commit {landed}" in small.message("main")


def test_a_release_pull_is_judged_afresh(bot, small):
    small.tag("v2.1.0", "main")
    small.create_branch("release/2.1", "main")
    pull = approved(small, base="release/2.1")
    small.status(pull.head, "relbot/release", "success", by="alice")
    small.github.outbox.clear()
    assert "may not go into `release/2.1`" in bot.ask(pull, '@bot merge -f "trust me"', by="maya")

    bot.ask(pull, "@bot eligible -c release")
    pull.review("maya")
    bot.ask(pull, "@bot merge")
    assert pull.merged


@pytest.fixture
def scheduled(bot, index, small):
    """Runs the scheduled check with `automerge` on or off, and returns its PR."""

    def open_pull(automerge=True):
        index.add("tool", "1.0", "2.0")
        tool = {"source": {"pypi": "tool"}, "pins": [{"file": "VERSION"}], "automerge": automerge}
        bot.configure(shipped=False, dashboard=False, dependencies={"tool": tool})
        bot.tick("schedule")
        return small.pulls[-1]

    return open_pull


def test_automerge_needs_an_approval_and_green_checks_and_survives_a_lost_event(
    bot, github, small, scheduled
):
    pull = scheduled()
    passes(bot, pull)
    assert not pull.merged

    pull.review("bob")
    github.outbox.clear()
    bot.tick("sweep")

    assert pull.merged
    assert "since `automerge` is on" in bot.sticky(pull, "automerge")
    assert "Merge-requested-by: automerge" in small.message("main")


@pytest.mark.parametrize("obstacle", ["off", "touched", "merge --cancel", "hold tool -m broken"])
def test_automerge_leaves_other_pulls_alone(bot, github, scheduled, obstacle):
    pull = scheduled(automerge=obstacle != "off")
    if obstacle == "touched":
        pull.push({"extra.txt": "mine\n"}, by="alice")
    elif obstacle != "off":
        bot.ask(pull, f"@bot {obstacle}")
    pull.review("bob")
    github.outbox.clear()
    passes(bot, pull)
    assert not pull.merged
    assert bot.sticky(pull, "automerge") is None
