import click

from bot.context import Context
from bot.forge.records import PullRequest
from bot.grammar import command
from bot.grammar.release_options import category_option, fixes_option
from bot.model import Outcome, Status
from bot.replies import eligibility as say
from bot.rules.releases import Category, ReleaseVersion, parse_release
from bot.workflows.candidates import Candidate, find_candidate
from bot.workflows.eligibility import Claim, assess, claimed
from bot.workflows.landed import parse_change
from bot.workflows.release_pulls import ReleasePull
from bot.workflows.release_requests import with_verdict
from bot.workflows.releases import Releases, release_named


@command(examples=["eligible --release 2.0.1", "eligible 97843 -c critical --fixes 96000", "eligible"])
@click.argument("change", metavar="[CHANGE]", required=False)
@click.option("--release", metavar="X.Y.Z", help="By default the PR's milestone, else the next release.")
@category_option
@fixes_option
def eligible(
    ctx: Context, change: str | None, release: str | None, category: Category | None, fixes: str | None
) -> Outcome:
    """Say whether a change may go into a release, with the evidence for each rule."""
    wanted = parse_change(ctx, change)
    version = release_named(release) if release else None
    claim = claimed(ctx, category, fixes)
    pull = ctx.pull(wanted.number) if ctx.hosted and wanted.number else None
    series = ctx.config.release.series_of(pull.base) if pull and pull.open else None
    if pull and series and (version is None or version.series == series):
        return _of_release_pull(ctx, pull, claim, version)
    candidate, releases = find_candidate(ctx, wanted), Releases(ctx)
    judgement = assess(ctx, candidate, releases.window(version or _meant(ctx, candidate, releases)), claim)
    report = say.report(candidate.name, judgement, prefix=ctx.command_prefix)
    return with_verdict(Outcome(Status.DONE, report), judgement)


def _meant(ctx: Context, candidate: Candidate, releases: Releases) -> ReleaseVersion:
    if planned := parse_release((candidate.pull and candidate.pull.milestone) or ""):
        return planned
    return releases.next_on(candidate.home) if ctx.is_release_branch(candidate.home) else releases.upcoming()


def _of_release_pull(
    ctx: Context, pull: PullRequest, claim: Claim, version: ReleaseVersion | None
) -> Outcome:
    """On the PR itself, a reason from someone who may cherry-pick is kept, and counts for its status."""
    release_pull = ReleasePull(ctx, pull)
    published = release_pull.publish(claim) if _may_state(ctx, pull) else None
    result = published if published and version is None else release_pull.judge(claim, version)
    report = result.report(ctx.command_prefix, f"#{pull.number}")
    return with_verdict(Outcome(Status.DONE, report), result.judgement)


def _may_state(ctx: Context, pull: PullRequest) -> bool:
    if ctx.request.pull_number != pull.number or ctx.dry_run:
        return False
    return ctx.role_of(str(ctx.request.actor)) >= ctx.config.role_for("cherry-pick")
