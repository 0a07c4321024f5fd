"""Carries out a `merge` command that was read outside its PR's lane, and handed over."""

from bot.context import Context
from bot.errors import Outage, RelbotError
from bot.model import Event
from bot.replies.merge import progress as say
from bot.rules.merge.requests import Order
from bot.workflows.merge.land import require_role
from bot.workflows.merge.orders import HANDED_OVER, carry_out
from bot.workflows.merge.record import say_once

EVENTS = {HANDED_OVER}


def listen(ctx: Context, event: Event) -> None:
    order, number = Order(**event.data), event.number or 0
    try:
        require_role(ctx, order)
        answer = carry_out(ctx, ctx.pull(number), order).message
    except Outage:
        raise
    except RelbotError as error:
        answer = str(error)
    say_once(ctx, number, f"{order.id}-answered", say.addressed(order.by, answer))
