"""Looks again at one PR's waiting merge, or its automerge, in that PR's lane."""

from bot.context import HostedContext
from bot.core.branch_names import BranchKind
from bot.core.events import (
    PullChecksChanged,
    PullClosed,
    PullConvertedToDraft,
    PullDequeued,
    PullEdited,
    PullEvent,
    PullPushed,
    PullReadyForReview,
    PullUnlabeled,
    ReviewDismissed,
    ReviewEvent,
    ReviewSubmitted,
)
from bot.features.merge.automerge import automerge
from bot.features.merge.record import MergeRecord, MergeWake, has_label
from bot.features.merge.waiting import advance
from bot.pulls import watching
from bot.pulls.statuses import StatusSet

Events = (
    PullPushed
    | PullEdited
    | PullClosed
    | PullDequeued
    | PullUnlabeled
    | PullConvertedToDraft
    | PullReadyForReview
    | ReviewSubmitted
    | ReviewDismissed
    | PullChecksChanged
    | StatusSet
    | MergeWake
)


def listen(ctx: HostedContext, event: Events) -> None:
    if not _may_matter(ctx, event):
        return
    pull = ctx.pull(event.number)
    if isinstance(event, PullChecksChanged) and event.sha != pull.head:
        return
    if has_label(pull.labels) or isinstance(event, MergeWake):
        watching.watch(ctx, pull)
    lost_label = isinstance(event, PullUnlabeled) and has_label([event.label or ""])
    if has_label(pull.labels) or isinstance(event, MergeWake) or lost_label:
        record = MergeRecord(ctx, pull)
        was_waiting = record.waiting is not None
        if ctx.queue:  # only the service makes waits, and only its key reads them
            advance(ctx, pull, record)
        if was_waiting:
            return
    automerge(ctx, pull)


def _may_matter(ctx: HostedContext, event: Events) -> bool:
    """Whether an event can affect a merge. Most can be dropped without a request."""
    if isinstance(event, ReviewEvent):
        return event.is_verdict
    if isinstance(event, StatusSet):
        return has_label(event.labels)
    if not isinstance(event, PullEvent):
        return True
    if has_label(event.labels):
        return True
    is_of_interest = event.is_from(BranchKind.BUMP.prefix) or has_label([event.label or ""])
    return is_of_interest and not ctx.is_bot(event.sender)
