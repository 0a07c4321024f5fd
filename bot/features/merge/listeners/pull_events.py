"""Looks again at one PR's waiting merge, or its automerge, in that PR's lane."""

from bot.context import Context
from bot.core.model import BUMP_BRANCHES, Event
from bot.features.merge.automerge import automerge
from bot.features.merge.record import WAKE, MergeRecord, has_label
from bot.features.merge.waiting import advance
from bot.pulls.statuses import STATUS_SET

_ACTIONS = ("synchronize", "edited", "closed", "unlabeled", "converted_to_draft", "ready_for_review")
EVENTS = {
    *(f"pull_request.{action}" for action in _ACTIONS),
    "pull_request_review.submitted",
    "pull_request_review.dismissed",
    "pull.checks",
    STATUS_SET,
    WAKE,
}


def listen(ctx: Context, event: Event) -> None:
    if event.number is None or not _may_matter(ctx, event):
        return
    pull = ctx.pull(event.number)
    if has_label(pull.labels) or event.name == WAKE or has_label([event.data.get("label") or ""]):
        record = MergeRecord(ctx, pull)
        was_waiting = record.waiting is not None
        if ctx.queue:  # only the service makes waits, and only its key reads them
            advance(ctx, pull, record)
        if was_waiting:
            return
    automerge(ctx, pull)


def _may_matter(ctx: Context, event: Event) -> bool:
    """Most events can be dropped without a request."""
    if event.name.startswith("pull_request_review."):
        return bool(event.data["state"] != "COMMENTED")
    if event.name == STATUS_SET:
        return has_label(event.data["labels"])
    if not event.name.startswith("pull_request."):
        return True
    if has_label(event.data["labels"]):
        return True
    is_of_interest = event.data["branch"].startswith(BUMP_BRANCHES) or has_label([event.data["label"] or ""])
    return is_of_interest and not ctx.is_bot(event.sender)
