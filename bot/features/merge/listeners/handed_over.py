"""Carries out a `merge` command that was read outside its PR's lane, and handed over."""

from bot.context import HostedContext
from bot.core import markers
from bot.core.errors import Outage, RelbotError
from bot.core.model import Status
from bot.features.merge.land import require_role
from bot.features.merge.messages import progress as say
from bot.features.merge.record import say_once
from bot.features.merge.requests import MergeHandedOver, carry_out
from bot.pulls.sticky import own_comment


def listen(ctx: HostedContext, event: MergeHandedOver) -> None:
    merge_request, number = event.merge_request, event.number
    ctx.writes.shared_comment = own_comment(ctx, number, markers.tag("reply", merge_request.id))
    is_waiting = False
    try:
        require_role(ctx, merge_request)
        outcome = carry_out(ctx, ctx.pull(number), merge_request)
        answer, is_waiting = outcome.message, outcome.status is Status.WAITING
    except Outage:
        raise
    except RelbotError as error:
        answer = str(error)
    within = ctx.writes.shared_comment if is_waiting else None
    say_once(ctx, number, f"{merge_request.id}-answered", say.addressed(merge_request.by, answer), within)
