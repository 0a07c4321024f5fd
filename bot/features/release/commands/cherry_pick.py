"""The `cherry-pick` command."""

from dataclasses import replace

import click

from bot.context import Context, HostedContext
from bot.core.errors import Invalid, Refused
from bot.core.model import Outcome, Status, combined
from bot.features.release.candidates import Candidate, find_candidate
from bot.features.release.cherry_pick import pick
from bot.features.release.messages import cherry_pick as say
from bot.features.release.options import category_option, fixes_option, override_option
from bot.features.release.release_requests import ReleaseRequest, release_request_for
from bot.features.release.releases import Releases
from bot.features.release.rules.eligibility import weightiest_verdict
from bot.features.release.waiting_picks import WaitingPicks, awaits_landing
from bot.grammar import command
from bot.history.landed import parse_change
from bot.versions.releases import Category


@command(
    examples=[
        "cherry-pick --onto release/2.1 -c regression --fixes 123",
        "cherry-pick 97843 --onto release/2.1 -c docs",
        "cherry-pick 97843 97901 --onto release/2.0 --onto release/2.1 -c release",
        'cherry-pick 97843 --onto release/2.0 --override "agreed at the release meeting"',
    ],
    makes_branches=True,
)
@click.argument("changes", metavar="[CHANGE]...", nargs=-1)
@click.option(
    "--onto",
    "--into",
    "branches",
    metavar="BRANCH",
    multiple=True,
    required=True,
    help="A release branch. Repeatable.",
)
@category_option
@fixes_option
@override_option
@click.option("--cancel", is_flag=True, help="Call off a pick that waits for its PR to land.")
def cherry_pick(
    ctx: Context,
    changes: tuple[str, ...],
    branches: tuple[str, ...],
    category: Category | None,
    fixes: str | None,
    override: str | None,
    cancel: bool,
) -> Outcome:
    """Judge changes for a release branch, and open the PR that copies them there.

    Several changes go into one PR for each branch. On an open PR, wait until it lands.
    """
    typed = [word for change in changes for word in change.split(",") if word]
    wanted = list(dict.fromkeys(parse_change(ctx, word) for word in typed)) or [parse_change(ctx, None)]
    branches = tuple(dict.fromkeys(branches))
    if cancel:
        numbers = [change.number for change in wanted if change.number]
        if len(numbers) < len(wanted) or not isinstance(ctx, HostedContext):
            raise Invalid("Only a pick of a pull request on GitHub can wait, so there is nothing to cancel.")
        waiting = [WaitingPicks(ctx, ctx.pull(number)) for number in numbers]
        return combined([each.cancel(branch) for each in waiting for branch in branches])
    for branch in branches:
        Releases(ctx).next_on(branch)
    release_request = release_request_for(ctx, category, fixes, override)
    candidates = [find_candidate(ctx, change) for change in wanted]
    for candidate in candidates:
        pull = candidate.pull
        if isinstance(ctx, HostedContext) and pull and pull.open and awaits_landing(ctx, candidate):
            if candidates[1:]:
                raise Refused(say.only_one_waits(candidate.name))
            waits = WaitingPicks(ctx, pull)
            return combined([waits.add(branch, release_request) for branch in branches])
        if candidate.landing is None:
            raise Refused(say.not_landed(candidate.name, ctx.default_branch))
    if not branches[1:]:
        return pick(ctx, candidates, branches[0], release_request)
    outcomes = [_among_others(ctx, candidates, branch, release_request) for branch in branches]
    return replace(combined(outcomes), verdict=weightiest_verdict(each.verdict for each in outcomes))


def _among_others(
    ctx: Context, candidates: list[Candidate], branch: str, release_request: ReleaseRequest
) -> Outcome:
    """Picks onto one of several branches, whose refusal does not stop the others."""
    try:
        outcome = pick(ctx, candidates, branch, release_request)
    except Refused as refusal:
        outcome = Outcome(Status.REFUSED, str(refusal))
    return replace(outcome, message=say.onto(branch, outcome.message))
