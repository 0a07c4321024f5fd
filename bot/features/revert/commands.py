"""The `revert` command."""

from functools import partial

import click

from bot.context import Context
from bot.core.errors import Invalid, Refused
from bot.core.markdown import code, codes
from bot.core.model import Outcome
from bot.dependencies.searched import name_for, recall_name
from bot.features.revert.companions import revert_with_companions, with_companions_moved_by
from bot.features.revert.messages.refusals import never_moved
from bot.features.revert.revert import revert_landing, revert_move
from bot.features.revert.rules import RevertOptions
from bot.features.revert.targets import landing_to_revert, latest_change
from bot.grammar import command, companions_option, reason_option
from bot.history.landed import is_change, parse_change
from bot.history.reverted import is_undoing


@command(
    examples=[
        "revert 162351",
        'revert 162351 -m "breaks H100" -c nosignal',
        "revert nccl",
        "revert 162351 --only nccl",
        "revert 162351 --base release/2.9",
    ],
    makes_branches=True,
)
@click.argument("target", metavar="[CHANGE | NAME]", required=False)
@click.option("--only", metavar="NAME", help="Take only this dependency back out.")
@click.option("--base", metavar="BRANCH", help="Revert it on this branch, rather than where it landed.")
@reason_option()
@click.option("-c", "--classification", metavar="CLASS", help="Why CI let it through, such as nosignal.")
@companions_option
def revert(
    ctx: Context,
    target: str | None,
    only: str | None,
    base: str | None,
    reason: str | None,
    classification: str | None,
    alone: bool,
) -> Outcome:
    """Open a PR that reverts a landed change, or a dependency's latest.

    With no CHANGE, revert the PR that the comment is on.
    """
    options = RevertOptions(
        reason,
        classification and _known_class(ctx, classification),
        only and name_for(ctx, only),
    )
    if target is None or (is_change(target) and not _is_dependency(ctx, target)):
        landing = landing_to_revert(ctx, parse_change(ctx, target, base), base)
        names = [] if alone else with_companions_moved_by(ctx, landing, options.only)
        here = partial(revert_landing, ctx, landing, options)
        return revert_with_companions(
            ctx, landing.branch, names, options, here, (landing.after, landing.before)
        )
    if not (ctx.config.discover or ctx.config.dependencies):
        parse_change(ctx, target)  # with no names to choose from, its error is the better one
    name = recall_name(ctx, base or ctx.current_branch, target)
    if options.only not in (None, name):
        raise Invalid(f"{code(name)} and {code(f'--only {options.only}')} contradict each other. Give one.")
    branch = base or ctx.current_branch
    latest = latest_change(ctx, branch, name)
    if latest is None:
        raise Refused(never_moved(name, branch))
    undoing = (latest.before, latest.after) if is_undoing(ctx, latest) else (latest.after, latest.before)
    here = partial(revert_move, ctx, latest, name, options)
    return revert_with_companions(ctx, branch, [] if alone else [name], options, here, undoing)


def _is_dependency(ctx: Context, typed: str) -> bool:
    return not typed.isdecimal() and typed.lower() in map(str.lower, ctx.config.declared)


def _known_class(ctx: Context, typed: str) -> str:
    classes = ctx.config.revert.classes
    if known := next((name for name in classes if name.lower() == typed.lower()), None):
        return known
    choice = f"Use {codes(classes, 'or')}, or leave" if classes else "Leave"
    raise Invalid(f"{code(typed)} is not a class of revert. {choice} `-c` out.")
