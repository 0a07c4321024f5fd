"""Applies a change to a release branch. A bump is made again on the branch's own pins, not patched in."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from bot.context import Context, Project
from bot.core.errors import Failed, Refused
from bot.core.markdown import code
from bot.dependencies.edit_pins import edit_pins
from bot.dependencies.final_tree import trial_tree
from bot.dependencies.locked import with_locks_of
from bot.dependencies.pin_changes import PinChange, pin_changes
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.ranges import ceilings_in
from bot.dependencies.rules.moves import Move
from bot.dependencies.searched import recall_change
from bot.features.release.candidates import Candidate
from bot.features.release.rules.eligibility import ApplyResult
from bot.git.objects import Merge
from bot.history.landed import Landing
from bot.history.reverted import holds
from bot.history.rules import landings
from bot.versions.values import Value, distinct, highest


@dataclass
class Transplant:
    """A change as applied to a release branch.

    `trees` has one tree for each landed commit, as far as they applied.
    """

    trees: list[str] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)  # on the branch's own pins
    fit: ApplyResult = field(default_factory=ApplyResult)


def changed_pins(project: Project, home: str, branch: str, before: str, after: str) -> list[PinChange]:
    """Lists a change's pin changes.

    They are read as `home` declares its pins; failing that, as the release branch does.
    """
    recall_change(project, before, after)
    declared = project.config_on(home).dependencies
    changes = pin_changes(project, before, after, declared)
    own = project.config_on(branch).dependencies if project.git.branch(branch) else {}
    seen = {change.name for change in changes}
    others = {name: each for name, each in own.items() if name not in seen and each != declared.get(name)}
    return [change for change in changes + pin_changes(project, before, after, others) if change.new]


def pins_on(project: Project, branch: str, tree: str, changes: Sequence[PinChange]) -> dict[str, Pinned]:
    declared = project.config_on(branch).dependencies
    return read_pins(project, tree, {change.name: declared[change.name] for change in changes})


def counterparts(changes: Sequence[PinChange], pinned: Pinned) -> dict[str, PinChange]:
    """The release branch's variants that one dependency's changes stand for.

    A variant that only the branch has goes along if the change moves all of its own to one value.
    """
    theirs = changes[0].after
    by_variant = {change.variant: change for change in changes}
    live = {variant for variant in theirs.unfrozen if theirs.places_of(variant)}
    if live <= by_variant.keys() and len(distinct(value for each in changes for value in each.new)) == 1:
        by_variant = {name: changes[0] for name in pinned.unfrozen if name not in live} | by_variant
    return {variant: change for variant, change in by_variant.items() if pinned.places_of(variant)}


def by_dependency(changes: Sequence[PinChange]) -> dict[str, list[PinChange]]:
    return {name: list(group) for name, group in groupby(changes, key=lambda change: change.name)}


def transplant(ctx: Context, candidate: Candidate, branch: str, head: str | None = None) -> Transplant:
    """Applies a change to a branch's tip, or to `head`, which has earlier picks on top of that."""
    tip, landing = ctx.tip(branch), candidate.landing
    copy = holds(ctx, landing, tip, branch) if landing else None
    if copy and not _is_of_earlier_landing(ctx, copy):
        return Transplant(fit=ApplyResult(is_there=True))
    ends = [commit.sha for commit in landing.commits] if landing else [candidate.after]
    result = Transplant()
    for before, after in zip([candidate.before, *ends], ends, strict=False):
        onto = result.trees[-1] if result.trees else head or tip
        try:
            merge = _apply(ctx, candidate, branch, (before, after), onto, result.moves)
        except Refused as obstacle:
            return replace(result, fit=ApplyResult(obstacle=str(obstacle)))
        if merge.conflicts:
            return replace(result, fit=ApplyResult(conflicts=merge.conflicts))
        result.trees.append(merge.tree)
    return replace(result, fit=ApplyResult(is_there=result.trees[-1] == ctx.git.commit(head or tip).tree))


def _is_of_earlier_landing(project: Project, copy: Landing) -> bool:
    """Whether a copy is of an earlier landing of the same PR.

    A PR that is reverted, mended and landed again keeps its number, so only its contents can tell.
    """
    original = copy.original
    if original is None:
        return False
    named = landings.picked_from(copy.commits[-1].message)[-1:]
    source = project.git.resolve(named[0]) if named else copy.after
    return source is not None and project.git.is_ancestor(source, original.before)


