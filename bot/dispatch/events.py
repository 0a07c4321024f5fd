"""Tells an event to its listeners. One that fails does not stop the rest."""

from functools import partial

from bot import listeners
from bot.context import Context
from bot.dispatch.boundary import guarded, log
from bot.errors import Outage
from bot.model import Event, Outcome, Status, combined

_NOTHING = Outcome(Status.UNCHANGED, "")


def notify(ctx: Context, event: Event, *, may_wait: bool) -> Outcome:
    outcomes, outages = [], []
    for listener in listeners.listening_to(event):
        try:
            outcomes.append(guarded(partial(_tell, listener, ctx, event), ctx.request.id, may_wait=may_wait))
        except Outage as outage:
            outages.append(outage)
    for outcome in outcomes:
        if outcome.status in (Status.PLANNED, Status.INVALID, Status.FAILED):
            log.warning("%s: %s", event.name, outcome.message)  # nobody is there to be answered
    if outages:
        raise outages[0]
    return combined(outcomes or [_NOTHING])


def _tell(listener: listeners.Listener, ctx: Context, event: Event) -> Outcome:
    writes_before, ctx.acting_for = ctx.writes, event.sender
    return listener.listen(ctx, event) or (
        _NOTHING if ctx.writes == writes_before else Outcome(Status.DONE, "")
    )
