"""Carries out a `merge` command that was read outside its PR's lane, and handed over."""

from bot.context import Context
from bot.core.errors import Outage, RelbotError
from bot.core.model import Event
from bot.features.merge.land import require_role
from bot.features.merge.messages import progress as say
from bot.features.merge.record import say_once
from bot.features.merge.requests import HANDED_OVER, carry_out
from bot.features.merge.rules.requests import MergeRequest

EVENTS = {HANDED_OVER}


def listen(ctx: Context, event: Event) -> None:
    order, number = MergeRequest(**event.data), event.number or 0
    try:
        require_role(ctx, order)
        answer = carry_out(ctx, ctx.pull(number), order).message
    except Outage:
        raise
    except RelbotError as error:
        answer = str(error)
    say_once(ctx, number, f"{order.id}-answered", say.addressed(order.by, answer))
