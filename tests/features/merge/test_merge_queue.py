"""`merge` where GitHub does not merge at once: merge queues, and refusals that mean "not yet"."""

import pytest

from bot.core.errors import Refused, Rejected
from bot.features.merge.refusals import NotYet, QueueRequired, sort_refusal
from bot.forge.records import PullRequest
from tests.features.merge.merging import approved, endings, merge_calls, passes, record_comment, waiting
from tests.harness import Terminal
from tests.standin import faults, merge_queue


@pytest.fixture
def repo(small):
    small.protect("main", checks=["test"], merge_queue=True)
    return small


def queued(bot, repo):
    pull = approved(repo)
    assert "I have added" in bot.ask(pull, "@bot merge")
    assert (bot.status, pull.merged, bool(pull.queue_entry)) == ("waiting", False, True)
    return pull


def finishes(bot, pull):
    pull.repo.check(pull.queue_entry.sha, "test")
    pull.queue_entry.finish()
    bot.settle()


def test_it_waits_for_checks_enqueues_and_says_that_it_merged(bot, github, repo):
    pull = waiting(bot, repo)
    assert pull.queue_entry is None
    passes(bot, pull)
    finishes(bot, pull)

    assert endings(pull) == [
        f"@alice Merged `{pull.head[:7]}` into `main` as {repo.sha('main')}, through the merge queue."
    ]
    assert (len(pull.replies), pull.labels, merge_calls(github)) == (2, [], [])


@pytest.mark.parametrize("is_delivered", [True, False])
def test_an_eviction_is_told_and_only_a_new_command_enqueues_again(bot, github, repo, is_delivered):
    pull = queued(bot, repo)
    pull.queue_entry.remove("CI_FAILURE")
    if not is_delivered:
        github.outbox.clear()
    bot.tick("sweep")

    assert "a required check failed on the merge group" in endings(pull)[0]
    assert (pull.queue_entry, pull.labels) == (None, [])
    bot.ask(pull, "@bot merge")
    finishes(bot, pull)
    assert pull.merged


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda bot, pull: pull.comment("bob", "@bot merge --cancel"), "cancelled, as `bob` asked"),
        (lambda bot, pull: pull.unlabel("merging"), "label was removed"),
        (lambda bot, pull: pull.review("maya", "request_changes"), "requested changes"),
        (lambda bot, pull: record_comment(pull).delete(), "changed or deleted"),
        (lambda bot, pull: pull.edit(body=f"Depends-On: #{approved(pull.repo).number}"), "must land first"),
        (lambda bot, pull: bot.wait(days=2), "deadline"),
    ],
)
def test_whatever_ends_the_wait_takes_the_pull_out_of_the_queue(bot, repo, change, said):
    pull = queued(bot, repo)
    change(bot, pull)
    bot.tick("sweep")
    assert said in pull.replies[-1]
    assert (pull.queue_entry, pull.labels, pull.merged) == (None, [], False)


def test_after_a_cancel_a_person_may_enqueue_it_by_hand(bot, repo):
    pull = queued(bot, repo)
    bot.ask(pull, "@bot merge --cancel")
    entry = merge_queue.enqueue(pull, "maya")
    bot.wait(days=2)
    assert pull.queue_entry is entry


def test_a_groups_checks_cost_no_request(bot, github, repo):
    entry = queued(bot, repo).queue_entry
    github.clear_logs()
    repo.check(entry.sha, "test", ref=entry.branch)
    bot.settle()
    assert github.requests == []


def test_a_push_just_before_the_enqueue_loses_to_the_sha(bot, github, repo):
    pull = approved(repo)
    github.before("POST /graphql", lambda _: pull.push({"late.txt": "late\n"}), skip=1)
    assert "has just changed" in bot.ask(pull, "@bot merge")
    assert (pull.queue_entry, pull.labels) == (None, [])


@pytest.mark.parametrize("lost", ["push", "merge_group"])
def test_a_required_status_of_the_bots_is_set_on_the_group(bot, github, repo, lost):
    repo.protect("main", checks=["relbot/pins"], ruleset=True)
    pull = repo.open_pull("alice", {"VERSION": "1.1\n"})
    pull.review("bob")
    passes(bot, pull)
    pull.comment("alice", "@bot merge")
    bot.deliver(*github.outbox.drain())
    bot.run(bot.queue.take())
    github.outbox[:] = [each for each in github.outbox if each.event != lost]
    bot.settle()

    finishes(bot, pull)
    assert pull.merged


