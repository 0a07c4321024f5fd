"""Git's objects, as plain values."""

from datetime import datetime
from typing import NamedTuple

from bot.core.frozen import frozen
from bot.core.model import Person

GITLINK, SYMLINK, TREE, FILE = "160000", "120000", "040000", "100644"


class TreeEntry(NamedTuple):
    """What a tree holds under one name. A tuple, since a listing makes one for every file."""

    mode: str
    oid: str

    @property
    def kind(self) -> str:
        return {GITLINK: "commit", TREE: "tree"}.get(self.mode, "blob")


@frozen
class Commit:
    sha: str
    tree: str
    parents: tuple[str, ...]
    author: Person
    authored: datetime
    committer: Person
    committed: datetime
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()


@frozen
class FileChange:
    """A path that differs between two trees. None: absent on that side."""

    path: str
    old: TreeEntry | None
    new: TreeEntry | None


@frozen
class Diffstat:
    files: int
    added: int
    removed: int

    @property
    def lines(self) -> int:
        return self.added + self.removed


@frozen
class Merge:
    """The result of a three-way merge.

    With conflicts, `tree` holds conflict markers at those paths and must not be committed as it is.
    """

    tree: str
    conflicts: tuple[str, ...]
