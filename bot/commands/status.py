from collections.abc import Sequence

import click

from bot.context import Context
from bot.grammar import command
from bot.model import Outcome
from bot.workflows.status import show_status


@command(examples=["status", "status nccl", "status --base release/2.1", "status --strict"])
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--base", metavar="BRANCH", help="Read the pins of this branch.")
@click.option("--strict", is_flag=True, help="Refuse if a pinned version does not exist, or pins disagree.")
def status(ctx: Context, names: Sequence[str], base: str | None, strict: bool) -> Outcome:
    """Show what is pinned, what is newest, open PRs, holds, drift and errors."""
    wanted = list(dict.fromkeys(map(ctx.config.dependency_name, names)))
    return show_status(ctx, base or ctx.current_branch, wanted, strict=strict)
