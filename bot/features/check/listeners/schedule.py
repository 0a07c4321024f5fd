"""The scheduled check, the smaller one that follows a hold, and each of the steps that they queue."""

from bot.context import Context
from bot.core.model import Event, Outcome
from bot.features.check import check
from bot.features.check.hold_effects import HOLDS_CHANGED, follow_up
from bot.features.check.repositories import reason_to_skip

EVENTS = {"schedule", check.STEP, HOLDS_CHANGED}


def listen(ctx: Context, event: Event) -> Outcome | None:
    if event.name == check.STEP:
        return check.resume(ctx, event.data)
    if event.name == HOLDS_CHANGED:
        return follow_up(ctx, event.data["name"])
    tick = event.data.get("tick")
    run = f"tick {tick}" if tick else ctx.request.id
    check.share_look_ups(ctx, run, ctx.operator.repositories if tick else [ctx.name])
    if reason_to_skip(ctx):
        check.stop_sharing(ctx, run)
        return None
    return check.run_soon(ctx, check.look_up(ctx, ctx.default_branch), run)
