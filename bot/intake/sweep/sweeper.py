"""Decides how far back to look, and how fast to follow up."""

import logging
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from threading import Lock
from typing import Protocol

from bot.context import HostedContext
from bot.core.events import (
    CiflowMissed,
    PullEvent,
    PullMissed,
    PullOpened,
    PullPushed,
    PullReopened,
    SweepDue,
    SweptEvent,
)
from bot.core.model import CommandComment, Event, Outcome, Status, thread_lane
from bot.features import listener_registry
from bot.forge.records import Comment, PullRequest
from bot.intake.comments import comment_job
from bot.intake.sweep import comments, tags
from bot.pulls import watching
from bot.pulls.watching import OVERLAP

OLDEST = timedelta(days=1)
# Following up one PR costs a few requests, so a backlog is spread out: 30 at once, then 360 an hour.
SPACING = timedelta(seconds=10)
BURST = 30

_SAME_UPDATE = timedelta(seconds=2)
_MOST_REMEMBERED = 10_000
_BRING_A_HEAD = (PullOpened.NAME, PullReopened.NAME, PullPushed.NAME, PullMissed.NAME)
_NOTHING = Outcome(Status.UNCHANGED, "")
_log = logging.getLogger("relbot.worker")


class Marks(Protocol):
    """Moments that all workers share, in seconds since 1970."""

    def mark(self, name: str) -> float:
        """The moment kept under this name. The first to ask sets it to now."""

    def advance(self, name: str, at: float) -> None:
        """Moves a mark forward, and never back."""


class ReviewsDue(SweptEvent):
    """The PR's reviews may hold commands. GitHub lists reviews only by PR."""

    NAME = "sweep.reviews"


class Sweeper:
    """The sweep that the dispatcher runs. It remembers which webhooks this process was sent."""

    def __init__(self, marks: Marks) -> None:
        self._marks = marks
        self._lock = Lock()
        self._heard: dict[tuple[str, int, datetime | str], None] = {}  # PRs' updates and heads, oldest first

    def takes(self, event: Event) -> bool:
        return event.name in (SweepDue.NAME, ReviewsDue.NAME)

    def run(self, ctx: HostedContext, event: Event) -> Outcome:
        if event.name == ReviewsDue.NAME:
            return _sweep_reviews(ctx, ReviewsDue.read(event))
        return self._sweep(ctx, SweepDue.read(event))

    def remember(self, repo: str, event: Event) -> None:
        if event.name.startswith("pull_request.") and (update := PullEvent.read(event)).at:
            self._hear(repo, update.number, datetime.fromisoformat(update.at))
        if event.name in _BRING_A_HEAD and event.number and event.sha:
            self._hear(repo, event.number, event.sha)

    def _hear(self, repo: str, number: int, update_or_head: datetime | str) -> None:
        with self._lock:
            self._heard[repo, number, update_or_head] = None
            if len(self._heard) > _MOST_REMEMBERED:
                del self._heard[next(iter(self._heard))]

    def _moment(self, name: str, ctx: HostedContext) -> datetime:
        return datetime.fromtimestamp(self._marks.mark(f"{name} {ctx.name.lower()}"), UTC)

    def _advance(self, name: str, ctx: HostedContext, to: datetime) -> None:
        self._marks.advance(f"{name} {ctx.name.lower()}", to.timestamp())

    def _sweep(self, ctx: HostedContext, event: SweepDue) -> Outcome:
        """Queues what was missed since the last sweep.

        It moves its mark last, so the next sweep makes up for one that fails or is paused.
        """
        now, last = ctx.now(), self._moment("swept", ctx)
        limits = [now - OLDEST, self._moment("first swept", ctx) - OVERLAP]
        if event.first_start:
            limits.append(datetime.fromisoformat(event.first_start))
        if ctx.operator.is_paused(ctx.name):
            return _NOTHING
        since = max(*limits, last - OVERLAP).replace(microsecond=0)
        recent = comments.with_true_edits(ctx, ctx.forge.recent_comments(since))
        found = list(comments.unanswered(ctx, recent, max(limits).replace(microsecond=0)))
        pulls = ctx.forge.recent_pulls(since)
        if found or pulls:
            _warn_if_moved(ctx)
            if ctx.paused:
                return _NOTHING
            earliest = max(filter(None, [*limits, ctx.forge.access().installed_at]))
            _queue(ctx, (each for each in found if datetime.fromisoformat(each.created_at) >= earliest))
            watching.list_if_due(ctx, settled_before=since)
            watching.add_heads(ctx, ((pull.head, pull.number) for pull in pulls))
            updated = [pull for pull in pulls if _updated(pull) >= earliest]
            self._follow_up(ctx, updated, recent, earliest, last)
        self._advance("swept", ctx, now)
        return _NOTHING

    def _follow_up(
        self,
        ctx: HostedContext,
        pulls: Sequence[PullRequest],
        recent: Sequence[Comment],
        earliest: datetime,
        last: datetime,
    ) -> None:
        """Queues the jobs that look at updated PRs, once for each PR and update time.

        Whatever the PR's jobs find, they do not come round again.
        """
        now, out_of_step = ctx.now(), tags.out_of_step(ctx, pulls)
        busy_until = max(now, self._moment("sweep busy until", ctx))
        unheard = {pull.number for pull in pulls if self._is_unheard(ctx, pull, recent)}
        heard = [pull.number for pull in pulls if pull.number not in unheard]
        reviewed = unheard | comments.reviewed_with_commands(ctx, heard)
        for pull in pulls:
            updated = _updated(pull)
            called_for = {
                CiflowMissed: pull.number in out_of_step,
                PullMissed: pull.number in unheard and PullMissed.NAME in listener_registry.wanted(),
                ReviewsDue: pull.number in reviewed,
            }
            # Those from before `last` had their turn in the last sweep, and their ids are taken.
            if updated >= last and any(called_for.values()):
                busy_until = min(busy_until + SPACING, now + OLDEST)
            wait = max(timedelta(), busy_until - now - BURST * SPACING)
            for event in filter(called_for.get, called_for):
                ctx.later(
                    event(pull.number, pull.head, earliest.isoformat()),
                    job_id=f"{event.NAME}-{ctx.name.lower()}-{pull.number}-{updated.timestamp():.0f}",
                    lane=thread_lane(ctx.name, pull.number),
                    delay=wait.total_seconds(),
                )
            watching.forget_seen(ctx, pull.number)
            watching.mark_seen(ctx, [pull])
        self._advance("sweep busy until", ctx, busy_until)

    def _is_unheard(self, ctx: HostedContext, pull: PullRequest, recent: Sequence[Comment]) -> bool:
        """A later webhook, such as a label's, does not make up for a push that was lost."""
        return any(
            (ctx.name, pull.number, each) not in self._heard for each in (_updated(pull), pull.head)
        ) and not _was_only_commented_on(ctx, pull, recent)


