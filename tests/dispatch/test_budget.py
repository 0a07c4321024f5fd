"""What events cost, that sparing requests loses nothing, and who waits when few are left."""

import pytest

from bot.config import REPO_CONFIG
from bot.core.events import PullChecksChanged
from bot.core.index import MemoryIndex
from bot.core.model import Job
from tests.features.merge.merging import approved, passes, waiting
from tests.standin import faults

TOOL = {"tool": {"pins": [{"file": "VERSION"}]}}


def cost(bot, action):
    bot.settle()
    bot.github.clear_logs()
    action()
    bot.settle()
    return [str(call) for call in bot.github.counted]


@pytest.mark.parametrize("where", ["branch", "fork", "trunk", "elsewhere"])
def test_a_check_of_no_interest_costs_nothing_once_known_even_after_a_restart(bot, small, where):
    pull = small.open_pull("alice", {"a": "a"}, fork=where == "fork")
    aside = small.commit({"b": "b"}, "Aside", branch="aside", parents=[small.sha()])
    commit = {"trunk": small.sha(), "elsewhere": aside}.get(where, pull.head)
    cost(bot, lambda: small.check(commit, "first"))
    assert cost(bot, lambda: small.check(commit, "second")) == bot.github.requests == []
    assert bot.github.git_requests == []
    bot.configure(shipped=False, dependencies=TOOL)
    assert set(cost(bot, lambda: small.check(commit, "third"))) <= {"GET /repos/acme/torchlet"}


@pytest.mark.parametrize("is_index_lost", [False, True])
def test_a_pr_whose_checks_were_of_no_interest_merges_on_its_next_one(bot, small, is_index_lost):
    pull = approved(small, None, fork=True)
    cost(bot, lambda: small.check(pull.head, "lint"))
    bot.ask(pull, "@bot merge")
    if is_index_lost:
        bot.services.index = MemoryIndex()
    passes(bot, pull)
    assert pull.merged


def test_a_commit_that_was_no_head_is_followed_once_the_sweep_finds_its_pr(bot, small, github):
    bot.configure(shipped=False, dependencies=TOOL, ci={"comment": "all"})
    head = small.commit({"a": "a"}, "Early", branch="early", parents=[small.sha()])
    cost(bot, lambda: small.check(head, "lint"))
    pull = small.open_pull("alice", branch="early")
    github.outbox.clear()
    bot.tick("sweep")
    cost(bot, lambda: small.check(head, "late test", "failure"))
    assert "late test" in bot.sticky(pull, "ci")


def test_a_repository_that_asks_for_comments_on_all_prs_gets_them_from_the_next_check(bot, small):
    pull = small.open_pull("alice", {"a": "a"})
    cost(bot, lambda: small.check(pull.head, "lint"))
    cost(bot, lambda: small.commit({REPO_CONFIG: "ci: {comment: all}\n"}, "Comment on all"))
    cost(bot, lambda: small.check(pull.head, "late test", "failure"))
    assert "late test" in bot.sticky(pull, "ci")


def test_an_idle_repository_costs_nothing(bot, small, github):
    small.open_pull("alice", {"a": "a"}).comment("bob", "Nice")
    for _ in range(3):
        bot.tick("sweep")
        github.advance(minutes=5)
    assert cost(bot, lambda: bot.tick("sweep")) == []
    github.advance(days=2)
    assert cost(bot, lambda: bot.tick("sweep")) == []


def test_the_sweep_passes_over_mere_talk_but_not_a_lost_change_before_it(bot, small, github):
    talk, changed = (small.open_pull("alice", {name: "a"}) for name in "ab")
    bot.settle()
    bot.tick("sweep")
    github.advance(minutes=5)
    changed.label("lost")
    for pull in (talk, changed):
        pull.comment("bob", "Nice")
    github.outbox.clear()
    bot.outcomes.clear()
    bot.tick("sweep")
    assert [job.work.number for job, _ in bot.outcomes if job.work.name == "sweep.pull"] == [changed.number]


def test_a_landing_costs_the_same_however_many_repositories_there_are(bot, small, github):
    names, costs = [github.create_repo(f"acme/r{n}", {"VERSION": "1\n"}).name for n in range(4)], []
    for others in (names[:1], names):
        bot.configure(shipped=False, dependencies=TOOL, repositories=[small.name, *others])
        for name in others:
            bot.tick("sweep", name)
        pull = small.open_pull("alice", {f"{len(others)}.txt": "a"})
        bot.settle()
        bot.outcomes.clear()
        costs.append(len(cost(bot, pull.land)))
        assert {job.repo for job, _ in bot.outcomes} == {small.name}
    assert costs[0] == costs[1]


def test_a_waiting_merge_and_its_ci_comment_share_one_reading_of_ci(bot, small, github):
    pull = waiting(bot, small)
    bot.ask(pull, "@bot ci")
    cost(bot, lambda: small.check(pull.head, "lint"))
    assert sum(call.path.endswith("/check-runs") for call in github.requests) == 1


def test_a_merge_does_not_rest_on_the_reading_that_the_ci_comment_took(bot, small, github):
    pull = waiting(bot, small)
    bot.ask(pull, "@bot ci")
    github.after("PATCH .*/comments/", lambda _: small.check(pull.head, "late", "failure"))
    passes(bot, pull)
    assert not pull.merged


def test_delayed_jobs_for_one_commit_become_one(bot, small, github):
    pull = waiting(bot, small)
    outage = github.before("GET .*/pulls/", faults.BAD_GATEWAY, times=None)
    for window in range(3):
        bot.run(
            Job(f"look-{window}", small.name, "lane", PullChecksChanged(pull.number, pull.head).as_event())
        )
    assert sum(job.work.name == "pull.checks" for _, job in bot.queue.waiting) == 1
    outage.cancel()
    small.check(pull.head, "test")
    github.outbox.clear()
    bot.wait(minutes=1)
    assert pull.merged


def test_background_work_waits_first_then_commands_and_a_revert_goes_on(bot, small, github):
    landed = small.open_pull("alice", {"a": "a"})
    landed.land()
    bot.settle()
    github.budget.leave(500)
    assert bot.ask(small.thread(1), "@bot help")
    assert cost(bot, lambda: (small.open_pull("alice", {"VERSION": "2.0\n"}), bot.tick("sweep"))) == []

    github.budget.leave(90)
    bot.ask(small.thread(1), "@bot help")
    put_off = small.thread(1).comment("alice", "@bot help")
    bot.ask(landed, '@bot revert -m "It broke the build on main" -c nosignal')
    bump, revert = small.open_pulls
    assert bot.replies_to(small.thread(1), put_off) == []
    revert.review("bob")
    small.check(revert.head, "test", None)
    bot.wait(seconds=5)
    bot.ask(revert, "@bot merge")
    passes(bot, revert)
    assert revert.merged

    bot.wait(hours=1, seconds=5)
    assert bot.replies_to(small.thread(1), put_off)
    assert small.latest_status(bump.head, "relbot/pins")
