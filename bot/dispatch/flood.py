"""Drops what people without triage access send beyond their allowance."""

from bot.context import HostedContext
from bot.context.flood import FloodGuard
from bot.core.errors import Failed, Outage
from bot.core.model import Outcome, Role, Status

FLOODED = Outcome(Status.REFUSED, "Ignored: too much from people without triage access.")


def is_flood(ctx: HostedContext, guard: FloodGuard, login: str) -> bool:
    """Whether this person has sent more than their allowance.

    Counts this job against the allowance. Once someone has used theirs up, asking costs no request.
    """
    if guard.is_silenced(ctx.name, login, ctx.now()):
        return True
    try:
        role = ctx.role_of(login)
    except Outage:
        return False  # it is asked again before anything runs
    except Failed:
        role = Role.NONE
    return role < Role.TRIAGE and not guard.admit(ctx.name, login, ctx.request.id, ctx.now())
