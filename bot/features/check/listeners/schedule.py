"""The scheduled check, the smaller one that follows a hold, and each of the steps that they queue."""

from bot.context import Context
from bot.core.events import ScheduleDue
from bot.core.model import Outcome
from bot.features.check import check
from bot.features.check.hold_effects import HoldsChanged, follow_up
from bot.features.check.repositories import reason_to_skip


def listen(ctx: Context, event: ScheduleDue | check.CheckStep | HoldsChanged) -> Outcome | None:
    if isinstance(event, check.CheckStep):
        return check.resume(ctx, event.progress)
    if isinstance(event, HoldsChanged):
        return follow_up(ctx, event.name)
    tick = event.tick
    run = f"tick {tick}" if tick else ctx.request.id
    ctx = check.share_look_ups(ctx, run, ctx.operator.repositories if tick else [ctx.name])
    if reason_to_skip(ctx):
        check.stop_sharing(ctx, run)
        return None
    return check.run_soon(ctx, check.look_up(ctx, ctx.default_branch), run)
