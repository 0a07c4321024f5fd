"""Decides which jobs a webhook delivery, or a GitHub Actions event, calls for."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from bot.config import Config
from bot.core.errors import Invalid
from bot.core.events import (
    BranchPushed,
    CommitChecksChanged,
    IssueEvent,
    MergeGroupCreated,
    PullEvent,
    PullMilestoned,
    ReviewEvent,
)
from bot.core.frozen import frozen
from bot.core.model import OWN_PREFIX, CommandComment, CommentKind, Event, Job, branch_lane, thread_lane
from bot.core.regexes import lazy_regex
from bot.dispatch.command_lines import command_lines
from bot.features import listener_registry
from bot.intake import payloads
from bot.intake.comments import comment_job
from bot.intake.payloads import read
from bot.jobs.timing import Timing

_log = logging.getLogger("relbot.web")

_MERGE_GROUP = lazy_regex(r"refs/heads/gh-readonly-queue/(.+)/pr-(\d{1,9})-[0-9a-f]+")


@frozen
class _Delivery:
    id: str
    event: str
    action: str | None
    repo: str
    sender: payloads.SentUser
    payload: dict[str, Any]
    mention: tuple[str, ...]
    checks_window: float

    def job(self, lane: str, event: Event) -> Job:
        return Job(f"{event.name}-{self.id}", self.repo, lane, event)

    def thread_job(self, name: str, event: PullEvent | ReviewEvent | IssueEvent) -> Job:
        return self.job(thread_lane(self.repo, event.number), event.as_event(name))


def jobs_for(
    event_name: str, delivery_id: str, payload: object, config: Config, checks_window: float = Timing.checks
) -> list[Job]:
    """The jobs that a delivery calls for.

    Unknown events, other repositories and events that nothing listens to call for none.
    """
    if not isinstance(payload, dict):
        raise Invalid("The payload is malformed: it is not a JSON object.")
    reader = _READERS.get(event_name)
    if reader is None:
        return []
    envelope = read(payloads.Envelope, payload)
    repo = envelope.repository and config.repository(envelope.repository.full_name)
    if not repo:
        if envelope.repository and reader not in (_run, _status):  # those would flood the log
            _log.warning(
                "Ignored a repository that is not in `repositories`. Was it renamed or transferred?",
                extra={"repo": envelope.repository.full_name, "delivery": delivery_id},
            )
        return []
    sender = envelope.sender or payloads.SentUser()
    delivery = _Delivery(
        delivery_id, event_name, envelope.action, repo, sender, payload, config.mention, checks_window
    )
    wanted = listener_registry.wanted()
    return [job for job in reader(delivery) if not isinstance(job.work, Event) or job.work.name in wanted]


def _commands(
    delivery: _Delivery,
    kind: CommentKind,
    comment: payloads.SentComment | payloads.SentReview,
    thread: payloads.SentIssue,
    written_at: str,
    head: str | None = None,
) -> Iterator[Job]:
    if lines := command_lines(comment.body or "", delivery.mention):
        base = thread.base.ref if isinstance(thread, payloads.SentPull) else None
        on_pull = base is not None or thread.pull_request is not None
        yield comment_job(
            delivery.repo,
            CommandComment(
                kind=kind,
                id=comment.id,
                number=thread.number,
                on_pull=on_pull,
                author=comment.author,
                url=comment.html_url,
                created_at=written_at,
                lines=lines,
                head=head,
                base=base,
            ),
        )


def _issue_comment(delivery: _Delivery) -> Iterator[Job]:
    if delivery.action == "created":
        sent = read(payloads.IssueCommentPayload, delivery.payload)
        yield from _commands(delivery, "issue_comment", sent.comment, sent.issue, sent.comment.created_at)


def _review_comment(delivery: _Delivery) -> Iterator[Job]:
    if delivery.action == "created":
        sent = read(payloads.ReviewCommentPayload, delivery.payload)
        comment, pull = sent.comment, sent.pull_request
        yield from _commands(delivery, "review_comment", comment, pull, comment.created_at, pull.head.sha)


def _review(delivery: _Delivery) -> Iterator[Job]:
    if delivery.action not in ("submitted", "dismissed"):
        return
    sent = read(payloads.ReviewPayload, delivery.payload)
    review, pull = sent.review, sent.pull_request
    name = f"pull_request_review.{delivery.action}"
    yield delivery.thread_job(
        name, ReviewEvent(pull.number, delivery.sender.login, review.commit_id, review.state.upper())
    )
    if delivery.action == "submitted":
        written_at = review.submitted_at or datetime.now(UTC).isoformat()
        # The reviewer's commit, which a push during the review may have left behind the head.
        yield from _commands(delivery, "review", review, pull, written_at, review.commit_id or pull.head.sha)


def _pull_event(delivery: _Delivery, thread: payloads.SentIssue, *, merged: bool) -> PullEvent:
    """What an issue's and a PR's payloads both say about a PR."""
    return PullEvent(
        thread.number,
        delivery.sender.login,
        labels=tuple(label.name for label in thread.labels),
        author=thread.author,
        milestone=thread.milestone.title if thread.milestone else None,
        merged=merged,
        at=thread.updated_at,
        sender_is_bot=delivery.sender.type == "Bot",
    )


def _pull_request(delivery: _Delivery) -> Iterator[Job]:
    name = f"pull_request.{delivery.action}"
    if name not in listener_registry.wanted():
        return
    sent = read(payloads.PullPayload, delivery.payload)
    pull = sent.pull_request
    event = replace(
        _pull_event(delivery, pull, merged=bool(pull.merged)),
        sha=pull.head.sha,
        label=sent.label.name if sent.label else None,
        base=pull.base.ref,
        branch=pull.head.ref,
        before=sent.before,
        old_base=sent.changes.base.ref.value if sent.changes and sent.changes.base else None,
    )
    yield delivery.thread_job(name, event)


def _issues(delivery: _Delivery) -> Iterator[Job]:
    if delivery.action != "milestoned" and f"issues.{delivery.action}" not in listener_registry.wanted():
        return
    sent = read(payloads.IssuePayload, delivery.payload)
    issue = sent.issue
    if delivery.action == "milestoned" and issue.pull_request is not None:
        merged = bool(issue.pull_request.get("merged_at"))
        yield delivery.thread_job(PullMilestoned.NAME, _pull_event(delivery, issue, merged=merged))
    else:
        label, labels = sent.label.name if sent.label else None, tuple(each.name for each in issue.labels)
        event = IssueEvent(issue.number, delivery.sender.login, label, labels)
        yield delivery.thread_job(f"issues.{delivery.action}", event)


def _checks_changed(delivery: _Delivery, sha: str) -> Job:
    """Makes the job for a change in a commit's checks.

    A commit's checks report in bursts. Those of one window share a job, which waits for its end.
    """
    window, elapsed = divmod(time.time(), delivery.checks_window)
    lane = f"{branch_lane(delivery.repo)}@{sha}"
    event = CommitChecksChanged(sha).as_event()
    return Job(f"checks-{lane}-{window:.0f}", delivery.repo, lane, event, delivery.checks_window - elapsed)


def _run(delivery: _Delivery) -> Iterator[Job]:
    run = read(payloads.SentRun, delivery.payload.get(delivery.event))
    # A merge group is no PR's head, and finding that out would list every open PR.
    if not _MERGE_GROUP.fullmatch(f"refs/heads/{(run.check_suite or run).head_branch}"):
        yield _checks_changed(delivery, run.head_sha)


def _status(delivery: _Delivery) -> Iterator[Job]:
    sent = read(payloads.StatusPayload, delivery.payload)
    if not sent.context.startswith(OWN_PREFIX):
        yield _checks_changed(delivery, sent.sha)


def _merge_group_job(delivery: _Delivery, ref: str, sha: str) -> Iterator[Job]:
    """Makes the job for a new merge group. A push tells of it too, and the two events share the job."""
    if found := _MERGE_GROUP.fullmatch(ref):
        event = MergeGroupCreated(int(found[2]), sha, found[1])
        lane = thread_lane(delivery.repo, event.number)
        yield Job(f"merge_group-{lane}-{sha}", delivery.repo, lane, event.as_event())


def _merge_group(delivery: _Delivery) -> Iterator[Job]:
    if delivery.action == "checks_requested":
        group = read(payloads.SentMergeGroup, delivery.payload.get("merge_group"))
        yield from _merge_group_job(delivery, group.head_ref, group.head_sha)


def _push(delivery: _Delivery) -> Iterator[Job]:
    sent = read(payloads.PushPayload, delivery.payload)
    branch = sent.ref.removeprefix("refs/heads/")
    if _MERGE_GROUP.fullmatch(sent.ref):
        if not sent.deleted:
            yield from _merge_group_job(delivery, sent.ref, sent.after)
    elif (
        branch != sent.ref
        and not branch.startswith(OWN_PREFIX)
        and not sent.deleted
        and sent.after.strip("0")
    ):
        event = BranchPushed(delivery.sender.login, sent.after, branch, sent.before).as_event()
        yield delivery.job(f"{branch_lane(delivery.repo)}:push", event)


_READERS: dict[str, Callable[[_Delivery], Iterator[Job]]] = {
    "issue_comment": _issue_comment,
    "pull_request_review_comment": _review_comment,
    "pull_request_review": _review,
    "pull_request": _pull_request,
    "pull_request_target": _pull_request,
    "issues": _issues,
    "check_run": _run,
    "check_suite": _run,
    "workflow_run": _run,
    "status": _status,
    "push": _push,
    "merge_group": _merge_group,
}
