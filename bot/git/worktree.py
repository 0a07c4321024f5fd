"""A throw-away checkout in which untrusted code may run, and what that code changed in it."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.core.cleanup import scratch_folder
from bot.core.errors import Failed, Refused
from bot.core.markdown import code
from bot.git.objects import FILE, GITLINK, SYMLINK, TreeEntry
from bot.git.runner import GitOutput, GitRunner, decode
from bot.git.store import ObjectStore

_EXECUTABLE = "100755"
_LARGEST_FILE = 100 * 2**20  # GitHub refuses more
_VERBATIM = "* -text -filter -ident -working-tree-encoding\n"


@contextmanager
def checked_out(store: ObjectStore, tree: str) -> Iterator["WorkTree"]:
    try:
        with scratch_folder() as folder:
            yield WorkTree(store, tree, folder)
    except OSError as error:
        raise Failed(f"Cannot use the temporary work tree: {error.strerror}.") from None


class WorkTree:
    """A temporary checkout of a tree.

    Files hold their blobs' exact bytes, and submodules are empty folders.

    Its `.git` has an index and nothing else, so scripts can find their top level but not the real repository.
    """

    def __init__(self, store: ObjectStore, tree: str, path: Path) -> None:
        self.path = path
        self._store = store
        self._tree = tree
        self._entries = store.entries(tree, [""])
        self._algorithm = store.git("rev-parse", "--show-object-format").text
        store.sizes(
            entry.oid for entry in self._entries.values() if entry.kind == "blob"
        )  # one fetch for all
        self._init(path / ".git")
        (path / ".git/info").mkdir()
        (path / ".git/info/attributes").write_text(_VERBATIM)
        objects = str(store.git_dir.absolute() / "objects")
        self._git(path / ".git", "read-tree", "--reset", "-u", tree, GIT_OBJECT_DIRECTORY=objects)

    def snapshot(self) -> str:
        """Store the files as they are now, less new ones that git ignores. Returns the tree."""
        present = dict(self._walk(""))
        changes: dict[str, TreeEntry | None] = {
            name: None for name, old in self._entries.items() if name not in present and old.mode != GITLINK
        }
        not_ignored = self._not_ignored() if present.keys() - self._entries.keys() else set()
        for name, mode in present.items():
            old = self._entries.get(name)
            if (old or name in not_ignored) and old != TreeEntry(mode, self._oid(name, mode)):
                changes[name] = TreeEntry(mode, self._store.write_blob(self._content(name, mode)))
        return self._store.edit_tree(self._tree, changes) if changes else self._tree

    def _walk(self, folder: str) -> Iterator[tuple[str, str]]:
        """Yields the files' paths and modes.

        Links are never followed: they may point at the bot's own files.
        """
        for child in list(os.scandir(self.path / folder)):
            name, mode = folder + child.name, child.stat(follow_symlinks=False).st_mode
            known = self._entries.get(name)
            if child.name.lower() == ".git" or (known and known.mode == GITLINK):
                continue
            if stat.S_ISDIR(mode):
                yield from self._walk(f"{name}/")
            elif stat.S_ISLNK(mode):
                yield name, SYMLINK
            elif stat.S_ISREG(mode):
                yield name, _EXECUTABLE if mode & stat.S_IXUSR else FILE
            else:
                (self.path / name).unlink()  # a pipe named .gitignore would hang git

    def _oid(self, name: str, mode: str) -> str:
        path = self.path / name
        digest = hashlib.new(self._algorithm, b"blob %d\0" % path.lstat().st_size)
        if mode == SYMLINK:
            digest.update(self._content(name, mode))
            return digest.hexdigest()
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: digest).hexdigest()

    def _content(self, name: str, mode: str) -> bytes:
        path = self.path / name
        if mode == SYMLINK:
            return os.readlink(os.fsencode(path))  # noqa: PTH115 (pathlib would tidy the target)
        if path.stat().st_size > _LARGEST_FILE:
            raise Refused(f"The `run` commands wrote {code(name)}, which is over 100 MB. Have git ignore it.")
        return path.read_bytes()

    def _not_ignored(self) -> set[str]:
        # The code that ran may have put hooks or config in the work tree's .git, so git gets a new one.
        with scratch_folder() as git_dir:
            self._init(git_dir)
            listing = self._git(git_dir, "ls-files", "-z", "--others", "--exclude-standard")
        return set(decode(listing.output).split("\0"))

    def _init(self, git_dir: Path) -> None:
        self._git(git_dir, "init", "--quiet", "--template=", f"--object-format={self._algorithm}")

    def _git(self, git_dir: Path, *arguments: str, **variables: str) -> GitOutput:
        environment = {
            "GIT_DIR": str(git_dir),
            "GIT_WORK_TREE": str(self.path),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        run = GitRunner(self.path, {"core.excludesFile": os.devnull}, is_git_dir=True)
        return run(*arguments, environment=environment | variables)
