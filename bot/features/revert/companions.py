"""Makes a revert in a dependency's `companions` too."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bot.config.dependencies import DEFAULT_VARIANT
from bot.context import Context, HostedContext
from bot.core.errors import Refused
from bot.core.model import Outcome, Status
from bot.dependencies.pin_changes import PinChange, pin_changes
from bot.dependencies.pin_history import pin_history
from bot.dependencies.pinned import Pinned, read_pins
from bot.features.revert.messages.refusals import never_moved
from bot.features.revert.revert import revert_move
from bot.features.revert.rules import RevertOptions
from bot.features.revert.targets import landing_containing
from bot.history.landed import Landing
from bot.pulls.companions import follow_in, open_companions
from bot.pulls.messages import companions as say


def with_companions_moved_by(ctx: Context, landing: Landing, only: str | None) -> list[str]:
    """The dependencies that have companions, among those that reverting this would move."""
    declared = ctx.config.dependencies if ctx.hosted else {}
    linked = {name: each for name, each in declared.items() if each.companions and only in (None, name)}
    moved = pin_changes(ctx, landing.before, landing.after, linked, ask_upstream=False) if linked else []
    return list(dict.fromkeys(change.name for change in moved))


def revert_with_companions(
    ctx: Context, base: str, names: Sequence[str], options: RevertOptions, revert_here: Callable[[], Outcome]
) -> Outcome:
    """Reverts here, and then in the companions.

    A companion that cannot follow does not hold up the revert here.
    """
    with open_companions(ctx, "revert", base, names) as companions:
        outcome = revert_here()
        if not companions or not outcome.changes:
            return outcome
        undone = pin_changes(ctx, ctx.tip(base), str(outcome.changes[0].commit), ctx.config.dependencies)

        def follow(other: HostedContext, opening: Sequence[str]) -> Iterator[Outcome]:
            for name in companions[other]:
                ours = [change for change in undone if change.name == name]
                yield from _follow(other, name, ours, replace(options, only=None, opening=opening))

        return follow_in(ctx, outcome, companions, follow)


def _follow(
    other: Context, name: str, undone: Sequence[PinChange], options: RevertOptions
) -> Iterator[Outcome]:
    """Reverts what last moved each variant that is at a version being undone."""
    name, branch = other.config.dependency_name(name), other.default_branch
    pinned = read_pins(other, other.tip(branch), {name: other.config.dependencies[name]})[name]
    variants = [variant for variant in pinned.unfrozen if _is_at(pinned, variant, undone)]
    if not variants:
        yield Outcome(Status.UNCHANGED, say.not_at_reverted_version(name))
        return
    latest = {step.variant: step.commit for step in reversed(pin_history(other, branch, pinned))}
    found = [landing_containing(other, branch, latest[variant]) for variant in variants if variant in latest]
    if not found:
        raise Refused(never_moved(name, branch))
    for landing in {landing.after: landing for landing in found}.values():
        yield revert_move(other, landing, name, options)


def _is_at(pinned: Pinned, variant: str, undone: Sequence[PinChange]) -> bool:
    """Whether a companion's variant is at a version being undone.

    A variant follows its namesake, or any if it has none.
    """
    return any(
        ours.is_same_as(theirs)
        for change in undone
        if variant in (change.variant, DEFAULT_VARIANT)
        or variant not in change.before.dependency.all_variants
        for ours in change.old
        for theirs in pinned.values(variant)
    )
