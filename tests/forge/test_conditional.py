"""Conditional requests, and the pace of writes."""

import os
import time
from dataclasses import replace

import pytest

from bot.core.errors import Outage
from bot.core.model import Request
from bot.forge.github.etags import AnswerCache
from bot.forge.github.limits import APP_QUOTA, RateLimits
from bot.jobs.lease import Lease
from bot.wiring import build_services


def forge_of(bot, repo):
    return bot.services.open(repo.name, Request("test", "event"))


def test_a_repeated_read_is_free_and_never_stale(bot, small, github):
    with forge_of(bot, small) as ctx:
        assert ctx.forge.issue(1).title == ctx.forge.issue(1).title == "Chat"
        small.thread(1).edit(title="News")
        assert ctx.forge.issue(1).title == "News"
    assert [call.status for call in github.requests] == [200, 304, 200]
    assert bot.services.budget(small.name).remaining == 4998


@pytest.mark.parametrize("is_rule_known", [True, False])
def test_a_read_stays_free_with_a_new_token(bot, small, github, is_rule_known):
    if not is_rule_known:
        github.budget.hashed_headers = ()
    github.install_app()
    bot.configure(shipped=False)
    with forge_of(bot, small) as ctx:
        for title in ("Chat", "Chat", "News"):
            if title == "News":
                small.thread(1).edit(title=title)
            assert ctx.forge.issue(1).title == title
            github.advance(hours=2)
    reads = [call for call in github.requests if call.path.endswith("/issues/1") and call.status != 401]
    assert [call.status for call in reads] == [200, 304, 200]
    assert len({call.headers["authorization"] for call in reads}) == 3


def test_a_full_page_that_gains_a_next_one_hides_nothing(bot, small, github):
    github.validate, small.webhooks = False, False
    for number in range(100):
        small.thread(1).comment("alice", str(number))
    with forge_of(bot, small) as ctx:
        assert len(ctx.forge.comments(1)) == 100
        small.thread(1).comment("alice", "One more")
        assert len(ctx.forge.comments(1)) == len(ctx.forge.comments(1)) == 101
    assert [call.status for call in github.requests[-2:]] == [304, 304]


def test_the_least_recently_used_answers_make_room():
    answers = AnswerCache(most_bytes=4000)
    for name in "abc":
        answers.put(name, "etag", "", os.urandom(1000).hex(), "caller")
        answers.get("a")
    assert [name for name in "abc" if answers.get(name)] == ["a", "c"]


def test_writes_are_paced_across_jobs_and_by_quota():
    limits = RateLimits()
    assert [limits.book_write("acme", now=0) for _ in range(13)] == [0] * 10 + [1, 2, 3]
    assert limits.book_write("other", now=0) == limits.book_write("acme", now=60) == 0


def test_tokens_for_a_thousand_repositories_take_about_one_sweep():
    limits = RateLimits()
    waits = [limits.book_write(APP_QUOTA, now=0) for _ in range(1000)]
    assert sum(wait < 60 for wait in waits) <= 180
    assert waits[-1] < 360


def test_a_write_is_dropped_if_the_lease_runs_out_while_it_waits_its_turn(bot, small, github, monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    services, lease = build_services(replace(bot.settings, paced=True)), Lease(lambda: sum(slept))
    services.require_lease = lease.require
    with lease.renewing(0.01):
        pass

    def chatter():
        with services.open(small.name, Request("test", "event")) as ctx:
            for _ in range(100):
                github.clear_logs()
                ctx.forge.post_comment(1, "Hello")

    with pytest.raises(Outage, match="stopped writing"):
        chatter()
    assert github.writes == []
