"""Judges a PR unasked, once it has a release's milestone or a release branch as its base."""

from bot.context import HostedContext
from bot.core.events import (
    PullClosed,
    PullDemilestoned,
    PullEdited,
    PullLabeled,
    PullMilestoned,
    PullMissed,
    PullOpened,
    PullPushed,
    PullReopened,
    PullUnlabeled,
    ReviewDismissed,
    ReviewEvent,
    ReviewSubmitted,
)
from bot.core.model import OWN_PREFIX
from bot.core.regexes import lazy_regex
from bot.features.release.candidates import find_candidate
from bot.features.release.eligibility import ReleaseReason, assess
from bot.features.release.messages import eligibility as say
from bot.features.release.release_pulls import STICKY, ReleasePull
from bot.features.release.releases import Releases
from bot.forge.records import PullRequest
from bot.history.landed import ChangeRef
from bot.pulls.sticky import Sticky
from bot.versions.releases import parse_release

Events = (
    PullOpened
    | PullReopened
    | PullPushed
    | PullEdited
    | PullClosed
    | PullLabeled
    | PullUnlabeled
    | PullMilestoned
    | PullDemilestoned
    | ReviewSubmitted
    | ReviewDismissed
    | PullMissed
)

_TWO_NUMBERS = lazy_regex(r"\d\D*\d")  # in any release branch's name, whatever the configuration says


def listen(ctx: HostedContext, event: Events) -> None:
    if not _may_matter(ctx, event):
        return
    pull = ctx.pull(event.number)
    if _TWO_NUMBERS.search(pull.base) and ctx.is_release_branch(pull.base):
        if pull.open:
            ReleasePull(ctx, pull).publish()
    elif not isinstance(event, ReviewEvent):
        _judge_for_milestone(ctx, pull, may_be_first=pull.open or isinstance(event, PullMilestoned))


def _may_matter(ctx: HostedContext, event: Events) -> bool:
    """Whether an event can affect a verdict. Most can be dropped without a request."""
    if isinstance(event, PullMissed):
        return True
    if isinstance(event, ReviewEvent):
        return event.is_verdict
    if not parse_release(event.milestone or "") and not _TWO_NUMBERS.search(event.base or ""):
        return False
    if not isinstance(event, PullOpened | PullLabeled | PullMilestoned) or event.sender != event.author:
        return True
    may_be_own = (event.branch or OWN_PREFIX).startswith(OWN_PREFIX)
    return not (may_be_own and ctx.is_bot(event.sender))  # an echo: the edit that signs the PR comes last


def _judge_for_milestone(ctx: HostedContext, pull: PullRequest, *, may_be_first: bool) -> None:
    version = parse_release(pull.milestone or "")
    sticky = Sticky(ctx, pull.number, STICKY)
    if version and (may_be_first or sticky.comment):
        candidate = find_candidate(ctx, ChangeRef(pull.number))
        judgement = assess(ctx, candidate, Releases(ctx).window(version), ReleaseReason())
        sticky.show(say.report("This PR", judgement, prefix=ctx.command_prefix))
