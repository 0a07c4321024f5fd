"""The `unhold` command."""

from collections.abc import Sequence
from itertools import filterfalse

import click

from bot.context import Context
from bot.core.model import Outcome, Status
from bot.dependencies.holds import active_holds, change_holds
from bot.dependencies.rules.holds import Hold
from bot.dependencies.searched import recall_name
from bot.features.check.hold_effects import holds_changed
from bot.features.holds import messages as say
from bot.features.holds.arguments import checked_specifier, name_and_specifier
from bot.grammar import command


@command(examples=["unhold nccl", "unhold nccl 2.28.3"], writes=True)
@click.argument("words", metavar="NAME [SPECIFIER]", nargs=-1, required=True)
def unhold(ctx: Context, words: Sequence[str]) -> Outcome:
    """Lift a dependency's holds.

    With a SPECIFIER, lift only the hold that was placed with it.
    """
    typed_name, specifier = name_and_specifier(words)
    held = [hold for hold in active_holds(ctx) if hold.is_on(typed_name)]
    # A held name may be configured no more.
    name = held[0].name if held else recall_name(ctx, ctx.current_branch, typed_name)
    held = held or [hold for hold in active_holds(ctx) if hold.is_on(name)]
    if specifier and name in ctx.config.dependencies:
        specifier = checked_specifier(ctx, name, specifier)

    def is_lifted(hold: Hold) -> bool:
        return hold.is_on(name) and specifier in (None, hold.specifier)

    lifted = list(filter(is_lifted, held))
    message = say.commit_message("Unhold", name, specifier, ctx.request.actor or ctx.author.name)
    was_held = bool(lifted) and change_holds(ctx, lambda holds: list(filterfalse(is_lifted, holds)), message)
    holds_changed(ctx, name)  # even if it was not: this job's first try may have stopped here
    if not was_held:
        return Outcome(Status.UNCHANGED, say.not_held(name, specifier, held))
    return Outcome(Status.PLANNED if ctx.dry_run else Status.DONE, say.lifted(lifted, dry_run=ctx.dry_run))
