"""Keeps a PR's ciflow tags in step with its labels and its head."""

from bot.context import Context
from bot.core.errors import Moved, Outage
from bot.core.model import OWN_PREFIX, Event
from bot.pulls import ciflow

_ACTIONS = ("opened", "reopened", "synchronize", "labeled", "unlabeled", "closed")
EVENTS = {
    *(f"pull_request.{action}" for action in _ACTIONS),
    "pull_request_review.submitted",
    "ciflow.missed",
}


def listen(ctx: Context, event: Event) -> None:
    if event.number is None or not _may_matter(ctx, event):
        return
    pull = ctx.pull(event.number)
    labeled_at_head = event.name == "pull_request.labeled" and event.sha == pull.head
    label_counts = labeled_at_head and event.data["label"].lower() in map(str.lower, pull.labels)
    try:
        ciflow.sync(ctx, pull, labeled_by=event.sender if label_counts else None)
    except Moved as race:
        raise Outage(str(race), retry_after=1) from None


def _may_matter(ctx: Context, event: Event) -> bool:
    """Most events can be dropped without a request."""
    source, _, action = event.name.partition(".")
    if source == "pull_request_review":
        return bool(event.data.get("state") == "APPROVED")
    if source != "pull_request":
        return True
    is_echo = event.data["branch"].startswith(OWN_PREFIX) and ctx.is_bot(event.sender)
    if is_echo and action in ("opened", "labeled", "synchronize"):
        return False  # the job that did this sets the tags itself
    labels = [event.data["label"]] if action.endswith("labeled") else event.data["labels"]
    return bool(ciflow.ciflow_labels(filter(None, labels)))
