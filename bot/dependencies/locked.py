"""What the commands need to know of lock files. A repository that discovers nothing never gets further."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bot import locks
from bot.context import Project
from bot.dependencies.pinned import Pinned, PinnedFile, read_pins
from bot.dependencies.rules.moves import BumpRequest, Move

if TYPE_CHECKING:
    from bot.locks.tool import Lock


def recall_if_unknown(project: Project, branch: str, name: str) -> None:
    """Learns a name that no manifest has from the locks, if they hold it."""
    if project.config.discover and name not in project.config_on(branch).dependencies:
        project.learn_locked(name, project.tip(branch))


def name_with_locks(project: Project, branch: str, typed: str) -> str:
    """The dependency of this name, be it one that only a lock holds. Raises Invalid if there is none."""
    if project.config.discover and not project.config.known_name(typed):
        recall_if_unknown(project, branch, name := typed.lower().removeprefix("@"))
        if name in project.config_on(branch).dependencies:
            return name
    return project.config.dependency_name(typed)


def recall_if_changed(project: Project, before: str, after: str, name: str) -> None:
    """Learns a name from the locks, if a change that bumps it left every manifest as it was."""
    paths = [each.path for each in project.git.changes(before, after)]
    may_be = any(map(locks.may_concern_a_lock, paths)) and not any(map(locks.is_manifest, paths))
    if may_be and any(lock.path in paths for lock in project.locks(after)):
        project.learn_locked(name, after)


def recall_requests(project: Project, base: str, requests: Sequence[BumpRequest]) -> None:
    """Learns what the locks hold of each package that these requests do not find in a manifest."""
    if not project.config.discover:
        return
    tip = project.tip(base)
    for request in requests:
        name, dependencies = request.name, project.config_on(base).dependencies
        if request.only_from and name in dependencies:
            pinned = read_pins(project, tip, {name: dependencies[name]})[name]
            if pinned.has_written(request.only_from, pinned.dependency.all_variants):
                continue
        elif name in dependencies and not any(map(locks.may_concern_a_lock, request.variants)):
            continue
        project.learn_locked(name, tip, request.only_from)


def recall_moves(project: Project, base: str, moves: Sequence[Move]) -> None:
    """Learns from the locks each package that one of these moves changes in a lock alone."""
    for name in {move.name for move in moves if locks.may_concern_a_lock(move.variant)}:
        if project.config.discover:
            project.learn_locked(name, project.tip(base))


def locks_of(project: Project, tree: str, places: Sequence[PinnedFile]) -> "list[Lock]":
    """The locks that are made from those of these places that have a range."""
    paths = {
        place.path
        for place in places
        if locks.is_manifest(place.path) and any(match.span.bounds for match in place.matches)
    }
    is_wanted = paths and project.config.discover
    return [lock for lock in project.locks(tree) if lock.is_made_from(paths)] if is_wanted else []


def locked_versions(project: Project, tree: str, pinned: Pinned, variant: str) -> tuple[str, ...]:
    """What the locks of a variant's ranges hold of it."""
    if not (source := pinned.dependency.source):
        return ()
    own = locks_of(project, tree, pinned.places_of(variant))
    return tuple(dict.fromkeys(version for lock in own for version in lock.versions(source.subject)))


def with_locks_of(project: Project, tree: str, other: str) -> str:
    """The tree with each lock as `other` has it, so that a merge of the two finds no change there."""
    if not project.config.discover:
        return tree
    changes = [each for each in project.git.changes(tree, other) if locks.may_concern_a_lock(each.path)]
    paths: set[str] = set()
    for lock in project.locks(other) if changes else ():
        paths.add(lock.path)
        for path in {*map(lock.beside, lock.tool.also_writes)} & {each.path for each in changes}:
            if _by_people(project.git.read(tree, path) or b"") == _by_people(lock.files.data(path)):
                paths.add(path)
    entries = {each.path: each.new for each in changes if each.path in paths and each.old and each.new}
    return project.git.edit_tree(tree, entries) if entries else tree


def _by_people(go_mod: bytes) -> list[bytes]:
    """The words of a `go.mod`, less the indirect requirements, which go works out."""
    lines = (line for line in go_mod.splitlines() if b"// indirect" not in line)
    return [word for line in lines for word in line.split() if word not in (b"require", b"(", b")")]
