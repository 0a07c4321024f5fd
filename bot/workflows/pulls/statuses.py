"""The bot's own commit statuses."""

from typing import Literal

from bot.context import Context
from bot.forge.records import PullRequest
from bot.workflows.merge.record import has_label, wake_later


def set_own_status(
    ctx: Context,
    pull: PullRequest,
    name: str,
    state: Literal["success", "failure", "pending", "error"],
    text: str,
) -> None:
    """Their webhooks are ignored, to spare requests, so a merge that may wait for this one is told here."""
    ctx.hub.set_status(pull.head, name, state, text)
    if ctx.queue and has_label(pull.labels):
        wake_later(ctx, pull.number, f"{ctx.request.id}-{name}-{state}")
