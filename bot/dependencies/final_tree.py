"""Turns a tree whose pins have moved into the tree that a PR holds, for every bump, revert and pick."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bot import locks, pins
from bot.context import Context, Project
from bot.core.errors import Failed, Refused
from bot.core.frozen import frozen
from bot.dependencies.messages import bump as say
from bot.dependencies.messages import locks as say_locks
from bot.dependencies.pinned import Pinned
from bot.dependencies.regenerate import regenerate
from bot.dependencies.rules.moves import Move
from bot.versions.ordering import order

if TYPE_CHECKING:
    from bot.dependencies.relock import Relocked


@frozen
class FinalTree:
    """`faults` is what went wrong on the way to an urgent change's tree. The rest tells of its locks."""

    tree: str
    faults: tuple[str, ...] = ()
    section: str | None = None  # for the PR
    notes: tuple[str, ...] = ()  # for the reply


def final_tree(
    ctx: Context,
    branch: str,
    edited: str,
    moved: Mapping[str, Pinned],
    moves: Sequence[Move] = (),
    *,
    repeating: tuple[str, str] | None = None,
    urgent: bool = False,
) -> FinalTree:
    """Refreshes the locks and the generated files, then checks the checksums. No two runs need agree.

    `moved` is the dependencies whose pins `edited` moves, as they were read before the edit. `repeating` is
    the trees before and after a change that is being made again, or made backwards: the locks follow it.
    A fault stops the change, unless it is `urgent`: then the tree goes as far as it can.
    """
    relocked = _relocked(ctx, branch, edited, moved, moves, repeating)
    locked = relocked.tree if relocked else edited
    final = FinalTree(locked)
    try:
        final = FinalTree(trial_tree(ctx, branch, locked, list(moved)))
        _require_fresh_checksums(ctx, moved, locked, final.tree)
    except (Refused, Failed) as fault:
        if not urgent:
            raise
        final = replace(final, faults=(str(fault),))
    if relocked:
        # A change of nothing but a lock would be empty without it.
        may_be_stale = urgent or ctx.config.stale_locks == "warn"
        may_be_stale = may_be_stale and bool(ctx.git.changes(ctx.tip(branch), final.tree))
        return _with_report(ctx, final, relocked, may_be_stale=may_be_stale)
    return final if ctx.config.discover else _with_warnings(ctx, branch, final, moved)


def trial_tree(ctx: Context, branch: str, tree: str, names: Sequence[str]) -> str:
    """Refreshes these dependencies' generated files and checks nothing. For comparing, never for a PR."""
    return regenerate(ctx, branch, tree, names)


def _relocked(
    ctx: Context,
    branch: str,
    edited: str,
    moved: Mapping[str, Pinned],
    moves: Sequence[Move],
    repeating: tuple[str, str] | None,
) -> "Relocked | None":
    has_lock_pin = any(place.pin.kind == "lock" for pinned in moved.values() for place in pinned.places)
    if not ((ctx.config.discover or has_lock_pin) and (moves or repeating)):
        return None
    tip = ctx.tip(branch)
    changes = ctx.git.changes(*(repeating or (tip, edited)))
    if not (any(locks.may_concern_a_lock(each.path) for each in changes) and ctx.locks(tip)):
        return None
    from bot.dependencies.relock import relock  # most repositories have no lock

    return relock(ctx, tip, edited, moved, moves, repeating)


def _with_report(ctx: Context, final: FinalTree, relocked: "Relocked", *, may_be_stale: bool) -> FinalTree:
    """Says what became of the locks. One that a `run` command rewrote is not stale."""
    rewritten = {each.path for each in ctx.git.changes(relocked.tree, final.tree)} if relocked.faults else ()
    stale = {path: fault for path, fault in relocked.faults.items() if path not in rewritten}
    if stale and not may_be_stale:
        raise Refused(say_locks.refusal(list(stale.values()), is_strict=ctx.config.stale_locks == "refuse"))
    notes = [say_locks.left_stale(list(stale)), *stale.values()] if stale else []
    for path, changes in relocked.moved.items():
        if others := [each for each in changes if each.package not in relocked.asked]:
            notes.append(say_locks.also_moved(path, others))
        notes += [
            say_locks.went_down(path, each)
            for each in changes
            if each.old and each.new and max(map(order, each.new)) < max(map(order, each.old))
        ]
    return replace(final, section=say_locks.section(relocked.moved, list(stale.values())), notes=tuple(notes))


def _with_warnings(ctx: Context, branch: str, final: FinalTree, moved: Mapping[str, Pinned]) -> FinalTree:
    """Without `discover`, warns of each lock that stayed as it was while one of its manifests changed."""
    if not any(locks.is_manifest(place.path) for pinned in moved.values() for place in pinned.places):
        return final
    changed = {each.path for each in ctx.git.changes(ctx.tip(branch), final.tree)}
    notes = tuple(
        say_locks.not_followed(lock.path)
        for lock in ctx.locks(ctx.tip(branch))
        if lock.path not in changed and lock.is_made_from(changed)
    )
    return replace(final, section=say_locks.section({}, notes), notes=notes)


def _require_fresh_checksums(project: Project, moved: Mapping[str, Pinned], edited: str, tree: str) -> None:
    """Reads the edited files as they are in `tree`, since a `run` command may be what refreshes them."""
    places = {place.path: place for pinned in moved.values() for place in pinned.places}
    paths = [
        path
        for path, entry in (project.git.entries(edited, list(places)) if places else {}).items()
        if path in places and entry.kind == "blob" and entry.oid != places[path].entry.oid
    ]
    if not paths:
        return
    entries = {
        path: entry for path, entry in project.git.entries(tree, paths).items() if entry.kind == "blob"
    }
    blobs = project.git.blobs(entry.oid for entry in entries.values())
    for path, entry in entries.items():
        if lines := pins.stale_checksums(path, places[path].data, blobs[entry.oid]):
            raise Refused(say.stale_checksum(path, lines))
