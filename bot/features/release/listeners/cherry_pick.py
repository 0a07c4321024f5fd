"""Notices `cherry-pick/BRANCH` labels, and the landing of a PR that picks are waiting for."""

from bot.context import HostedContext
from bot.core.events import BranchPushed, PullClosed, PullLabeled, PullMissed, PullUnlabeled
from bot.features.release.waiting_picks import PicksDue, WaitingPicks, has_waits, look_later, pick_labels
from bot.history.landed import OwnName
from bot.history.rules import landings

Events = PullLabeled | PullUnlabeled | PullClosed | BranchPushed | PullMissed | PicksDue

_MOST_COMMITS = 100
_GITHUB = "noreply@github.com"  # commits what it merges, and then always says that the PR closed


def listen(ctx: HostedContext, event: Events) -> None:
    for number in _pushed(ctx, event) if isinstance(event, BranchPushed) else [event.number]:
        if not _may_matter(ctx, event, number):
            continue
        if ctx.queue and not isinstance(event, PicksDue):
            look_later(ctx, number)
        elif pull := ctx.forge.pull(number):
            WaitingPicks(ctx, pull).settle()


def _may_matter(ctx: HostedContext, event: Events, number: int) -> bool:
    if isinstance(event, PicksDue):
        return True
    if isinstance(event, PullLabeled | PullUnlabeled):
        return bool(pick_labels([event.label or ""]))
    if isinstance(event, BranchPushed):
        return has_waits(ctx, number)
    labels = ctx.pull(number).labels if isinstance(event, PullMissed) else event.labels
    return bool(pick_labels(labels)) or has_waits(ctx, number)


def _pushed(ctx: HostedContext, event: BranchPushed) -> set[int]:
    """The PRs that a push landed. GitHub may close them before the push, or never."""
    if event.branch != ctx.default_branch:
        return set()
    ctx.tip(ctx.default_branch)
    before, after = (ctx.git.resolve(sha) for sha in (event.before, event.sha))
    commits = (
        ctx.git.log("--first-parent", f"-{_MOST_COMMITS}", f"{before}..{after}") if before and after else []
    )
    messages = (commit.message for commit in commits if commit.committer.email != _GITHUB)
    return set(filter(None, (landings.pull_number(message, OwnName(ctx)) for message in messages)))
