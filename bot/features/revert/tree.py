"""Works out the tree that a revert leaves: by git where it can, else pin by pin. Never with conflicts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from bot.context import Context, Project
from bot.core.errors import Failed, Refused
from bot.dependencies.final_tree import final_tree, trial_tree
from bot.dependencies.locked import with_locks_of
from bot.dependencies.messages.bump import command
from bot.dependencies.pin_changes import MOST_PATHS, PinChange, changes_of
from bot.dependencies.pin_history import pin_history
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.revert_pins import Untraceable, restore_pins, without_pin_changes
from bot.dependencies.rules.moves import bumps_to
from bot.features.revert.messages import refusals as say
from bot.features.revert.messages.revert import not_regenerated
from bot.features.revert.rules import RevertMethod
from bot.features.revert.targets import landing_containing
from bot.history.landed import Landing

_MOST_LISTED = 10


@dataclass
class RevertedTree:
    tree: str
    way: RevertMethod
    warnings: list[str] = field(default_factory=list)


def undo(ctx: Context, landing: Landing, moved: Sequence[PinChange], *, pins_only: bool) -> RevertedTree:
    """Works out the tree without a landing.

    `moved` is what the landing did to the pins that are to go back.
    """
    tip = ctx.tip(landing.branch)
    now = read_pins(ctx, tip, {change.name: change.after.dependency for change in moved})
    _require_not_moved_again(ctx, landing, moved, now)
    if pins_only:
        for change in moved:
            now[change.name].require_sound([change.variant])
        return _finished(ctx, landing, _restored(ctx, landing, moved, now), RevertMethod.ONLY, now)
    merge = ctx.git.merge(landing.after, tip, landing.before)
    if not merge.conflicts:  # git takes the generated files back too, so none is left to refresh
        return RevertedTree(merge.tree, RevertMethod.GIT)
    before = with_locks_of(ctx, landing.before, landing.after)  # the locks are made anew, and not merged
    if before != landing.before and not moved:
        merge = ctx.git.merge(landing.after, tip, before)
        if not merge.conflicts:
            return _finished(ctx, landing, merge.tree, RevertMethod.GIT, {})
    # With the pins taken back on both sides, what remains to merge is the rest of the change.
    can_restore = moved and not any(_has_lost_a_pin(change, now[change.name]) for change in moved)
    rest = without_pin_changes(ctx, landing.after, moved) if can_restore else None
    if rest is None:
        raise _conflict(ctx, landing, merge.conflicts)
    ours = _restored(ctx, landing, moved, now)
    merge = ctx.git.merge(rest, ours, with_locks_of(ctx, before, rest))
    if not merge.conflicts:
        return _finished(ctx, landing, merge.tree, RevertMethod.PINS, now)
    with suppress(Refused, Failed):
        if _are_generated(ctx, landing, merge.conflicts, list(now)):
            stale = _with_files_of(ctx, merge.tree, ours, merge.conflicts)
            final = final_tree(ctx, landing.branch, stale, now, repeating=(landing.after, landing.before))
            return RevertedTree(final.tree, RevertMethod.PINS, list(final.notes))
    raise _conflict(ctx, landing, merge.conflicts)


def _restored(project: Project, landing: Landing, moved: Sequence[PinChange], now: dict[str, Pinned]) -> str:
    try:
        return restore_pins(project, project.tip(landing.branch), now, moved)
    except Untraceable as lost:
        raise _conflict(project, landing, [lost.path]) from None


def _has_lost_a_pin(change: PinChange, now: Pinned) -> bool:
    """Whether one of a change's pins no longer matches.

    Its value may live on in a place that no pin declares.
    """
    was, still = ({place.pin for place in side.places_of(change.variant)} for side in (change.after, now))
    return not was <= still


def _finished(
    ctx: Context, landing: Landing, edited: str, way: RevertMethod, moved: dict[str, Pinned]
) -> RevertedTree:
    """Refreshes a revert's generated files. A failure is only a warning: it must not hold up an emergency."""
    backwards = (landing.after, landing.before)
    final = final_tree(ctx, landing.branch, edited, moved, repeating=backwards, urgent=True)
    return RevertedTree(final.tree, way, [*map(not_regenerated, final.faults), *final.notes])


