"""The `check` command."""

from collections.abc import Sequence

import click

from bot.context import Context, HostedContext
from bot.core.model import Outcome
from bot.features.check.repositories import check_everywhere, check_here
from bot.grammar import command


@command(examples=["check", "check --here", "check nccl pillow", "check --dry-run"], makes_branches=True)
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--here", is_flag=True, help="Check only this repository.")
def check(ctx: Context, names: Sequence[str], here: bool) -> Outcome:
    """Keep one current PR open for each dependency that is behind.

    With no NAME, check every configured repository in which you may run this command.
    """
    if names or here or not isinstance(ctx, HostedContext):
        return check_here(ctx, [ctx.config.dependency_name(name) for name in names])
    return check_everywhere(ctx)
