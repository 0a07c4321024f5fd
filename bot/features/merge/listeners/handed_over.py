"""Carries out a `merge` command that was read outside its PR's lane, and handed over."""

from bot.context import HostedContext
from bot.core.errors import Outage, RelbotError
from bot.features.merge.land import require_role
from bot.features.merge.messages import progress as say
from bot.features.merge.record import say_once
from bot.features.merge.requests import MergeHandedOver, carry_out


def listen(ctx: HostedContext, event: MergeHandedOver) -> None:
    merge_request, number = event.merge_request, event.number
    try:
        require_role(ctx, merge_request)
        answer = carry_out(ctx, ctx.pull(number), merge_request).message
    except Outage:
        raise
    except RelbotError as error:
        answer = str(error)
    say_once(ctx, number, f"{merge_request.id}-answered", say.addressed(merge_request.by, answer))
