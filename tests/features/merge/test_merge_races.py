"""Only what was asked for is merged, once, whatever order things happen in."""

from dataclasses import replace

import pytest

from tests.features.merge.merging import approved, endings, merge_calls, passes, record_comment, waiting
from tests.standin import faults


def _push_an_approved_green_commit(pull, force=False):
    pull.repo.github.advance(seconds=5)
    pull.push({"late.txt": "late\n"}, force=force)
    pull.review("bob")
    pull.repo.check(pull.head, "test")


def _retarget(pull):
    pull.repo.create_branch("other", "main")
    pull.change_base("other")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (_push_an_approved_green_commit, "may have been pushed after you asked"),
        (lambda pull: _push_an_approved_green_commit(pull, force=True), "A push moved the head"),
        (lambda pull: pull.push({"late.txt": "late\n"}), "before a later push"),
        (_retarget, "The base changed"),
    ],
)
def test_a_change_between_the_comment_and_its_job_is_not_merged(bot, small, change, said):
    pull = approved(small)
    comment = pull.comment("alice", "@bot merge")
    change(pull)
    bot.settle()
    assert said in bot.replies_to(pull, comment)[0]
    assert not pull.merged
    assert pull.labels == []


def test_a_command_in_a_review_is_for_the_commit_that_was_reviewed(bot, small):
    pull = approved(small)
    seen = pull.head
    _push_an_approved_green_commit(pull)
    review = pull.review("maya", body="@bot merge", commit=seen)
    bot.settle()
    assert "A push moved the head" in bot.replies_to(pull, review)[0]
    assert not pull.merged


def _push_and_take_back(pull):
    head = pull.head
    pull.push({"late.txt": "late\n"})
    pull.repo.git("update-ref", f"refs/heads/{pull.branch}", head)
    pull.repo.refs_changed()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (_push_an_approved_green_commit, "There was a push"),
        (_push_and_take_back, "There was a push"),
        (_retarget, "The base changed"),
        (lambda pull: pull.reviews[0].dismiss(), "needs an approval"),
        (lambda pull: pull.repo.grant("alice", "read"), "needs write access"),
        (lambda pull: record_comment(pull).delete(), "changed or deleted"),
    ],
)
def test_a_change_while_waiting_ends_the_request_even_if_its_event_is_lost(bot, github, small, change, said):
    pull = waiting(bot, small)
    change(pull)
    github.outbox.clear()
    passes(bot, pull)
    (ending,) = endings(pull)
    assert said in ending
    assert not pull.merged
    assert pull.labels == []


def test_a_push_just_before_the_merge_call_loses_to_the_sha(bot, github, small):
    pull = waiting(bot, small)
    github.before("PUT .*/merge", lambda call: pull.push({"late.txt": "late\n"}))
    passes(bot, pull)
    (ending,) = endings(pull)
    assert "cancelled" in ending
    assert not pull.merged


def test_a_new_base_while_the_rules_are_read_is_noticed(bot, github, small):
    pull = approved(small)
    github.before("GET .*/reviews", lambda call: _retarget(pull))
    assert "has just changed" in bot.ask(pull, "@bot merge")
    assert merge_calls(github) == []


@pytest.mark.parametrize("is_unlabelled", [False, True])
def test_an_edit_while_the_rules_are_read_is_heeded(bot, github, small, is_unlabelled):
    other, pull = approved(small), waiting(bot, small)

    def edit(_):
        if is_unlabelled:
            pull.unlabel("merging", by="alice")
        else:
            pull.edit(body=f"Depends-On: #{other.number}")

    github.before("GET .*/reviews", edit)
    passes(bot, pull)
    bot.wait(seconds=2)
    assert merge_calls(github) == []
    assert len(endings(pull)) == is_unlabelled


def test_late_events_about_an_earlier_head_change_nothing(bot, github, small):
    pull = small.open_pull("alice", {"a.txt": "a\n"})
    pull.review("bob").dismiss()
    small.check(pull.head, "test")
    pull.push({"a.txt": "b\n"})
    pull.review("bob")
    late = github.outbox.drain()
    bot.ask(pull, "@bot merge")

    for delivery in reversed(late):
        bot.deliver(delivery)
    bot.settle()
    assert (pull.merged, pull.labels, endings(pull)) == (False, ["merging"], [])

    passes(bot, pull)
    assert pull.merged


def test_the_sweep_needs_neither_webhooks_nor_the_database(bot, github, small):
    green, closed = waiting(bot, small), waiting(bot, small)
    small.check(green.head, "test")
    closed.close()
    github.outbox.clear()
    bot.queue.waiting.clear()

    bot.tick("sweep")

    assert green.merged
    assert "closed" in endings(closed)[0]
    assert green.labels == closed.labels == []


