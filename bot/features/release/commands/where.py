"""The `where` command."""

import click

from bot.context import Context
from bot.core.model import Outcome, Status
from bot.dependencies.searched import recall_name
from bot.features.release.whereabouts import where_change, where_dependency
from bot.grammar import command
from bot.history.landed import is_change, parse_change


@command(examples=["where 97843", "where nccl"])
@click.argument("what", metavar="[CHANGE | NAME]", required=False)
def where(ctx: Context, what: str | None) -> Outcome:
    """List the releases that hold a change, or the version of a dependency in each."""
    names = {name.lower() for name in ctx.config.declared}
    if what and (what.lower() in names or not is_change(what)):
        name = recall_name(ctx, ctx.default_branch, what)
        if ctx.config.discover:
            ctx.learn_locked(name, ctx.tip(ctx.default_branch))
        return Outcome(Status.DONE, where_dependency(ctx, name))
    return Outcome(Status.DONE, where_change(ctx, parse_change(ctx, what)))
