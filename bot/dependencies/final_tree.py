"""Turns a tree whose pins have moved into the tree that a PR holds, for every bump, revert and pick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot import pins
from bot.context import Context, Project
from bot.core.errors import Failed, Refused
from bot.dependencies.messages import bump as say
from bot.dependencies.pinned import Pinned
from bot.dependencies.regenerate import regenerate


@dataclass(frozen=True)
class FinalTree:
    """`faults` is what went wrong on the way to an urgent change's tree."""

    tree: str
    faults: tuple[str, ...] = ()


def final_tree(
    ctx: Context, branch: str, edited: str, moved: Mapping[str, Pinned], *, urgent: bool = False
) -> FinalTree:
    """Refreshes the generated files, then checks the checksums. Call it once: no two runs need agree.

    `moved` is the dependencies whose pins `edited` moves, as they were read before the edit.
    A fault stops the change, unless it is `urgent`: then the tree goes as far as it can.
    """
    tree = edited
    try:
        tree = trial_tree(ctx, branch, edited, list(moved))
        _require_fresh_checksums(ctx, moved, edited, tree)
    except (Refused, Failed) as fault:
        if not urgent:
            raise
        return FinalTree(tree, (str(fault),))
    return FinalTree(tree)


def trial_tree(ctx: Context, branch: str, tree: str, names: Sequence[str]) -> str:
    """Refreshes these dependencies' generated files and checks nothing. For comparing, never for a PR."""
    return regenerate(ctx, branch, tree, names)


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
