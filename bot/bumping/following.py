"""Adds to a person's bump the packages that must move with it."""

from collections.abc import Sequence

from bot.context import Context
from bot.core.errors import Refused
from bot.core.markdown import code, codes
from bot.dependencies.holds import active_holds
from bot.dependencies.messages.bump import command
from bot.dependencies.rules.moves import Move
from bot.dependencies.together.solver import Solution, Solver


def solver_for(ctx: Context, base: str) -> Solver:
    return Solver(ctx, base, active_holds(ctx))


def followers_of(ctx: Context, solver: Solver, moves: Sequence[Move]) -> Solution:
    """Refuses the moves if some pin that must follow them cannot."""
    solution = solver.solve(moves)
    if solution.conflict:
        move, other, reason = solution.conflict
        both = f"{move.name}={move.target}", f"{other.pinned.name}={other.version}"
        raise Refused(
            f"{code(move.name)} {code(move.target)} is {reason}. "
            f"To move it all the same, name both: {code(command(ctx.command_prefix, 'bump', *both))}"
        )
    return solution


def note(moves: Sequence[Move]) -> str:
    names = list(dict.fromkeys(move.name for move in moves if move.follows))
    verb = "moves" if len(names) == 1 else "move"
    return (
        f"{codes(names)} {verb} too, since the releases' declared requirements call for it." if names else ""
    )