def _are_generated(ctx: Context, landing: Landing, paths: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the `run` commands by themselves make all that the landing did to these files."""
    landed = ctx.git.entries(landing.after, paths)
    if landed.keys() != set(paths):
        return False
    stale = _with_files_of(ctx, landing.after, landing.before, paths)
    remade = trial_tree(ctx, landing.branch, stale, names)
    return remade != stale and ctx.git.entries(remade, paths) == landed


def _with_files_of(project: Project, tree: str, source: str, paths: Sequence[str]) -> str:
    entries = project.git.entries(source, paths)
    return project.git.edit_tree(tree, {path: entries.get(path) for path in paths})


def _conflict(project: Project, landing: Landing, paths: Sequence[str]) -> Refused:
    since = f"{landing.after}..{project.tip(landing.branch)}"
    later = project.git.log("--first-parent", f"-{_MOST_LISTED + 1}", since, paths=paths[:MOST_PATHS])
    by_hand = say.by_hand(
        str(landing.ref),
        f"origin/{landing.branch}" if project.hosted else landing.branch,
        [commit.sha for commit in reversed(landing.commits)],
        is_merge=len(landing.commits[-1].parents) > 1,
    )
    touched = [(commit.sha, commit.subject) for commit in later]
    return Refused(say.conflict(str(landing.ref), paths, touched, _MOST_LISTED, by_hand))


def _require_not_moved_again(
    ctx: Context, landing: Landing, moved: Sequence[PinChange], now: dict[str, Pinned]
) -> None:
    for name, pinned in now.items():
        ours = {change.variant: change for change in moved if change.name == name}
        again = [
            later
            for later in changes_of(next(iter(ours.values())).after, pinned, ask_upstream=False)
            if later.variant in ours and _is_elsewhere(later, ours[later.variant])
        ]
        if again:
            commands = _ways_back(ctx, landing.branch, pinned, list(ours.values()))
            movers = _movers(ctx, landing, pinned, {later.variant for later in again})
            values = [value for later in again for value in later.new]
            raise Refused(say.moved_again(str(landing.ref), name, values, movers, commands))


def _is_elsewhere(later: PinChange, change: PinChange) -> bool:
    """Whether a later change left the pins at a value that the variant had neither before the change nor
    after it.
    """
    known = [
        side.written(match)
        for side in (change.before, change.after)
        for place in side.places_of(change.variant)
        for match in place.matches
    ]
    return not all(any(value.is_same_as(other) for other in known) for value in later.new)


def _movers(project: Project, landing: Landing, pinned: Pinned, variants: set[str]) -> list[str]:
    """Names the later changes to these variants, newest first."""
    paths = sorted({place.path for place in pinned.places})[:MOST_PATHS]
    since = f"{landing.after}..{project.tip(landing.branch)}"
    touching = [commit.sha for commit in project.git.log("--first-parent", since, paths=paths)]
    moving = {
        step.commit for step in pin_history(project, landing.branch, pinned) if step.variant in variants
    }
    shas = [sha for sha in touching if sha in moving] or touching
    return list(dict.fromkeys(str(landing_containing(project, landing.branch, sha).ref) for sha in shas[:5]))


def _ways_back(ctx: Context, branch: str, pinned: Pinned, changes: Sequence[PinChange]) -> list[str]:
    """The `bump` commands that give each variant its own earlier value."""
    base = None if branch == ctx.current_branch else branch
    earlier = {change.variant: change.old[-1] for change in changes if change.old}
    return [
        command(ctx.command_prefix, *words) for words in bumps_to(pinned.name, earlier, pinned.unfrozen, base)
    ]
