"""Wakes a bisection when its probes' checks or its PR change, and starts one on a scheduled PR that fails."""

from bot.context import HostedContext
from bot.core.branch_names import BranchKind
from bot.core.events import CommitChecksChanged, PullChecksChanged, PullClosed, SweepDue
from bot.core.model import Outcome
from bot.features.bisect.in_service import BisectionDue, Bisector, look_later
from bot.features.bisect.on_pull import start_unasked
from bot.features.bisect.probe_pull import bisected_pull, topic

Events = BisectionDue | CommitChecksChanged | PullChecksChanged | PullClosed | SweepDue


def listen(ctx: HostedContext, event: Events) -> Outcome | None:
    if ctx.queue is None:
        return None
    if isinstance(event, BisectionDue):
        return Bisector(ctx, event.number).look()
    if isinstance(event, PullChecksChanged):
        return start_unasked(ctx, event.number)
    if isinstance(event, CommitChecksChanged):
        numbers = list(map(int, ctx.index.members(ctx.name, topic(event.sha))))
    else:
        branches = (
            [event.branch] if isinstance(event, PullClosed) else ctx.git.branches(BranchKind.BISECT.prefix)
        )
        numbers = list(filter(None, map(bisected_pull, branches)))
    for number in numbers:
        look_later(ctx, number, ctx.request.id)
    return None
