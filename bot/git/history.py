"""Questions about commits and what lies between them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from bot.core.model import Person
from bot.git.objects import Commit, Diffstat, FileChange, TreeEntry
from bot.git.runner import decode
from bot.git.store import ObjectStore

_FIELDS = ("%H", "%T", "%P", "%an", "%ae", "%aI", "%cn", "%ce", "%ct", "%B")


class History(ObjectStore):
    def resolve(self, revision: str) -> str | None:
        """The commit that a SHA, its prefix or a full ref stands for, if it is here. Safe for typed text."""
        if revision in self._written_commits:
            return revision
        arguments = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return self.git(*arguments, accept=(0, 1)).text or None

    def log(self, *options: str, paths: Sequence[str] = ()) -> list[Commit]:
        """`git log`, newest first. The options are ours, never typed text."""
        listing = self.git(
            "log", "-z", "--no-notes", f"--format={'%x00'.join(_FIELDS)}", *options, "--", *paths
        )
        fields = decode(listing.output).split("\0")[:-1]
        return [_commit(*fields[at : at + len(_FIELDS)]) for at in range(0, len(fields), len(_FIELDS))]

    def commit(self, revision: str) -> Commit:
        return self.log("-1", revision)[0]

    def merge_base(self, one: str, other: str) -> str | None:
        if one in self._written_commits.get(other, ()):
            return one
        return self.git("merge-base", one, other, accept=(0, 1)).text or None

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Whether `newer` descends from `older`. A commit is its own ancestor."""
        return self.git("merge-base", "--is-ancestor", older, newer, accept=(0, 1)).status == 0

    def changes(self, old: str, new: str) -> list[FileChange]:
        """The paths that differ, a rename counting as two. Reads no file."""
        fields = decode(self.git("diff-tree", "-r", "-z", "--no-renames", old, new).output).split("\0")[:-1]
        return [raw_change(about, path) for about, path in zip(fields[::2], fields[1::2], strict=True)]

    def diffstat(self, old: str, new: str) -> Diffstat:
        summary = self.git("diff-tree", "-r", "-M", "-l1000", "--shortstat", old, new).text
        counts = (re.search(rf"(\d+) {word}", summary) for word in ("file", "insertion", "deletion"))
        return Diffstat(*(int(found[1]) if found else 0 for found in counts))

    def diff(self, old: str, new: str, context: int = 3) -> str:
        return self.git("diff-tree", "-r", "-M", "-p", f"-U{context}", old, new).output.decode(
            errors="replace"
        )

    def is_shallow(self) -> bool:
        return (self.git_dir / "shallow").exists()


def raw_change(about: str, path: str) -> FileChange:
    """One record of git's `--raw` output."""
    old_mode, new_mode, old_oid, new_oid, _ = about.strip().lstrip(":").split()
    old, new = (
        TreeEntry(mode, oid) if int(mode) else None
        for mode, oid in [(old_mode, old_oid), (new_mode, new_oid)]
    )
    return FileChange(path, old, new)


def _commit(*fields: str) -> Commit:
    sha, tree, parents, author, email, authored, committer, committer_email, committed, message = fields
    committed_at = datetime.fromtimestamp(int(committed or 0), UTC)
    try:
        authored_at = datetime.fromisoformat(authored)
    except ValueError:  # old imports hold dates and zones that no calendar has
        authored_at = committed_at
    return Commit(
        sha,
        tree,
        tuple(parents.split()),
        Person(author, email),
        authored_at,
        Person(committer, committer_email),
        committed_at,
        message,
    )
