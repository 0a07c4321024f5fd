"""Wakes a bisection when its probes' checks or its PR change, and starts one on a scheduled PR that fails."""

from collections.abc import Iterable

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
    for number in filter(None, _concerned(ctx, event)):
        look_later(ctx, number, ctx.request.id)
    return start_unasked(ctx, event.number) if isinstance(event, PullChecksChanged) else None


def _concerned(
    ctx: HostedContext, event: CommitChecksChanged | PullChecksChanged | PullClosed | SweepDue
) -> Iterable[int | None]:
    """The PRs whose bisection an event may concern."""
    if isinstance(event, CommitChecksChanged):
        return map(int, ctx.index.members(ctx.name, topic(event.sha)))
    if isinstance(event, PullChecksChanged):  # the way that is left if the index was lost
        return [bisected_pull(ctx.pull(event.number).branch)]
    if isinstance(event, PullClosed):
        return [bisected_pull(event.branch)]
    return map(bisected_pull, ctx.git.branches(BranchKind.BISECT.prefix))