def test_a_branch_that_is_only_named_like_a_group_gets_no_status(bot, repo):
    repo.protect("main", checks=["relbot/pins"], ruleset=True)
    pull = repo.open_pull("alice", {"VERSION": "1.1\n"})
    sha = repo.commit({"x": "x\n"}, branch=f"gh-readonly-queue/main/pr-{pull.number}-{repo.sha()}")
    bot.settle()
    assert repo.latest_status(sha, "relbot/pins") is None


def test_a_terminal_enqueues_and_cancels_but_not_with_the_actions_token(bot, github, repo, monkeypatch):
    pull = approved(repo)
    monkeypatch.setenv("GITHUB_API_URL", github.api_url)
    monkeypatch.setenv("RELBOT_PACING", "off")
    terminal = Terminal(repo.name, bot.config_path)

    monkeypatch.setenv("GITHUB_TOKEN", github.actions_token(repo))
    assert [each["rule"] for each in terminal("merge", pull.number)["findings"]] == ["merge-queue"]
    monkeypatch.setenv("GITHUB_TOKEN", github.personal_token("maya"))
    assert (terminal("merge", pull.number)["status"], bool(pull.queue_entry)) == ("done", True)
    assert (terminal("merge", pull.number, "--cancel")["status"], pull.queue_entry) == ("done", None)


def test_not_yet_is_tried_again_without_a_new_event(bot, github, small):
    pull = approved(small)
    github.before("PUT .*/merge", faults.error(405, "Waiting for Code Scanning results."), times=4)
    assert "Code Scanning" in bot.ask(pull, "@bot merge")
    for _ in range(4):
        bot.wait(minutes=11)
    assert pull.merged
    assert len(pull.replies) == 2


def test_a_vague_refusal_that_lasts_ends_the_wait(bot, github, small):
    pull = approved(small)
    github.before("PUT .*/merge", faults.error(405, "Pull Request is not mergeable"), times=None)
    bot.ask(pull, "@bot merge")
    bot.wait(minutes=11)
    assert "not mergeable" in endings(pull)[0]
    assert pull.labels == []


@pytest.mark.parametrize(
    ("said", "is_forced", "kind"),
    [
        ('Required status check "test" is in progress.', False, NotYet),
        ("2 of 3 required status checks are queued.", False, NotYet),
        ("Merge already in progress", False, NotYet),
        ('Required status check "test" is expected.', False, NotYet),
        ('Required status check "test" is expected.', True, Refused),
        ("2 of 3 required status checks have not succeeded: 1 expected and 1 failing.", False, Refused),
        ("Squash merges are not allowed on this repository.", False, Refused),
        ("Changes must be made through the merge queue", False, QueueRequired),
    ],
)
def test_a_refusal_is_sorted(said, is_forced, kind):
    pull = PullRequest(1, "", "", None, "alice", "topic", "abc", "main")
    assert type(sort_refusal(Rejected(said, 405), pull, is_forced=is_forced)) is kind


def test_a_ruleset_that_only_sets_a_pattern_protects_no_branch(bot, small):
    small.add_rule("*", "commit_author_email_pattern", operator="ends_with", pattern="example.com")
    pull = approved(small)
    trunk = small.commit({"trunk.txt": "1\n"})
    bot.ask(pull, "@bot rebase")
    assert small.sha(f"{pull.head}^") == trunk


def test_automerge_enqueues_a_head_once(bot, github, repo, index):
    index.add("tool", "1.1")
    tool = {"pins": [{"file": "VERSION"}], "source": {"pypi": "tool", "index": index.url}, "automerge": True}
    bot.configure(shipped=False, dependencies={"tool": tool})
    bot.tick("schedule")
    (pull,) = repo.pulls
    pull.review("bob")
    passes(bot, pull)

    pull.queue_entry.remove("CI_FAILURE")
    bot.tick("sweep")
    bot.tick("sweep")

    assert "left the merge queue" in endings(pull)[0]
    assert (pull.queue_entry, pull.labels, len(pull.queue_removals)) == (None, [], 1)
