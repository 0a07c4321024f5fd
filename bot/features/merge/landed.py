"""Finds out whether a PR that GitHub does not show as merged has landed anyway, as by a push."""

from bot.context import HostedContext
from bot.forge.records import PullRequest
from bot.history.landed import ChangeRef, find_landing
from bot.history.reverted import reverted_by
from bot.pulls.pull_heads import fetch_head


def landed_in(ctx: HostedContext, pull: PullRequest) -> str | None:
    """The commit that landed the PR, or else the base's tip if that has all of its changes.

    History is searched only for a PR that is closed, conflicts or would change nothing.
    """
    if not pull.open:
        return _standing_landing(ctx, pull, None)
    fetch_head(ctx, pull)
    base = ctx.tip(pull.base)
    fork_point = ctx.git.merge_base(base, pull.head)
    if fork_point is None:
        return None
    proposed = {change.path for change in ctx.git.changes(fork_point, pull.head)}
    if not proposed:
        return _standing_landing(ctx, pull, pull.base)
    if fork_point == base or proposed.isdisjoint(each.path for each in ctx.git.changes(fork_point, base)):
        return None
    merge = ctx.git.merge(fork_point, base, pull.head)
    if merge.conflicts:
        return _standing_landing(ctx, pull, pull.base)
    if merge.tree == ctx.git.commit(base).tree:
        return _standing_landing(ctx, pull, pull.base) or base
    return None


def _standing_landing(ctx: HostedContext, pull: PullRequest, branch: str | None) -> str | None:
    landing = find_landing(ctx, ChangeRef(pull.number), branch)
    return landing.after if landing and not reverted_by(ctx, landing, ctx.tip(landing.branch)) else None
