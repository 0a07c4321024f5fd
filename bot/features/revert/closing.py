"""Closes the PRs of the bot's that a revert has made pointless."""

from contextlib import suppress

from bot.context import HostedContext
from bot.core.branch_names import BranchKind, reverted_pull
from bot.core.errors import Invalid, Rejected
from bot.features.revert.messages import revert as say
from bot.forge.records import PullRequest
from bot.git import Commit
from bot.history.landed import ChangeRef, find_landing
from bot.history.reverted import reverted_by
from bot.pulls import propose
from bot.pulls.provenance import provenance
from bot.pulls.sticky import Sticky


def close_with_reason(ctx: HostedContext, pull: PullRequest, reason: str) -> bool:
    """Says why, and closes the PR. False if it was merged meanwhile."""
    with suppress(Rejected):  # its conversation may be locked
        Sticky(ctx, pull.number, "closed-by-revert").show(reason)
    try:
        ctx.forge.close_pull(pull.number)
    except Rejected:
        if (now := ctx.forge.pull(pull.number)) and now.merged:
            return False
        raise
    return True


def close_stale_reverts(ctx: HostedContext, base: str, before: str) -> None:
    """Closes the bot's reverts whose work was done by what was pushed to `base` since `before`."""
    branches, tip = propose.own_branches(ctx, base, BranchKind.REVERT), ctx.tip(base)
    pushed = {change.path for change in ctx.git.changes(before, tip)} if branches else set()
    for branch, head in branches.items():
        parents = ctx.git.commit(head).parents
        paths = {change.path for parent in parents for change in ctx.git.changes(parent, head)}
        if not pushed.isdisjoint(paths):  # most branches cost no request
            close_if_stale(ctx, branch, base)


def close_if_stale(ctx: HostedContext, branch: str, base: str) -> None:
    """Closes the PR of a revert's branch if its work is done, unless someone has added to it."""
    head = ctx.git.branch(branch)
    if head is None or ctx.git.is_ancestor(head, ctx.tip(base)):
        return
    found = propose.read_bot_branch(ctx, branch, base)
    if (pull := found.pull) is None or pull.base != base:
        return
    # What a force-push took off the base looks like a person's commits, so the signed record decides.
    if found.touched and not ((known := provenance(ctx, pull)) and known.head == head and not known.touched):
        return
    if _is_done(ctx, pull, ctx.git.commit(head)):
        close_with_reason(ctx, pull, say.no_longer_needed(base))


def _is_done(ctx: HostedContext, pull: PullRequest, revert: Commit) -> bool:
    """Whether merging it would change nothing, or history shows that its change was reverted another way."""
    tip = ctx.tip(pull.base)
    merge = ctx.git.merge(revert.parents[0], tip, revert.sha)
    if not merge.conflicts:
        return merge.tree == ctx.git.commit(tip).tree
    with suppress(Invalid):
        if (number := reverted_pull(pull.branch)) and (landing := find_landing(ctx, ChangeRef(number))):
            return landing.branch == pull.base and reverted_by(ctx, landing, tip) is not None
    return False
