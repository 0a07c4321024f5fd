"""Takes a change back in a dependency's `companions` too: closes what is open, and reverts what landed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bot.config.dependencies import DEFAULT_VARIANT
from bot.context import Context, HostedContext
from bot.core.branch_names import BranchKind
from bot.core.errors import Refused
from bot.core.model import Outcome, Status
from bot.dependencies.pin_changes import PinChange, pin_changes
from bot.dependencies.pin_history import pin_history
from bot.dependencies.pinned import read_pins
from bot.dependencies.rules.moves import moves_in
from bot.features.revert.closing import close_with_reason
from bot.features.revert.messages.refusals import never_moved
from bot.features.revert.revert import revert_move
from bot.features.revert.rules import RevertOptions
from bot.features.revert.targets import landing_containing
from bot.history.landed import Landing
from bot.pulls import propose
from bot.pulls.companions import follow_in, open_companions
from bot.pulls.messages import companions as say
from bot.versions.values import Value


def with_companions_moved_by(ctx: Context, landing: Landing, only: str | None) -> list[str]:
    """The dependencies that have companions, among those that reverting this would move."""
    declared = ctx.config.dependencies if ctx.hosted else {}
    linked = {name: each for name, each in declared.items() if each.companions and only in (None, name)}
    moved = pin_changes(ctx, landing.before, landing.after, linked, ask_upstream=False) if linked else []
    return list(dict.fromkeys(change.name for change in moved))


def revert_with_companions(
    ctx: Context,
    base: str,
    names: Sequence[str],
    options: RevertOptions,
    revert_here: Callable[[], Outcome],
    undoing: tuple[str, str],
) -> Outcome:
    """Reverts here, and then in the companions.

    A companion that cannot follow does not hold up the revert here. Where that has been made already,
    the companions follow `undoing`: a commit with the change, and one without it.
    """
    with open_companions(ctx, "revert", base, names) as companions:
        outcome = revert_here()
        if not companions or not (outcome.changes or outcome.status is Status.UNCHANGED):
            return outcome
        if outcome.changes:
            undone = pin_changes(ctx, ctx.tip(base), str(outcome.changes[0].commit), ctx.config.dependencies)
            why = say.being_reverted(ctx.name, outcome.changes[0].number)
        else:
            undone, why = _still_undone(ctx, base, names, undoing), say.was_reverted(ctx.name)

        def follow(other: HostedContext, opening: Sequence[str]) -> Iterator[Outcome]:
            for name in companions[other]:
                ours = [change for change in undone if change.name == name]
                theirs = other.config.dependency_name(name)
                closed = list(_close_bumps(other, theirs, ours, why))
                yield from closed
                other.git.refresh()  # a waiting merge may have got there first
                reverts = list(_revert(other, theirs, ours, replace(options, only=None, opening=opening)))
                yield from reverts
                if not closed and not reverts:
                    yield Outcome(Status.UNCHANGED, say.not_at_reverted_version(theirs))

        return follow_in(ctx, outcome, companions, follow)


def _still_undone(ctx: Context, base: str, names: Sequence[str], undoing: tuple[str, str]) -> list[PinChange]:
    """What an earlier revert took back, less the versions that have been pinned again since."""
    declared = {name: ctx.config.dependencies[name] for name in names}
    now = read_pins(ctx, ctx.tip(base), declared)
    return [
        change
        for change in pin_changes(ctx, *undoing, declared)
        if not _is_undone(change.variant, now[change.name].values(change.variant), [change])
    ]


def _close_bumps(other: HostedContext, name: str, undone: Sequence[PinChange], why: str) -> Iterator[Outcome]:
    """Closes the bot's PRs that would move to a version being undone. That ends their waiting merges too."""
    for branch in propose.own_branches(other, other.default_branch, BranchKind.BUMP):
        commits = other.git.log(f"{other.tip(other.default_branch)}..{other.tip(branch)}")
        moves = [move for commit in commits for move in moves_in(commit.message) if move.name == name]
        is_undone = any(_is_undone(move.variant, [move.target], undone) for move in moves)
        if is_undone and (pull := other.forge.open_pull_from(branch)):
            if other.dry_run:
                yield Outcome(Status.PLANNED, say.would_close(pull))
            elif close_with_reason(other, pull, why):
                yield Outcome(Status.DONE, say.closed(pull))


def _revert(
    other: Context, name: str, undone: Sequence[PinChange], options: RevertOptions
) -> Iterator[Outcome]:
    """Reverts what last moved each variant that is at a version being undone."""
    branch = other.default_branch
    pinned = read_pins(other, other.tip(branch), {name: other.config.dependencies[name]})[name]
    variants = [variant for variant in pinned.unfrozen if _is_undone(variant, pinned.values(variant), undone)]
    if not variants:
        return
    latest = {step.variant: step.commit for step in reversed(pin_history(other, branch, pinned))}
    found = [landing_containing(other, branch, latest[variant]) for variant in variants if variant in latest]
    if not found:
        raise Refused(never_moved(name, branch))
    for landing in {landing.after: landing for landing in found}.values():
        yield revert_move(other, landing, name, options)


def _is_undone(variant: str, values: Sequence[Value], undone: Sequence[PinChange]) -> bool:
    """Whether one of these values of a companion's variant is being undone.

    A variant follows its namesake, or any if it has none.
    """
    return any(
        ours.is_same_as(theirs)
        for change in undone
        if variant in (change.variant, DEFAULT_VARIANT)
        or variant not in change.before.dependency.all_variants
        for ours in change.old
        for theirs in values
    )
