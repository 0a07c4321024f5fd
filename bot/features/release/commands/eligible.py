"""The `eligible` command."""

from datetime import datetime

import click

from bot.context import Context, HostedContext
from bot.core.errors import Invalid, Refused
from bot.core.model import Outcome, Status
from bot.features.release.candidates import Candidate, find_candidate
from bot.features.release.eligibility import ReleaseReason, assess, stated_reason
from bot.features.release.messages import eligibility as say
from bot.features.release.options import category_option, fixes_option, override_option
from bot.features.release.release_pulls import ReleasePull
from bot.features.release.release_requests import with_verdict
from bot.features.release.releases import Releases, release_named
from bot.forge.records import PullRequest
from bot.grammar import command
from bot.history.landed import parse_change
from bot.pulls.rules import timing
from bot.versions.releases import Category, ReleaseVersion, parse_release

_MISPLACED_OVERRIDE = (
    "`eligible --override` goes in a comment on an open PR to a release branch, with no other CHANGE. "
    "For any other change, give `--override` to `cherry-pick` or `bump`."
)


@command(examples=["eligible --release 2.0.1", "eligible 97843 -c critical --fixes 96000", "eligible"])
@click.argument("change", metavar="[CHANGE]", required=False)
@click.option("--release", metavar="X.Y.Z", help="By default the PR's milestone, else the next release.")
@category_option
@fixes_option
@override_option
def eligible(
    ctx: Context,
    change: str | None,
    release: str | None,
    category: Category | None,
    fixes: str | None,
    override: str | None,
) -> Outcome:
    """Say whether a change may go into a release, with the evidence for each rule.

    `--override` is for a comment on an open PR to a release branch, and lets that PR merge.
    """
    wanted = parse_change(ctx, change)
    version = release_named(release) if release else None
    reason = stated_reason(ctx, category, fixes)
    pull = ctx.known_pull(wanted.number) if wanted.number else None
    config = ctx.config.release
    if (
        isinstance(ctx, HostedContext)
        and pull
        and pull.open
        and (config.is_branch_for(pull.base, version) if version else ctx.is_release_branch(pull.base))
    ):
        return _of_release_pull(ctx, pull, reason, version, override)
    if override:
        raise Invalid(_MISPLACED_OVERRIDE)
    candidate, releases = find_candidate(ctx, wanted), Releases(ctx)
    judgement = assess(ctx, candidate, releases.window(version or _meant(ctx, candidate, releases)), reason)
    report = say.report(candidate.name, judgement, prefix=ctx.command_prefix)
    return with_verdict(Outcome(Status.DONE, report), judgement)


def _meant(ctx: Context, candidate: Candidate, releases: Releases) -> ReleaseVersion:
    if planned := parse_release((candidate.pull and candidate.pull.milestone) or ""):
        return planned
    return releases.next_on(candidate.home) if ctx.is_release_branch(candidate.home) else releases.upcoming()


def _of_release_pull(
    ctx: HostedContext,
    pull: PullRequest,
    reason: ReleaseReason,
    version: ReleaseVersion | None,
    override: str | None,
) -> Outcome:
    """Judges an open PR to a release branch.

    On the PR itself, a reason from someone who may cherry-pick is kept, and counts for its status.
    """
    if override:
        _authorise_override(ctx, pull)
    release_pull = ReleasePull(ctx, pull)
    published = release_pull.publish(reason, override) if override or _may_state(ctx, pull) else None
    planned = parse_release(pull.milestone or "")
    if version is None and planned and ctx.config.release.is_branch_for(pull.base, planned):
        version = planned
    is_asked_for = published and version in (None, published.judgement.facts.window.version)
    result = published if published and is_asked_for else release_pull.judge(reason, version)
    report = result.report(ctx.command_prefix, f"#{pull.number}")
    return with_verdict(Outcome(Status.DONE, report), result.judgement)


def _authorise_override(ctx: HostedContext, pull: PullRequest) -> None:
    """Refuses an override that may not be given.

    One covers the change that its giver saw, not one pushed while the comment was on its way.
    """
    comment = ctx.request.comment
    if comment is None or comment.number != pull.number:
        raise Invalid(_MISPLACED_OVERRIDE)
    ctx.require("override")
    asked_at, timeline = datetime.fromisoformat(comment.created_at), ctx.forge.timeline(pull.number)
    if comment.head:
        was_seen = comment.head == pull.head
    else:
        reviews = ctx.forge.reviews(pull.number)
        was_seen = timing.head_predates(asked_at, pull, timeline, reviews, is_rebased=False)
    if not was_seen or timing.change_since(asked_at, timeline):
        raise Refused(say.changed_before_override(pull.head))


def _may_state(ctx: Context, pull: PullRequest) -> bool:
    if ctx.request.pull_number != pull.number or ctx.dry_run:
        return False
    return ctx.role_of(str(ctx.request.actor)) >= ctx.config.role_for("cherry-pick")
