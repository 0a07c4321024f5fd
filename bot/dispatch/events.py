"""Tells an event to its listeners. One that fails does not stop the rest."""

from contextlib import suppress
from functools import partial

from bot.context import HostedContext
from bot.context.flood import FloodGuard
from bot.core.errors import Failed, Outage
from bot.core.events import ReviewSubmitted
from bot.core.model import Event, Outcome, Status, combined
from bot.dispatch.boundary import guarded, log
from bot.dispatch.flood import FLOODED, is_flood
from bot.features import listener_registry

_NOTHING = Outcome(Status.UNCHANGED, "")


def notify(ctx: HostedContext, event: Event, reviews: FloodGuard, *, may_wait: bool) -> Outcome:
    if (reviewer := _reviewer(event)) and is_flood(ctx, reviews, reviewer):
        return FLOODED
    outcomes, outages = [], []
    for listener in listener_registry.listening_to(event):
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


def _reviewer(event: Event) -> str | None:
    """Who gave the approval or change request that an event reports, if it is one.

    Anyone can approve or request changes, and listeners look at the PR for either.
    """
    if event.name == ReviewSubmitted.NAME:
        with suppress(Failed):  # each listener reports an event that does not fit
            return event.sender if ReviewSubmitted.read(event).is_verdict else None
    return None


def _tell(listener: listener_registry.Listener, ctx: HostedContext, event: Event) -> Outcome:
    writes_before, ctx.writes.acting_for = ctx.writes.count, event.sender
    return listener.tell(ctx, event) or (
        _NOTHING if ctx.writes.count == writes_before else Outcome(Status.DONE, "")
    )
