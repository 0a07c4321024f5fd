"""The `merge` command."""

import click

from bot.context import HostedContext
from bot.core.errors import Invalid
from bot.core.model import Outcome
from bot.features import command_registry
from bot.features.merge.requests import carry_out, hand_over
from bot.features.merge.rules.requests import MergeRequest
from bot.grammar import FreeText, command
from bot.pulls.named_pull import named_pull


@command(
    examples=["merge", "merge -r", "merge -i", 'merge -f "the H100 runners are down"', "merge --cancel"],
    writes=True,
)
@click.argument("typed", metavar="[PR]", required=False)
@click.option(
    "-f", "--force", type=FreeText(), metavar="REASON", help="Skip CI, never approval. Maintainers only."
)
@click.option(
    "-i", "--ignore-current", "ignore", is_flag=True, help="Excuse the checks that are failing now."
)
@click.option(
    "-r",
    "--rebase",
    is_flag=False,
    flag_value="",
    metavar="[BRANCH]",
    help="Rebase first: by default onto `stable_branch`, else the base.",
)
@click.option("--cancel", is_flag=True, help="Stop a merge that is waiting.")
def merge(
    ctx: HostedContext, typed: str | None, force: str | None, ignore: bool, rebase: str | None, cancel: bool
) -> Outcome:
    """Merge this PR once it is approved and its checks have passed.

    A later push, or a change of base, cancels the request. In a terminal, name the PR.
    """
    if force and ignore:
        raise Invalid("`-f` skips all of CI, so it does not go with `-i`. Give one.")
    if cancel and (force or ignore or rebase is not None):
        raise Invalid("`--cancel` takes no other option.")
    if force:
        ctx.require("force-merge")
    if rebase is not None:
        ctx.require("rebase")
    pull, comment = named_pull(ctx, "merge", typed), ctx.request.comment
    merge_request = MergeRequest(
        id=ctx.request.id + ("-cancel" if cancel else ""),
        by=ctx.request.actor,
        at=comment.created_at if comment else ctx.now().isoformat(),
        comment_id=comment.id if comment else 0,
        head=comment.head if comment else None,
        base=comment.base if comment else None,
        force=force,
        ignore=ignore,
        rebase=rebase,
        cancel=cancel,
        swept=bool(comment and comment.swept),
    )
    if comment and ctx.queue and not ctx.dry_run and command_registry.runs_in_branch_lane(comment):
        return hand_over(ctx, pull, merge_request)
    return carry_out(ctx, pull, merge_request)