def test_a_swept_comment_starts_no_merge(bot, github, small):
    pull = approved(small)
    comment = pull.comment("alice", "@bot merge")
    bot.deliver(*github.outbox.drain())
    job = bot.queue.take()
    bot.run(replace(job, work=replace(job.work, swept=True)))
    assert "ask again" in bot.replies_to(pull, comment)[0]
    assert not pull.merged


@pytest.mark.parametrize(("ci", "second_reply"), [("success", "Merged already"), (None, "already waiting")])
def test_two_commands_at_once_merge_once(bot, github, small, ci, second_reply):
    pull = approved(small, ci)
    pull.comment("alice", "@bot merge")
    assert second_reply in bot.ask(pull, "@bot merge", by="bob")
    passes(bot, pull)
    assert pull.merged
    assert len(merge_calls(github)) == 1
    assert len(endings(pull)) <= 1


def test_a_cancel_that_overtakes_its_merge_still_stops_it(bot, github, small):
    pull = approved(small)
    comment = pull.comment("alice", "@bot merge")
    (delayed,) = github.outbox.drain()
    bot.ask(pull, "@bot merge --cancel")
    bot.deliver(delayed)
    bot.settle()
    assert "A later `merge` command" in bot.replies_to(pull, comment)[0]
    assert not pull.merged


def test_neither_a_label_nor_an_old_marker_revives_a_cancelled_request(bot, small):
    pull = waiting(bot, small)
    marker = record_comment(pull).body
    assert "cancelled" in bot.ask(pull, "@bot merge --cancel")
    assert pull.labels == []
    assert endings(pull) == []

    record_comment(pull).edit(marker, by="bob")
    pull.label("merging", by="bob")
    passes(bot, pull)
    assert not pull.merged
    assert pull.labels == []

    bot.ask(pull, "@bot merge")
    assert pull.merged


def test_a_label_and_a_marker_copied_from_another_pull_carry_no_authority(bot, small):
    marker = record_comment(waiting(bot, small)).body
    pull = approved(small, None, labels=["merging"])
    pull.comment(small.github.bot_login, marker)
    passes(bot, pull)
    assert not pull.merged
    assert endings(pull) == []


def test_a_later_command_with_a_flag_takes_over(bot, small):
    small.protect("main", checks=["test", "gpu"])
    pull = waiting(bot, small)
    bot.ask(pull, "@bot merge -i", by="bob")
    small.check(pull.head, "gpu")
    passes(bot, pull)
    (ending,) = endings(pull)
    assert ending.startswith("@bob Merged")


def test_beside_a_command_that_makes_branches_it_is_handed_to_the_pulls_lane(bot, small):
    pull = approved(small)
    assert "queued" in bot.ask(pull, "@bot bump tool 1.0\n@bot merge")
    merged_in = [job.lane for job, _ in bot.outcomes if job.id.startswith("merge.ordered")]
    assert pull.merged
    assert merged_in == ["acme/torchlet#2"]
    assert len(endings(pull)) == 1


def test_after_a_lost_answer_it_looks_before_trying_again(bot, github, small):
    pull = approved(small)
    github.before(
        "PUT .*/merge", faults.error(405, "Base branch was modified. Review and try the merge again.")
    )
    github.after("PUT .*/merge", faults.DROPPED)
    comment = pull.comment("alice", "@bot merge")
    bot.settle()
    bot.wait(minutes=1)
    (reply,) = bot.replies_to(pull, comment)
    assert f"as {pull.merge_commit}. Approved by" in reply
    assert len(merge_calls(github)) == 2


def test_githubs_own_refusal_is_passed_on(bot, small):
    small.protect("main", approvals=2)
    assert "At least 2 approving review" in bot.ask(approved(small), "@bot merge")
    assert bot.status == "refused"


def test_a_job_that_dies_after_every_single_write_still_does_each_once(bot, github, small):
    pull = approved(small)
    small.commit({"trunk.txt": "1\n"})
    github.outbox.clear()

    def lose_the_answer(call):  # but for the rebase's own note, which each new attempt must write
        return faults.BAD_GATEWAY if call.wrote and b"sticky rebase" not in call.body else None

    github.after("", lose_the_answer, times=None)

    comment = pull.comment("alice", "@bot merge -r")
    for _ in range(8):
        bot.wait(minutes=1)
    small.check(pull.head, "test")
    for _ in range(5):
        bot.wait(minutes=1)

    assert len(bot.replies_to(pull, comment)) == len(endings(pull)) == len(merge_calls(github)) == 1
    assert pull.merged
    assert pull.labels == []
    assert "ended" in bot.sticky(pull, "merge")
    assert [event.name for event in pull.events].count("head_ref_force_pushed") == 1
