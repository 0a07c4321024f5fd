"""Keeps a PR's ciflow tags in step with its labels and its head."""

from bot.context import HostedContext
from bot.core.errors import Moved, Outage
from bot.core.events import (
    CiflowMissed,
    PullClosed,
    PullLabeled,
    PullOpened,
    PullPushed,
    PullReopened,
    PullUnlabeled,
    ReviewSubmitted,
)
from bot.core.model import OWN_PREFIX
from bot.pulls import ciflow

Events = (
    PullOpened
    | PullReopened
    | PullPushed
    | PullLabeled
    | PullUnlabeled
    | PullClosed
    | ReviewSubmitted
    | CiflowMissed
)


def listen(ctx: HostedContext, event: Events) -> None:
    if not _may_matter(ctx, event):
        return
    pull, labeled_by = ctx.pull(event.number), None
    if isinstance(event, PullLabeled) and event.sha == pull.head:
        labeled_by = event.sender if (event.label or "").lower() in map(str.lower, pull.labels) else None
    try:
        ciflow.sync(ctx, pull, labeled_by=labeled_by)
    except Moved as race:
        raise Outage(str(race), retry_after=1) from None


def _may_matter(ctx: HostedContext, event: Events) -> bool:
    """Whether an event can affect the tags. Most can be dropped without a request."""
    if isinstance(event, ReviewSubmitted):
        return event.state == "APPROVED"
    if isinstance(event, CiflowMissed):
        return True
    is_echo = event.is_from(OWN_PREFIX) and ctx.is_bot(event.sender)
    if is_echo and isinstance(event, PullOpened | PullLabeled | PullPushed):
        return False  # the job that did this sets the tags itself
    labels = [event.label] if isinstance(event, PullLabeled | PullUnlabeled) else event.labels
    return bool(ciflow.ciflow_labels(filter(None, labels)))
