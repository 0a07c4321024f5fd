"""Reads the files of a tree that are worth searching for a name."""

from collections.abc import Collection, Mapping

from bot.context import Project
from bot.core.frozen import frozen
from bot.git import TreeEntry
from bot.git.objects import GITLINK, SYMLINK
from bot.pins.document import Document
from bot.search import files, places
from bot.search.names import Name

MOST_BYTES = 64 * 2**20


@frozen
class TreeText:
    """A submodule is a document that holds its commit. `left_out` counts the files that the limits spared."""

    documents: list[Document]
    entries: Mapping[str, TreeEntry]
    left_out: int
    too_large: list[str]  # the scripts and settings among them


def read_text(project: Project, tree: str, name: Name, asked_for: Collection[str] = ()) -> TreeText:
    entries = project.entries(tree)
    ignore = project.config.ignore
    paths = [path for path, entry in entries.items() if entry.mode not in (SYMLINK, GITLINK)]
    if ignore.paths:
        paths = [path for path in paths if path in asked_for or not ignore.covers_path(path)]
    selection = files.select(paths, name, asked_for)
    sizes = project.git.sizes(entries[path].oid for path in selection.paths)  # a mirror fetches here, once
    room, chosen, left_out = MOST_BYTES, [], selection.left_out
    for path in selection.paths:
        size = sizes.get(entries[path].oid)
        if size is None or size > min(room, files.LARGEST_FILE):
            left_out += 1
        else:
            room -= size
            chosen.append(path)
    blobs = project.git.blobs(entries[path].oid for path in chosen)
    contents = {path: blobs[entries[path].oid] for path in chosen}
    for path, entry in entries.items():
        if entry.mode == GITLINK and not ignore.covers_path(path):
            contents[path] = entry.oid.encode()
    too_large = [path for path in selection.paths if path not in contents and files.is_settings(path)]
    return TreeText(places.documents(contents), entries, left_out, too_large)
