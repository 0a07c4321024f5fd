"""The scheduled check: its look-ups, and then each of the steps that it queues."""

from bot.context import Context
from bot.model import Event, Outcome
from bot.workflows import check
from bot.workflows.check_repositories import obstacle

EVENTS = {"schedule", check.STEP}


def listen(ctx: Context, event: Event) -> Outcome | None:
    if event.name == check.STEP:
        return check.resume(ctx, event.data)
    tick = event.data.get("tick")
    run = f"tick {tick}" if tick else ctx.request.id
    check.share_look_ups(ctx, run, ctx.operator.repositories if tick else [ctx.name])
    if obstacle(ctx):
        check.stop_sharing(ctx, run)
        return None
    return check.run_soon(ctx, check.look_up(ctx, ctx.default_branch), run)
