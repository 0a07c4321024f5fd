from datetime import timedelta

import pytest

from bot.core import redact
from bot.core.errors import Rejected
from bot.forge.records import Issue, Milestone


def test_create_edit_and_read_an_issue(github, repo, forge):
    created = forge.create_issue("Dashboard", "old")
    forge.edit_issue(created.number, "new")

    assert forge.issue(1) == Issue(
        1, "Dashboard", "new", f"{repo.url}/issues/1", "relbot", True, False, (), None
    )
    assert forge.issue(2) is None
    assert len(github.requests) == 4


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ({}, [2, 1]),
        ({"state": "closed"}, [3]),
        ({"state": "all", "author": "BOB"}, [3, 2]),
        ({"label": "ci: sev"}, [2]),
        ({"milestone": 1}, [1]),
    ],
)
def test_issues_are_filtered(repo, pull, forge, filters, numbers):
    pull.set_milestone("2.1.1")
    repo.open_issue("bob", labels=["ci: sev"])
    repo.open_issue("bob").close()

    assert [(i.number, i.is_pull) for i in forge.issues(**filters)] == [(n, n == 1) for n in numbers]


def test_search_takes_words_as_words(repo, forge):
    repo.open_issue("alice", "[v2.1.1] Release Tracker").close()
    repo.open_issue("alice", "[v2.14.0] Release Tracker")

    assert [issue.number for issue in forge.search_issues('v2.1.1 "release tracker')] == [1]
    assert forge.search_issues("repo:other/private") == []


def test_labels(github, repo, pull, forge, gated):
    forge.add_labels(1, [])
    forge.add_labels(1, ["ciflow/trunk", "topic: a+b?"])
    forge.remove_label(1, "topic: a+b?")
    forge.remove_label(1, "absent")

    assert pull.labels == ["ciflow/trunk"]
    assert (len(github.requests), len(gated)) == (3, 2)
    assert forge.labels() == ["ciflow/trunk", "topic: a+b?"]


def test_the_timeline(pull, forge):
    pull.label("ciflow/trunk", by="bob")
    head = pull.push({"a.txt": "b\n"}, force=True)
    pull.repo.create_branch("release/2.1")
    pull.change_base("release/2.1")
    pull.unlabel("ciflow/trunk")

    assert [(e.name, e.actor, e.label, e.commit) for e in forge.timeline(1)] == [
        ("labeled", "bob", "ciflow/trunk", None),
        ("head_ref_force_pushed", "alice", None, head),
        ("base_ref_changed", "alice", None, None),
        ("unlabeled", "alice", "ciflow/trunk", None),
    ]


def test_milestones(repo, pull, forge):
    repo.create_milestone("2.1.0", open=False)
    repo.create_milestone("2.1.1")

    forge.set_milestone(1, 2)

    assert forge.milestones() == [Milestone(1, "2.1.0", False), Milestone(2, "2.1.1", True)]
    assert pull.milestone == "2.1.1"


def test_a_silently_dropped_milestone_is_an_error(repo, pull, forge):
    repo.create_milestone("2.1.1")
    repo.grant("relbot", "triage")
    with pytest.raises(Rejected, match="needs write access"):
        forge.set_milestone(1, 1)


def test_post_edit_and_read_a_comment(github, pull, forge, gated):
    posted = forge.post_comment(1, "old")
    forge.edit_comment(posted.id, "new")
    read = forge.comment(posted.id)

    assert (posted.kind, posted.number, posted.on_pull, posted.edited) == ("issue_comment", 1, True, False)
    assert (read.author, read.body, read.url, read.edited) == ("relbot", "new", pull.comments[0].url, True)
    assert gated == ["comment on #1", f"edit comment {posted.id}"]
    assert len(github.requests) == 3
    pull.comments[0].delete()
    assert forge.comment(posted.id) is None


@pytest.mark.parametrize("github", [{}, {"enterprise": True}], indirect=True)
def test_comments_are_read_across_pages(github, repo, forge):
    repo.webhooks = False
    issue = repo.open_issue("alice")
    texts = [issue.comment("alice", f"comment {n}").body for n in range(201)]

    assert [comment.body for comment in forge.comments(1)] == texts
    assert len(github.requests) == 3


def test_recent_comments(github, repo, pull, forge):
    issue = repo.open_issue("alice")
    pull.comment("alice", "old")
    reworded = pull.comment("alice", "old too")
    github.advance(hours=2)
    pull.review_comment("bob", "on the diff")
    github.advance(minutes=1)
    issue.comment("bob", "on the issue")
    reworded.edit("reworded")
    since = github.now() - timedelta(hours=1)

    assert [(c.kind, c.number, c.on_pull, c.body, c.edited) for c in forge.recent_comments(since)] == [
        ("issue_comment", 1, True, "reworded", True),
        ("review_comment", 1, True, "on the diff", False),
        ("issue_comment", 2, False, "on the issue", False),
    ]
    assert [comment.body for comment in forge.comments(1, since)] == ["reworded"]


def test_reactions(github, pull, forge):
    said, noted, review = pull.comment("bob", "hi"), pull.review_comment("bob", "hi"), pull.review("bob")

    forge.react("issue_comment", said.id, "eyes")
    forge.react("review_comment", noted.id, "+1")
    forge.react("review", review.id, "eyes")

    assert (said.reactions, noted.reactions, len(github.requests)) == (["eyes"], ["+1"], 2)


def test_long_text_is_cut_between_lines_and_keeps_its_markers(repo, forge):
    markers = "<!-- relbot: one -->\n<!-- relbot: two -->\n"
    line = "by `@somebody`\n"

    issue = forge.create_issue("t" * 300, line * 5000 + markers)

    assert issue.title == "t" * 255 + "…"
    assert issue.body.endswith(f"{line}\n… (cut to fit GitHub's limit)\n\n{markers}")
    assert 65_500 < len(issue.body) <= 65_536
    assert len(forge.post_comment(1, "x" * 70_000).body) == 65_536


def test_no_credential_is_sent_in_text(github, repo, pull, forge):
    leak = f"{github.token} {redact.basic_credentials(github.token)} https://me:password@example.com/"
    repo.commit({"b": "b"}, branch="b")

    forge.edit_comment(forge.post_comment(1, leak).id, leak)
    forge.edit_issue(forge.create_issue(leak, leak).number, leak)
    forge.edit_pull(forge.create_pull("b", "main", leak, leak).number, leak, leak)
    forge.set_status(pull.head, "relbot/pins", "error", leak)
    forge.merge(1, pull.head, "squash", leak, leak)

    sent = {text for call in github.writes for text in call.json.values() if "example.com" in text}
    assert sent == {"*** *** https://example.com/"}
