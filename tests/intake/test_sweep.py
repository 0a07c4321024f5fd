"""Webhooks are lost by clearing the outbox."""

from datetime import timedelta

import pytest

from bot.core.model import CommandComment, Status
from tests.harness import run_relbot
from tests.standin import Response, faults

CONFIG = {"shipped": False, "ciflow": {"allowed": ["trunk", "periodic"]}}


@pytest.fixture
def repo(bot, github):
    repo = github.create_repo("acme/torchlet", {"README.md": "hello\n"})
    repo.grant("alice", "write")
    bot.configure(**CONFIG)
    return repo


@pytest.fixture
def sweep(bot, github):
    def five_minutes_later(**data):
        github.outbox.clear()
        github.advance(minutes=5)
        return bot.tick("sweep", **data)

    return five_minutes_later


def ran(bot, name):
    return [job.work.number for job, _ in bot.outcomes if getattr(job.work, "name", None) == name]


def commands_run(bot):
    return [job.work for job, _ in bot.outcomes if isinstance(job.work, CommandComment)]


def tell_edits(github, pull, edited, skip=0):
    """Answers the GraphQL query for which reviews were edited."""

    def answer(call):
        assert call.json["variables"] == {"owner": "acme", "name": "torchlet", "number": pull.number}
        nodes = [
            {"url": review.url, "lastEditedAt": "2026-01-01T00:00:00Z" if review in edited else None}
            for review in pull.reviews
        ]
        inline = [
            {"url": each.url, "lastEditedAt": each.edited_at and "2026"} for each in pull.review_comments
        ]
        nodes[-1]["comments"] = {"nodes": inline}
        return Response.of(200, {"data": {"repository": {"pullRequest": {"reviews": {"nodes": nodes}}}}})

    github.before("POST /graphql", answer, times=None, skip=skip)


def test_missed_commands_of_every_kind_are_answered_once_unless_edited(bot, github, repo, sweep):
    pull = repo.open_pull("alice", {"a.txt": "a\n"}, "Add a")
    delivered = pull.comment("alice", "@bot help")
    bot.settle()
    missed = [
        pull.comment("alice", "@bot help"),
        pull.review_comment("alice", "/help"),
        pull.review("alice", "comment", "@bot help"),
    ]
    pull.comment("alice", "Thanks").edit("@bot help")
    pull.comment("alice", "> @bot help")
    tell_edits(github, pull, edited=[pull.review("alice", "comment", "@bot help bump")])

    sweep()
    sweep()

    assert {each.id: each.swept for each in commands_run(bot)} == {
        delivered.id: False,
        **{each.id: True for each in missed},
    }
    assert [len(bot.replies_to(pull, each)) for each in (delivered, *missed)] == [1, 1, 1, 1]

    bot.marks.clear()
    bot.queue = type(bot.queue)(github.now)  # the job database is lost
    bot.configure(**CONFIG)
    sweep()
    assert [len(bot.replies_to(pull, each)) for each in (delivered, *missed)] == [1, 1, 1, 1]


@pytest.mark.parametrize("limit", ["a day", "first start", "installation", "first sweep"])
def test_nothing_is_taken_from_before(bot, github, repo, sweep, limit):
    issue, data = repo.open_issue("alice", "Questions", ""), {}
    issue.comment("alice", "@bot help")
    github.advance(hours=24 if limit == "a day" else 1)
    if limit == "first start":
        data = {"first_start": github.now().isoformat()}
    elif limit == "installation":
        github.install_app()
        bot.configure(**CONFIG)
    elif limit == "first sweep":
        bot.marks.advance("first swept acme/torchlet", github.now().timestamp())
    recent = issue.comment("alice", "@bot help")

    sweep(**data)

    assert [each.id for each in commands_run(bot)] == [recent.id]


def test_a_failed_or_paused_sweep_is_made_up_for(bot, github, repo, sweep):
    issue = repo.open_issue("alice", "Questions", "")
    sweep()
    comment = issue.comment("alice", "@bot help")
    outage = github.before("GET .*/issues/comments", faults.BAD_GATEWAY, times=None)
    sweep()
    bot.give_up()
    assert bot.outcomes[-1][1].status is Status.FAILED
    outage.cancel()
    bot.configure(**CONFIG, paused=True)
    sweep()
    assert issue.replies == []

    bot.configure(**CONFIG)
    sweep()

    assert len(bot.replies_to(issue, comment)) == 1


def test_a_merge_is_left_to_its_webhook_for_a_minute(bot, github, repo, sweep):
    issue = repo.open_issue("alice", "Questions", "")
    comment = issue.comment("alice", "@bot merge")
    github.outbox.clear()

    bot.tick("sweep")
    assert commands_run(bot) == []

    sweep()
    assert [(each.id, each.swept) for each in commands_run(bot)] == [(comment.id, True)]


