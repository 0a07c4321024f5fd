"""Refusals that mean "not yet"."""

import json

import pytest

from bot.core.errors import Outage, Rejected
from bot.forge.github.failures import failure
from tests.standin.server import invalid

NO_NODE = "Could not resolve to a node with the global id of '{}'."


@pytest.mark.parametrize(
    ("path", "message", "kind"),
    [
        ("labels", NO_NODE.format("PR_kwDO"), Outage),
        ("labels", "Issue not found", Outage),
        ("requested_reviewers", NO_NODE.format("PR_kwDO"), Outage),
        ("requested_reviewers", NO_NODE.format("T_kwDO"), Rejected),
        ("comments", "was submitted too quickly", Outage),
        ("comments", "Body is too long", Rejected),
    ],
)
def test_only_some_422s_pass_with_time(path, message, kind):
    body = json.dumps({"message": "Validation Failed", "errors": [{"message": message}]})
    assert isinstance(failure(f"POST /repos/a/b/issues/1/{path}", 422, {}, body), kind)


def test_a_pull_that_github_does_not_know_yet_is_labelled_within_the_job(bot, github, small):
    tool = {"pins": [{"file": "VERSION"}], "labels": ["deps"]}
    bot.configure(shipped=False, dependencies={"tool": tool})
    github.before("POST .*/labels", invalid("Label", NO_NODE.format("PR_kwDO")).response, times=2)
    assert "Opened" in bot.ask(small.thread(1), "@bot bump tool 1.1")
    assert small.pulls[-1].labels == ["deps"]


def test_a_pull_that_was_submitted_too_quickly_is_opened_later(bot, github, small):
    github.before("POST .*/pulls$", invalid("PullRequest", "was submitted too quickly").response)
    issue = small.thread(1)
    comment = issue.comment("alice", "@bot bump tool 1.1")
    bot.settle()
    assert bot.replies_to(issue, comment) == []
    bot.wait(minutes=2)
    assert "Opened" in bot.replies_to(issue, comment)[0]
