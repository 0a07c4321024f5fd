"""Conditional requests, and the pace of writes."""

import os

from bot.core.model import Request
from bot.forge.github.etags import AnswerCache
from bot.forge.github.limits import RateLimits


def forge_of(bot, repo):
    return bot.services.open(repo.name, Request("test", "event"))


def test_a_repeated_read_is_free_and_never_stale(bot, small, github):
    with forge_of(bot, small) as ctx:
        assert ctx.forge.issue(1).title == ctx.forge.issue(1).title == "Chat"
        small.thread(1).edit(title="News")
        assert ctx.forge.issue(1).title == "News"
    assert [call.status for call in github.requests] == [200, 304, 200]
    assert bot.services.budget(small.name).remaining == 4998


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
        answers.put(name, "etag", "", os.urandom(1000).hex())
        answers.get("a")
    assert [name for name in "abc" if answers.get(name)] == ["a", "c"]


def test_writes_are_paced_across_jobs_and_by_quota():
    limits = RateLimits()
    assert [limits.book_write("acme", now=0) for _ in range(13)] == [0] * 10 + [1, 2, 3]
    assert limits.book_write("other", now=0) == limits.book_write("acme", now=60) == 0
