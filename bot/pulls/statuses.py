"""The bot's own commit statuses."""

from typing import Literal

from bot.context import Context
from bot.core.model import Event, thread_lane
from bot.forge.records import PullRequest

STATUS_SET = "pull.status_set"


def set_own_status(
    ctx: Context,
    pull: PullRequest,
    name: str,
    state: Literal["success", "failure", "pending", "error"],
    text: str,
) -> None:
    """Sets a status and tells the listeners, since its webhook is ignored to spare requests."""
    ctx.hub.set_status(pull.head, name, state, text)
    if ctx.queue and pull.labels:
        ctx.later(
            Event(STATUS_SET, pull.number, data={"labels": list(pull.labels)}),
            job_id=f"{STATUS_SET}-{pull.number}-{ctx.request.id}-{name}-{state}",
            lane=thread_lane(ctx.name, pull.number),
        )
