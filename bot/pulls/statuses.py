"""The bot's own commit statuses."""

from typing import Literal

from bot.context import HostedContext
from bot.core.events import TypedEvent
from bot.core.frozen import frozen
from bot.core.model import thread_lane
from bot.forge.records import PullRequest


@frozen
class StatusSet(TypedEvent):
    """The bot set one of its own statuses on a PR's head."""

    NAME = "pull.status_set"
    number: int
    labels: tuple[str, ...]


def set_own_status(
    ctx: HostedContext,
    pull: PullRequest,
    name: str,
    state: Literal["success", "failure", "pending", "error"],
    text: str,
) -> None:
    """Sets a status and tells the listeners, since its webhook is ignored to spare requests."""
    ctx.forge.set_status(pull.head, name, state, text)
    if ctx.queue and pull.labels:
        ctx.later(
            StatusSet(pull.number, tuple(pull.labels)),
            job_id=f"{StatusSet.NAME}-{pull.number}-{ctx.request.id}-{name}-{state}",
            lane=thread_lane(ctx.name, pull.number),
        )
