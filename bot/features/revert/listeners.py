"""Labels a PR once its revert has landed, whoever made the revert and however it got there."""

from bot.context import HostedContext
from bot.core.branch_names import reverted_pull
from bot.core.errors import Invalid
from bot.core.events import BranchPushed, PullClosed
from bot.core.labels import lacking
from bot.history.landed import ChangeRef, OwnName, claimed_reverts, find_landing
from bot.history.reverted import reverted_by, reverts_in

_MOST_REVERTS = 50


def listen(ctx: HostedContext, event: BranchPushed | PullClosed) -> None:
    for number in sorted(_pushed(ctx, event) if isinstance(event, BranchPushed) else _closed(ctx, event)):
        try:
            landing = find_landing(ctx, ChangeRef(number))
        except Invalid:  # a message may name a PR that does not exist
            continue
        missing = lacking(ctx.config.labels.reverted, landing.pull.labels) if landing and landing.pull else []
        if landing and missing and reverted_by(ctx, landing, ctx.tip(landing.branch)):
            ctx.forge.add_labels(number, missing)


def _closed(ctx: HostedContext, event: PullClosed) -> set[int]:
    """The PR named by the branch of the bot's own revert.

    Whoever landed the revert may have reworded its message.
    """
    number = reverted_pull(event.branch or "")
    return {number} if number and ctx.config.labels.reverted else set()


def _pushed(ctx: HostedContext, event: BranchPushed) -> set[int]:
    branch, before = event.branch, event.before
    if not before.strip("0") or not ctx.config.labels.reverted:
        return set()
    is_watched = branch == ctx.default_branch or ctx.is_release_branch(branch)
    if not is_watched or not (tip := ctx.git.branch(branch)) or not ctx.git.resolve(before):
        return set()
    reverts, is_ours = reverts_in(ctx, f"-{_MOST_REVERTS}", f"{before}..{tip}"), OwnName(ctx)
    return {number for commit in reverts for number in claimed_reverts(ctx, commit, is_ours)}
