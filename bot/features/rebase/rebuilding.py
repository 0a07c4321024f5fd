"""What to do about a bump PR of the bot's that conflicts: a bump is made again, not replayed."""

from bot.context import HostedContext
from bot.core.branch_names import BranchKind, kind_of
from bot.core.markdown import codes
from bot.dependencies.messages.bump import command
from bot.dependencies.rules.moves import Move, bumps_to, moves_in
from bot.forge.records import PullRequest
from bot.pulls.own_pulls import is_untouched, own_commits


def how_to_rebuild(ctx: HostedContext, pull: PullRequest) -> str | None:
    """Words the command that rebuilds it. None for any other PR, or one that someone has pushed to."""
    if kind_of(pull.branch) is not BranchKind.BUMP or not is_untouched(ctx, pull):
        return None
    moves = [move for commit in own_commits(ctx, pull) for move in moves_in(commit.message)]
    names = [name for name in ctx.config_on(pull.base).dependencies if any(m.name == name for m in moves)]
    if not names:
        return None
    if pull.base == ctx.default_branch:
        commands = [["check", *names]]
    else:  # `check` looks only at the default branch
        commands = [words for name in names for words in _bumps(ctx, pull.base, name, moves)]
    return f"To have me rebuild it, comment {codes(command(ctx.command_prefix, *each) for each in commands)}."


def _bumps(ctx: HostedContext, base: str, name: str, moves: list[Move]) -> list[list[str]]:
    variants = ctx.config_on(base).dependencies[name].all_variants
    unfrozen = [variant for variant, declared in variants.items() if not declared.frozen]
    return list(
        bumps_to(name, {move.variant: move.target for move in moves if move.name == name}, unfrozen, base)
    )
