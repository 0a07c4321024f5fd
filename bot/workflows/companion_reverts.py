"""Makes a revert in a dependency's `companions` too."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bot.context import Context
from bot.model import Outcome, Status
from bot.replies import companions as say
from bot.rules.reverts import RevertOptions
from bot.rules.values import Value
from bot.workflows.companions import follow_in, open_companions
from bot.workflows.landed import Landing
from bot.workflows.pin_changes import pin_changes
from bot.workflows.pinned import read_pins
from bot.workflows.revert import revert_dependency


def with_companions_moved_by(ctx: Context, landing: Landing, only: str | None) -> list[str]:
    """The dependencies that have companions, among those that reverting this would move."""
    declared = ctx.config.dependencies if ctx.hosted else {}
    linked = {name: each for name, each in declared.items() if each.companions and only in (None, name)}
    moved = pin_changes(ctx, landing.before, landing.after, linked, ask_upstream=False) if linked else []
    return list(dict.fromkeys(change.name for change in moved))


def revert_with_companions(
    ctx: Context, base: str, names: Sequence[str], options: RevertOptions, revert_here: Callable[[], Outcome]
) -> Outcome:
    """A companion that cannot follow does not hold up the revert here."""
    with open_companions(ctx, "revert", base, names) as companions:
        outcome = revert_here()
        if not companions or not outcome.changes:
            return outcome
        undone = pin_changes(ctx, ctx.tip(base), str(outcome.changes[0].commit), ctx.config.dependencies)

        def follow(other: Context, opening: Sequence[str]) -> Iterator[Outcome]:
            for name in companions[other]:
                theirs = other.config.dependency_name(name)
                if _pins_any(
                    other, theirs, [value for each in undone if each.name == name for value in each.old]
                ):
                    yield revert_dependency(other, theirs, replace(options, only=None, opening=opening))
                else:
                    yield Outcome(Status.UNCHANGED, say.not_at_reverted_version(theirs))

        return follow_in(ctx, outcome, companions, follow)


def _pins_any(ctx: Context, name: str, values: Sequence[Value]) -> bool:
    pinned = read_pins(ctx, ctx.tip(ctx.default_branch), {name: ctx.config.dependencies[name]})[name]
    held = [value for variant in pinned.unfrozen for value in pinned.values(variant)]
    return any(ours.is_same_as(theirs) for ours in values for theirs in held)
