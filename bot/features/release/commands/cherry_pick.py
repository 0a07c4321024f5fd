"""The `cherry-pick` command."""

import click

from bot.context import Context, HostedContext
from bot.core.errors import Invalid, Refused
from bot.core.model import Outcome
from bot.features.release.candidates import find_candidate
from bot.features.release.cherry_pick import pick
from bot.features.release.messages import cherry_pick as say
from bot.features.release.options import category_option, fixes_option, override_option
from bot.features.release.release_requests import release_request_for
from bot.features.release.releases import Releases
from bot.features.release.waiting_picks import WaitingPicks, awaits_landing
from bot.grammar import command
from bot.history.landed import parse_change
from bot.versions.releases import Category


@command(
    examples=[
        "cherry-pick --onto release/2.1 -c regression --fixes 123",
        "cherry-pick 97843 --onto release/2.1 -c docs",
        'cherry-pick 97843 --onto release/2.0 --override "agreed at the release meeting"',
    ],
    makes_branches=True,
)
@click.argument("change", metavar="[CHANGE]", required=False)
@click.option("--onto", "--into", "branch", metavar="BRANCH", required=True, help="A release branch.")
@category_option
@fixes_option
@override_option
@click.option("--cancel", is_flag=True, help="Call off a pick that waits for its PR to land.")
def cherry_pick(
    ctx: Context,
    change: str | None,
    branch: str,
    category: Category | None,
    fixes: str | None,
    override: str | None,
    cancel: bool,
) -> Outcome:
    """Judge a change for a release branch, and open the PR that copies it there.

    On an open PR, wait until it lands.
    """
    wanted = parse_change(ctx, change)
    if cancel:
        if not wanted.number or not isinstance(ctx, HostedContext):
            raise Invalid("Only a pick of a pull request on GitHub can wait, so there is nothing to cancel.")
        return WaitingPicks(ctx, ctx.pull(wanted.number)).cancel(branch)
    Releases(ctx).next_on(branch)
    release_request = release_request_for(ctx, category, fixes, override)
    candidate = find_candidate(ctx, wanted)
    if (
        isinstance(ctx, HostedContext)
        and candidate.pull
        and candidate.pull.open
        and awaits_landing(ctx, candidate)
    ):
        return WaitingPicks(ctx, candidate.pull).add(branch, release_request)
    if candidate.landing is None:
        raise Refused(say.not_landed(candidate.name, ctx.default_branch))
    return pick(ctx, candidate, candidate.landing, branch, release_request)