def _was_only_commented_on(ctx: HostedContext, pull: PullRequest, recent: Sequence[Comment]) -> bool:
    """Whether a comment explains a PR's update, and the listeners have seen the PR as it is.

    A review leaves no trace in a list of PRs, and bears on the verdict of a PR to a release branch.
    """
    times = [each.updated_at for each in recent if each.number == pull.number and each.updated_at]
    return (
        any(abs(_updated(pull) - at) <= _SAME_UPDATE for at in times)
        and ctx.readable_config.release.series_of(pull.base) is None
        and watching.is_as_seen(ctx, pull)
    )


def _warn_if_moved(ctx: HostedContext) -> None:
    if (name := ctx.forge.info().name).lower() != ctx.name.lower():
        _log.warning(
            "The repository was renamed or transferred: put its new name in `repositories`",
            extra={"repo": ctx.name, "new_name": name},
        )


def _updated(pull: PullRequest) -> datetime:
    assert pull.updated_at is not None  # only a local branch has none
    return pull.updated_at


def _sweep_reviews(ctx: HostedContext, event: ReviewsDue) -> Outcome:
    earliest = max(datetime.fromisoformat(event.earliest), ctx.now() - OLDEST)
    if _queue(ctx, comments.in_reviews(ctx, event.number, earliest)):
        again, lane = f"{ctx.request.id}-again", thread_lane(ctx.name, event.number)
        ctx.later(event, job_id=again, lane=lane, delay=comments.MERGE_GRACE.total_seconds())
    return _NOTHING


def _queue(ctx: HostedContext, found: Iterable[CommandComment]) -> list[CommandComment]:
    """Queues the comments' jobs.

    Returns those that are left for later. A comment that was delivered has taken its job id already.
    """
    assert ctx.queue is not None
    left = []
    for comment in found:
        if comments.is_too_early(comment, ctx.now()):
            left.append(comment)
        else:
            ctx.queue.put(comment_job(ctx.name, comment))
    return left
