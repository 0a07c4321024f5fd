import pytest

from bot.config import Config
from bot.core.errors import Invalid
from bot.core.model import CommandComment, CommandLine, Event, Job
from bot.features import listener_registry
from bot.intake import jobs_for
from tests.intake.deliveries import AT, HEAD, ISSUE, OLD, PULL, REPO, comment, commented, payload

THREAD = "acme/torchlet#7"
WANTED = {
    *(f"pull_request.{action}" for action in ("labeled", "edited", "milestoned")),
    *("pull_request_review.submitted", "issues.labeled", "checks.changed", "push"),
}


@pytest.fixture(autouse=True)
def _listening(monkeypatch):
    monkeypatch.setattr(listener_registry, "wanted", lambda: frozenset(WANTED))


def jobs(event, sent, **options):
    return jobs_for(event, "guid", sent, Config(repositories=[REPO]), **options)


def test_a_comment_becomes_a_job_named_after_it():
    lines = (CommandLine("bot", "bump nccl"),)
    work = CommandComment("issue_comment", 11, 7, False, "ada", comment()["html_url"], AT, lines)
    assert jobs("issue_comment", commented()) == [Job("issue_comment-11", REPO, "acme/torchlet", work)]


def test_a_comment_on_a_pull_request_says_so():
    [job] = jobs("issue_comment", commented() | {"issue": ISSUE | {"pull_request": {}}})
    assert (job.work.on_pull, job.work.head) == (True, None)


def test_a_comment_on_the_diff_records_the_head_and_base():
    [job] = jobs("pull_request_review_comment", payload("created", pull_request=PULL, comment=comment()))
    assert (job.id, job.work.on_pull, job.work.head, job.work.base) == (
        "review_comment-11",
        True,
        HEAD,
        "main",
    )


def test_a_review_is_an_event_and_a_command_about_the_commit_that_was_reviewed():
    review = comment("/help") | {"state": "approved", "commit_id": OLD, "submitted_at": AT}
    event, command = jobs("pull_request_review", payload("submitted", pull_request=PULL, review=review))
    assert event.work == Event("pull_request_review.submitted", 7, "ada", OLD, {"state": "APPROVED"})
    assert (command.id, command.lane, command.work.head) == ("review-11", THREAD, OLD)


def test_a_review_may_have_no_body_and_no_author():
    review = comment(None) | {"state": "commented", "user": None}
    [job] = jobs("pull_request_review", payload("submitted", pull_request=PULL, review=review))
    assert job.work.data == {"state": "COMMENTED"}


@pytest.mark.parametrize("event", ["pull_request", "pull_request_target"])
def test_a_pull_request_event_carries_what_was_true_at_the_time(event):
    data = {
        "label": "ciflow/trunk",
        "labels": ["bug"],
        "base": "main",
        "branch": "fix",
        "author": "grace",
        "merged": False,
        "before": None,
        "old_base": None,
        "milestone": None,
        "at": AT,
        "sender_is_bot": False,
    }
    assert jobs(event, payload("labeled", pull_request=PULL, label={"name": "ciflow/trunk"})) == [
        Job("pull_request.labeled-guid", REPO, THREAD, Event("pull_request.labeled", 7, "ada", HEAD, data))
    ]


def test_a_new_base_names_the_old_one():
    changes = {"base": {"ref": {"from": "release/2.9"}, "sha": {"from": OLD}}}
    [job] = jobs("pull_request", payload("edited", pull_request=PULL, changes=changes))
    assert job.work.data["old_base"] == "release/2.9"


def test_a_milestone_on_a_pull_request_reads_the_same_from_either_event():
    milestone = {"milestone": {"title": "2.9.1"}}
    [as_issue] = jobs("issues", payload("milestoned", issue=ISSUE | milestone | {"pull_request": {}}))
    [as_pull] = jobs("pull_request", payload("milestoned", pull_request=PULL | milestone))
    assert as_issue.work.name == as_pull.work.name
    assert as_issue.work.data == as_pull.work.data | {"base": None, "branch": None}


def test_an_issue_event_carries_its_labels():
    [job] = jobs("issues", payload("labeled", issue=ISSUE, label={"name": "bug"}))
    assert job.work == Event("issues.labeled", 7, "ada", None, {"label": "bug", "labels": ["bug"]})


def test_reports_on_one_commit_share_a_job_that_waits_for_the_end_of_the_window(monkeypatch):
    def at(moment, event, **parts):
        monkeypatch.setattr("time.time", lambda: moment)
        [job] = jobs(event, payload("completed", **parts))
        return job

    first = at(1001, "check_run", check_run={"head_sha": HEAD})
    assert (first.lane, first.work, first.delay) == (
        f"acme/torchlet@{HEAD}",
        Event("checks.changed", sha=HEAD),
        9,
    )
    assert at(1004, "check_suite", check_suite={"head_sha": HEAD}).id == first.id
    assert at(1009, "status", sha=HEAD, context="ci/build", state="success").id == first.id
    assert at(1009, "workflow_run", workflow_run={"head_sha": OLD}).id != first.id
    assert at(1010, "status", sha=HEAD, context="ci", state="pending").id != first.id


def test_a_push_to_a_branch():
    event = Event("push", None, "ada", HEAD, {"branch": "release/2.9", "before": OLD})
    sent = payload(ref="refs/heads/release/2.9", before=OLD, after=HEAD)
    assert jobs("push", sent) == [Job("push-guid", REPO, "acme/torchlet:push", event)]


@pytest.mark.parametrize(
    ("event", "sent"),
    [
        ("ping", {"zen": "Keep it logically awesome."}),
        ("star", payload("created")),
        ("issue_comment", commented("Thanks!")),
        ("issue_comment", commented() | {"action": "edited"}),
        ("issue_comment", commented() | {"repository": {"full_name": "acme/other"}}),
        ("issue_comment", commented() | {"repository": None}),
        ("pull_request_review", payload("edited", pull_request=PULL, review=comment())),
        ("pull_request", payload("assigned", pull_request=PULL)),
        ("issues", payload("pinned", issue=ISSUE)),
        ("issues", payload("invented_later")),
        ("status", payload(sha=HEAD, context="relbot/pins", state="success")),
        ("push", payload(ref="refs/tags/v1", before=OLD, after=HEAD)),
        ("push", payload(ref="refs/heads/relbot/bump-nccl", before=OLD, after=HEAD)),
        ("push", payload(ref="refs/heads/old", before=OLD, after="0" * 40, deleted=True)),
    ],
)
def test_deliveries_that_call_for_nothing(event, sent):
    assert jobs(event, sent) == []


@pytest.mark.parametrize(
    ("event", "sent", "place"),
    [
        ("ping", [], "not a JSON object"),
        ("issue_comment", payload("created", issue=ISSUE), "`comment`"),
        ("issue_comment", commented(body=5), "`comment.body`"),
        ("issue_comment", commented() | {"repository": "acme/torchlet"}, "`repository`"),
        ("check_run", payload("created", check_run={"head_sha": "--upload-pack=x"}), "`head_sha`"),
        ("check_run", payload("created"), "`run`"),
    ],
)
def test_a_malformed_payload_is_named(event, sent, place):
    with pytest.raises(Invalid, match=place):
        jobs(event, sent)
