"""Tells an event to its listeners. One that fails does not stop the rest."""

from functools import partial

from bot.context import Context
from bot.context.flood import FloodGuard
from bot.core.errors import Outage
from bot.core.model import Event, Outcome, Status, combined
from bot.dispatch.boundary import guarded, log
from bot.dispatch.flood import FLOODED, is_flood
from bot.features import listener_registry

_NOTHING = Outcome(Status.UNCHANGED, "")


def notify(ctx: Context, event: Event, reviews: FloodGuard, *, may_wait: bool) -> Outcome:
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
    """Anyone can approve or request changes, and listeners look at the PR for either."""
    is_verdict = event.name == "pull_request_review.submitted" and event.data.get("state") != "COMMENTED"
    return event.sender if is_verdict else None


def _tell(listener: listener_registry.Listener, ctx: Context, event: Event) -> Outcome:
    writes_before, ctx.acting_for = ctx.writes, event.sender
    return listener.listen(ctx, event) or (
        _NOTHING if ctx.writes == writes_before else Outcome(Status.DONE, "")
    )
