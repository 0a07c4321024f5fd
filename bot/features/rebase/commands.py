"""The `rebase` command."""

import click

from bot.context import HostedContext
from bot.core.errors import Invalid, Refused
from bot.core.model import Change, Outcome, Status
from bot.features.rebase import rebase as rebasing
from bot.forge.records import PullRequest
from bot.grammar import command
from bot.pulls.named_pull import named_pull


@command(examples=["rebase", "rebase -b main"], writes=True, authorises_itself=True)
@click.argument("typed", metavar="[PR]", required=False)
@click.option("-b", "--branch", metavar="BRANCH", help="By default `stable_branch`, else the PR's base.")
@click.option("-s", "--stable", is_flag=True, help="Onto `stable_branch`, or not at all.")
def rebase(ctx: HostedContext, typed: str | None, branch: str | None, stable: bool) -> Outcome:
    """Replay this PR's own commits on a branch's tip, and force-push them.

    The PR's author may also ask, for a branch in their own fork. In a terminal, name the PR.
    """
    pull = named_pull(ctx, "rebase", typed)
    _authorise(ctx, pull)
    if stable and branch:
        raise Invalid("`--stable` and `--branch` contradict each other. Give one.")
    if stable and not ctx.config.stable_branch:
        raise Invalid("No `stable_branch` is configured. Name a branch with `-b`.")
    result = rebasing.rebase(ctx, pull, ctx.config.stable_branch if stable else branch)
    if not result.changed:
        return Outcome(Status.UNCHANGED, result.message)
    change = Change(
        pull.branch, pull.base, result.new, pull.title, pull.body, pull.labels, pull.url, pull.number
    )
    return Outcome(Status.PLANNED if ctx.dry_run else Status.DONE, result.message, (change,))


def _authorise(ctx: HostedContext, pull: PullRequest) -> None:
    actor = (ctx.request.actor or "").lower()
    is_author = actor == pull.author.lower()
    owner = pull.head_repo.name.partition("/")[0].lower() if pull.head_repo else None
    if is_author and owner == actor and rebasing.is_from_fork(ctx, pull):
        return
    try:
        ctx.require("rebase")
    except Refused as refusal:
        hint = " Without it, an author may rebase only a branch in their own fork." if is_author else ""
        raise Refused(f"{refusal}{hint}") from None