def test_missed_labels_pushes_and_closings_reach_the_tags(bot, github, repo, sweep):
    labelled, pushed, closed, untouched = (
        repo.open_pull("alice", {f"{name}.txt": "text\n"}, name) for name in "abcd"
    )
    for pull in (pushed, closed, untouched):
        pull.label("ciflow/trunk")
    bot.settle()
    github.advance(seconds=5)
    labelled.label("ciflow/periodic")
    pushed.push({"more.txt": "more\n"})
    closed.close()

    sweep()

    assert sorted(ran(bot, "ciflow.missed")) == [labelled.number, pushed.number, closed.number]
    assert {name: repo.sha(name) for name in repo.tags()} == {
        f"ciflow/periodic/{labelled.number}": labelled.head,
        f"ciflow/trunk/{pushed.number}": pushed.head,
        f"ciflow/trunk/{untouched.number}": untouched.head,
    }
    assert sorted(ran(bot, "sweep.pull")) == [labelled.number, pushed.number, closed.number]


def test_a_pr_that_awaits_approval_is_not_looked_at_for_ever(bot, github, repo, sweep):
    pull = repo.open_pull("mallory", {"a.txt": "a\n"}, "Add a", fork=True)
    pull.label("ciflow/trunk", by="alice")
    for _ in range(3):
        sweep()
    assert not repo.tags()
    assert bot.sticky(pull, "ciflow")
    looks = ran(bot, "ciflow.missed")

    sweep()
    assert ran(bot, "ciflow.missed") == looks

    pull.review("alice", "approve")
    sweep()
    assert list(repo.tags()) == [f"ciflow/trunk/{pull.number}"]


def test_a_quiet_repository_costs_three_requests_and_no_git(github, repo, sweep, monkeypatch):
    monkeypatch.setattr(
        "bot.features.listener_registry.listening_to", lambda event: []
    )  # their cost is their own
    repo.open_pull("alice", {"a.txt": "a\n"}, "Add a").comment("alice", "Ready")
    sweep()
    github.clear_logs()

    sweep()

    assert [call.path.removeprefix("/repos/acme/torchlet") for call in github.requests] == [
        "/issues/comments",
        "/pulls/comments",
        "/pulls",
    ]
    assert github.git_requests == []


def test_a_backlog_of_prs_is_spread_out_across_sweeps(bot, github, repo, monkeypatch):
    monkeypatch.setattr("bot.intake.sweep.sweeper.BURST", 2)
    monkeypatch.setattr("bot.intake.sweep.sweeper.SPACING", timedelta(minutes=10))
    pulls = []
    for batch in ("abc", "d"):
        github.advance(seconds=5)
        pulls += [repo.open_pull("alice", {f"{name}.txt": "text\n"}, name) for name in batch]
        github.outbox.clear()
        github.advance(seconds=5)
        bot.tick("sweep")
    assert len(ran(bot, "sweep.reviews")) == 2

    bot.wait(minutes=10)
    assert len(ran(bot, "sweep.reviews")) == 3

    bot.wait(minutes=10)
    assert sorted(ran(bot, "sweep.reviews")) == [pull.number for pull in pulls]


def test_one_query_shows_which_reviews_hold_commands(bot, github, repo, sweep):
    pulls = [repo.open_pull("alice", {f"{name}.txt": "text\n"}, name) for name in "abc"]
    bot.settle()
    pulls[0].review("bob", "comment", "Looks fine.")
    pulls[1].review("alice", "comment", "@bot help")
    github.outbox.clear()
    for pull in pulls:
        pull.announce("edited", "alice", changes={})
    bot.settle()
    tell_edits(github, pulls[1], edited=[], skip=1)

    sweep()

    assert ran(bot, "sweep.reviews") == [pulls[1].number]
    assert [len(pull.replies) for pull in pulls] == [0, 1, 0]


def test_an_inline_comment_of_a_review_is_answered_unless_edited(bot, github, repo, sweep):
    pull = repo.open_pull("alice", {"a.txt": "a\n"}, "Add a")
    sweep()
    drafted = pull.drafted_comment("alice", "@bot help")
    pull.drafted_comment("alice", "Fine").edit("@bot help")
    pull.review("alice", "comment")
    tell_edits(github, pull, edited=[])

    sweep()
    sweep()

    assert [each.id for each in commands_run(bot)] == [drafted.id]
    assert len(bot.replies_to(pull, drafted)) == 1


def test_a_renamed_repository_is_logged_and_shown_by_doctor(bot, repo, sweep, caplog, monkeypatch):
    repo.rename("other/torch")
    repo.open_pull("alice", {"a.txt": "a\n"}, "Add a")
    bot.settle()
    assert "Ignored a repository that is not in `repositories`" in caplog.text

    sweep()
    assert "other/torch" in [getattr(record, "new_name", None) for record in caplog.records]

    for name, value in bot.environment.items():
        monkeypatch.setenv(name, value)
    assert "It has moved to `other/torch`" in run_relbot("doctor", "--repo", "acme/torchlet", "--json").out
