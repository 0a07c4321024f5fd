"""Follows up a revert that has landed, whoever made it: labels the original, and closes the bot's own."""

from bot.context import HostedContext
from bot.core.branch_names import reverted_pull
from bot.core.errors import Invalid
from bot.core.events import BranchPushed, PullClosed
from bot.core.labels import lacking
from bot.features.revert.closing import close_stale_reverts
from bot.history.landed import ChangeRef, OwnName, claimed_reverts, find_landing
from bot.history.reverted import reverted_by, reverts_in

_MOST_REVERTS = 50


def listen(ctx: HostedContext, event: BranchPushed | PullClosed) -> None:
    if isinstance(event, PullClosed):
        _label(ctx, _closed(ctx, event))
    elif _is_watched(ctx, event):
        _label(ctx, _pushed(ctx, event))
        close_stale_reverts(ctx, event.branch, event.before)


def _label(ctx: HostedContext, numbers: set[int]) -> None:
    for number in sorted(numbers):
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


def _is_watched(ctx: HostedContext, event: BranchPushed) -> bool:
    """Whether the push added to the default branch or to a release branch."""
    return bool(
        event.before.strip("0")
        and (event.branch == ctx.default_branch or ctx.is_release_branch(event.branch))
        and ctx.git.branch(event.branch)
        and ctx.git.resolve(event.before)
    )


def _pushed(ctx: HostedContext, event: BranchPushed) -> set[int]:
    if not ctx.config.labels.reverted:
        return set()
    before, tip = event.before, ctx.tip(event.branch)
    reverts, is_ours = reverts_in(ctx, f"-{_MOST_REVERTS}", f"{before}..{tip}"), OwnName(ctx)
    return {number for commit in reverts for number in claimed_reverts(ctx, commit, is_ours)}
