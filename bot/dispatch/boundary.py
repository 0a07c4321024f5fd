"""The one error boundary, and running a parsed command within it."""

import errno
import logging
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from bot.context import Context, HostedContext
from bot.core.errors import Invalid, Outage, Refused, RelbotError, Withheld
from bot.core.model import Outcome, Status
from bot.core.redact import redact
from bot.grammar import Command
from bot.grammar import messages as say

log = logging.getLogger("relbot")

# What it takes to undo or fix an invalid configuration.
_MENDING = ("revert", "merge", "rebase", "retry", "ci", "label")


def guarded(work: Callable[[], Outcome], request_id: str, *, may_wait: bool = False) -> Outcome:
    """Turns whatever `work` raises into an outcome. If the job `may_wait`, an Outage passes through."""
    try:
        outcome = work()
    except Withheld as withheld:
        status = Status.REFUSED if withheld.is_paused else Status.PLANNED
        outcome = Outcome(status, say.withheld(str(withheld), withheld.is_paused))
    except RelbotError as error:
        if may_wait and isinstance(error, Outage):
            raise
        outcome = Outcome(status_of(error), str(error))
    except Exception as fault:
        log.exception("unexpected fault in %s", request_id)
        is_disk = isinstance(fault, OSError) and fault.errno in (errno.ENOSPC, errno.EDQUOT)
        outcome = Outcome(Status.FAILED, say.disk_full() if is_disk else say.our_fault(request_id))
    return replace(outcome, message=redact(outcome.message))


def status_of(error: RelbotError) -> Status:
    return (
        Status.INVALID
        if isinstance(error, Invalid)
        else Status.REFUSED
        if isinstance(error, Refused)
        else Status.FAILED
    )


def execute(
    ctx: Context,
    command: Command,
    arguments: Mapping[str, Any],
    on_accepted: Callable[[], None] = lambda: None,
) -> Outcome:
    """Authorise whoever asked, then run the command."""
    if command.needs_github and not ctx.hosted:
        raise Invalid(say.needs_github(command.word))
    is_mending = command.word in _MENDING
    with ctx.mending() if is_mending and isinstance(ctx, HostedContext) else nullcontext(ctx) as allowed:
        if not command.authorises_itself:
            allowed.require(command.word)
        on_accepted()
        assert command.callback is not None
        with allowed.derive(dry_run=arguments.get("dry_run", False)) as derived:
            outcome: Outcome = command.callback(
                derived, **{key: value for key, value in arguments.items() if key != "dry_run"}
            )
    return outcome