def _apply(
    ctx: Context, candidate: Candidate, branch: str, span: tuple[str, str], onto: str, made: list[Move]
) -> Merge:
    """Applies one span of a change.

    The pins move on all three sides, so that git merges only what else the change does.
    """
    before, after = span
    changes = [] if candidate.home == branch else changed_pins(ctx, candidate.home, branch, before, after)
    bumps = [each for each in changes if each.old and len(each.new) == 1 and each.old != each.new]
    read = pins_on(ctx, branch, onto, bumps)
    bumps = [bump for bump in bumps if read[bump.name].places]
    if not bumps:
        return ctx.git.merge(before, onto, after, follow_folders=True)
    moves = [move for name, own in by_dependency(bumps).items() for move in _moves(own, read[name], branch)]
    made += moves
    ours = edit_pins(ctx, onto, read, moves, _sliding(bumps)).tree
    base = _bumped(ctx, before, {bump.name: bump.before for bump in bumps}, bumps)
    theirs = _bumped(ctx, after, {bump.name: bump.after for bump in bumps}, bumps)
    theirs = with_locks_of(ctx, theirs, base)  # the locks are made anew at the end
    merge = ctx.git.merge(base, ours, theirs, follow_folders=True)
    if merge.conflicts and candidate.originals:  # generated files may be all that clashes
        merge = ctx.git.merge(trial_tree(ctx, branch, base, list(read)), ours, theirs, follow_folders=True)
    return merge


def _moves(bumps: Sequence[PinChange], pinned: Pinned, branch: str) -> list[Move]:
    matched = counterparts(bumps, pinned)
    movable = {variant: bump for variant, bump in matched.items() if variant in pinned.unfrozen}
    if not movable:
        why = "is frozen" if matched else "is not pinned"
        raise Refused(f"{code(bumps[0].title)} {why} on {code(branch)}.")
    for variant, bump in movable.items():
        new, held = bump.new[0].version or "", highest(pinned_values(pinned, variant), pinned.scheme) or ""
        if pinned.scheme.is_lower(highest(bump.old, pinned.scheme) or "", new) and pinned.scheme.is_lower(
            new, held
        ):
            raise Refused(f"{code(branch)} has {code(pinned.title(variant))} {code(held)}, which is newer.")
    return [_move(bump, variant) for variant, bump in movable.items()]


def pinned_values(pinned: Pinned, variant: str) -> list[Value]:
    """A variant's values. Bare commits stay unnamed while upstream is down."""
    with suppress(Failed):
        return pinned.values(variant)
    return pinned.values(variant, ask_upstream=False)


def _bumped(project: Project, tree: str, read: Mapping[str, Pinned], bumps: Sequence[PinChange]) -> str:
    """The tree with these bumps made on the pins that it has.

    An old commit need not have every pin that is declared today.
    """
    lenient = {name: replace(pinned, problems=[]) for name, pinned in read.items()}
    moves = [_move(bump, bump.variant) for bump in bumps]
    return edit_pins(project, tree, lenient, moves, _sliding(bumps)).tree


def _move(bump: PinChange, variant: str) -> Move:
    """The move that repeats a bump, with the `--from` or `--all` that the bump itself must have had."""
    was_mixed, is_mixed = (
        any(len(distinct(map(side.written, place.matches))) > 1 for place in side.places_of(bump.variant))
        for side in (bump.before, bump.after)
    )
    old = bump.old[0]
    only_from = (old.sha or str(old)) if is_mixed else None
    return Move(
        bump.name, variant, _completed(bump.after, bump.new[0]), only_from, was_mixed and not is_mixed
    )


def _sliding(bumps: Sequence[PinChange]) -> set[str]:
    """The dependencies of which a change moved a range's upper bound together with the lower one."""
    return {
        bump.name
        for bump in bumps
        if ceilings_in(bump.after, bump.variant) - ceilings_in(bump.before, bump.variant)
    }


def _completed(pinned: Pinned, value: Value) -> Value:
    """Fills in a value's tag and commit from upstream.

    The release branch's pins may need a tag or a commit that the change's own do not hold.
    """
    upstream = pinned.upstream
    with suppress(Failed):
        if upstream and value.sha:
            release = upstream.release_at(value.sha)
            return value.joined(Value(tag=release.tag if release else None, sha=upstream.commit(value.sha)))
        if upstream and not value.series and (release := upstream.find(value.tag or str(value.version))):
            return value.joined(Value(release.version, release.tag, release.sha))
    return value
