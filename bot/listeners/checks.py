"""A check's event names a commit and, from a fork, no PR. This tells each PR whose head it is."""

from bot.context import Context
from bot.model import Event, thread_lane

EVENTS = {"checks.changed"}


def listen(ctx: Context, event: Event) -> None:
    for number in _pulls_at(ctx, str(event.sha)):
        ctx.later(
            Event("pull.checks", number, sha=event.sha),
            job_id=f"pull.checks-{number}-{ctx.request.id}",
            lane=thread_lane(ctx.name, number),
        )


def _pulls_at(ctx: Context, commit: str) -> list[int]:
    return [pull.number for pull in ctx.hub.open_pulls() if pull.head == commit]
