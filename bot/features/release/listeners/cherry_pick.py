"""Notices `cherry-pick/BRANCH` labels, and the landing of a PR that picks are waiting for."""

from bot.context import Context
from bot.core.model import Event
from bot.features.release.waiting_picks import DUE, WaitingPicks, has_waits, look_later, pick_labels
from bot.history.landed import OwnName
from bot.history.rules import landings

EVENTS = {"pull_request.labeled", "pull_request.unlabeled", "pull_request.closed", "push", "sweep.pull", DUE}

_MOST_COMMITS = 100
_GITHUB = "noreply@github.com"  # commits what it merges, and then always says that the PR closed


def listen(ctx: Context, event: Event) -> None:
    for number in _pushed(ctx, event) if event.name == "push" else filter(None, [event.number]):
        if event.name != DUE and not _may_matter(ctx, event, number):
            continue
        if event.name != DUE and ctx.queue:
            look_later(ctx, number)
        elif pull := ctx.hub.pull(number):
            WaitingPicks(ctx, pull).settle()


def _may_matter(ctx: Context, event: Event, number: int) -> bool:
    if event.name.endswith("labeled"):
        return bool(pick_labels([event.data["label"] or ""]))
    labels = ctx.pull(number).labels if event.name == "sweep.pull" else event.data.get("labels", ())
    return bool(pick_labels(labels)) or has_waits(ctx, number)


def _pushed(ctx: Context, event: Event) -> set[int]:
    """The PRs that a push landed. GitHub may close them before the push, or never."""
    if event.data["branch"] != ctx.default_branch:
        return set()
    ctx.tip(ctx.default_branch)
    before, after = (ctx.git.resolve(str(sha)) for sha in (event.data["before"], event.sha))
    commits = (
        ctx.git.log("--first-parent", f"-{_MOST_COMMITS}", f"{before}..{after}") if before and after else []
    )
    messages = (commit.message for commit in commits if commit.committer.email != _GITHUB)
    return set(filter(None, (landings.pull_number(message, OwnName(ctx)) for message in messages)))
