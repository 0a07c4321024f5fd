"""The `where` command."""

import click

from bot.context import Context
from bot.core.model import Outcome, Status
from bot.dependencies.searched import recall_name
from bot.features.release.contents import release_meant, where_release
from bot.features.release.whereabouts import where_change, where_dependency
from bot.grammar import command
from bot.history.landed import is_change, parse_change


@command(examples=["where 97843", "where nccl", "where v2.1.1"])
@click.argument("what", metavar="[CHANGE | NAME | RELEASE]", required=False)
def where(ctx: Context, what: str | None) -> Outcome:
    """List the releases that hold a change, a dependency's version in each, or what one holds."""
    names = {name.lower() for name in ctx.config.declared}
    if what and what.lower() not in names and (version := release_meant(ctx, what)):
        return Outcome(Status.DONE, where_release(ctx, what, version))
    if what and (what.lower() in names or not is_change(what)):
        name = recall_name(ctx, ctx.default_branch, what)
        if ctx.config.discover:
            ctx.learn_locked(name, ctx.tip(ctx.default_branch))
        return Outcome(Status.DONE, where_dependency(ctx, name))
    return Outcome(Status.DONE, where_change(ctx, parse_change(ctx, what)))
