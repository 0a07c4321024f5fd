"""The `hold` command."""

from collections.abc import Iterator, Sequence
from datetime import date

import click

from bot.context import Context
from bot.core.branch_names import BranchKind
from bot.core.errors import Invalid
from bot.core.markdown import code, paragraphs
from bot.core.model import Outcome, Status
from bot.dependencies.holds import STATE_BRANCH, change_holds
from bot.dependencies.pinned import read_pins
from bot.dependencies.rules.holds import Hold, with_hold
from bot.dependencies.rules.moves import moves_in
from bot.dependencies.searched import recall_name
from bot.features.check.hold_effects import follows_up, holds_changed
from bot.features.holds import messages as say
from bot.features.holds.arguments import checked_specifier, name_and_specifier
from bot.grammar import command, reason_option
from bot.versions.values import distinct


@command(
    examples=[
        'hold nccl 2.28.3 -m "breaks H100"',
        'hold pillow ">=8.3" -m "drops JPEG 2000" --until 2030-01-31',
        'hold vision -m "release week"',
    ],
    writes=True,
)
@click.argument("words", metavar="NAME [SPECIFIER]", nargs=-1, required=True)
@reason_option(required=True)
@click.option("--until", metavar="DATE", help="The hold's last day, as YYYY-MM-DD in UTC.")
def hold(ctx: Context, words: Sequence[str], reason: str, until: str | None) -> Outcome:
    """Keep versions of a dependency out, from now on.

    SPECIFIER names the versions to keep out, such as `2.28.3` or `>=8.3`. With none, all are.
    """
    typed_name, typed = name_and_specifier(words)
    name, today = recall_name(ctx, ctx.current_branch, typed_name), ctx.now().date()
    specifier = typed and checked_specifier(ctx, name, typed)
    by = ctx.request.actor or ctx.author.name
    new = Hold(name, specifier, reason, by, today, None if until is None else _last_day(until, today))
    notes = list(_already_in(ctx, new))
    message = say.commit_message("Hold", name, specifier, by, reason)
    is_new = change_holds(ctx, lambda holds: with_hold(holds, new), message)
    holds_changed(ctx, name)  # even if not new: this job's first try may have stopped here
    if not is_new:
        return Outcome(Status.UNCHANGED, say.already_held(new))
    if not ctx.hosted and not ctx.dry_run:
        notes.append(say.share(STATE_BRANCH))
    placed = say.placed(new, f"{ctx.command_prefix} unhold {name}", dry_run=ctx.dry_run)
    return Outcome(Status.PLANNED if ctx.dry_run else Status.DONE, paragraphs(placed, *notes))


def _last_day(typed: str, today: date) -> date:
    try:
        day = date.fromisoformat(typed)
    except ValueError:
        raise Invalid(f"{code(typed)} is not a date. Write it as YYYY-MM-DD, such as `{today}`.") from None
    if day < today:
        raise Invalid(f"`--until {day}` has passed: today is {today}, in UTC.")
    return day


def _already_in(ctx: Context, new: Hold) -> Iterator[str]:
    """Yields notes on where a held version is pinned or proposed."""
    tip, dependency = ctx.tip(ctx.current_branch), ctx.config.dependencies[new.name]
    if new.specifier:
        pinned = read_pins(ctx, tip, {new.name: dependency})[new.name]
        values = [
            value for variant in pinned.unfrozen for value in pinned.values(variant, ask_upstream=False)
        ]
        if held := distinct(value for value in values if new.covers(value, pinned.scheme)):
            yield say.is_pinned_now(held, f"{ctx.command_prefix} revert {new.name}")
    for branch, head in ctx.git.branches(BranchKind.BUMP.prefix).items():
        moves = moves_in(ctx.git.commit(head).message)
        is_held = any(new.is_on(move.name) and new.covers(move.target, dependency.scheme) for move in moves)
        if is_held and (pull := ctx.forge.open_pull_from(branch)):
            is_scheduled = pull.base == ctx.default_branch and not any(move.chosen for move in moves)
            yield say.is_proposed(pull, will_withdraw=is_scheduled and follows_up(ctx))
