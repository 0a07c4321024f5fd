"""The files of one tree, as text and as data."""

import json
import posixpath
import tomllib
from collections.abc import Callable, Iterable
from typing import Any

import yaml

from bot.core import globs
from bot.core.errors import Refused
from bot.core.markdown import clip, code, plain
from bot.git import Repository
from bot.git.objects import GITLINK, SYMLINK
from bot.pins.document import MAX_FILE_BYTES, Document

_PARSERS: dict[str, Callable[[str], Any]] = {
    "json": json.loads,
    "yaml": yaml.safe_load,
    "yml": yaml.safe_load,
}


def joined(folder: str, *parts: str) -> str:
    """A path from the top of the tree, which is itself empty."""
    path = posixpath.normpath(posixpath.join(folder, *parts))
    return "" if path == "." else path


def folders_above(path: str) -> list[str]:
    """The folders that hold a path, nearest first."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def table(data: Any, *keys: str) -> dict[str, Any]:
    """The mapping at these keys, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


class TreeFiles:
    """Regular files only: a link could lead a tool out of its folder."""

    def __init__(self, git: Repository, tree: str) -> None:
        self._git = git
        every = git.entries(tree, [""])
        self.entries = {path: each for path, each in every.items() if each.mode not in (GITLINK, SYMLINK)}
        self._blobs: dict[str, bytes] = {}

    def __contains__(self, path: str) -> bool:
        return path in self.entries

    def load(self, paths: Iterable[str]) -> None:
        """Reads many files at the cost of one."""
        oids = {self.entries[path].oid for path in paths} - self._blobs.keys()
        if oids:
            self._blobs |= self._git.blobs(oids, MAX_FILE_BYTES)

    def data(self, path: str) -> bytes:
        self.load([path])
        if self.entries[path].oid not in self._blobs:
            raise Refused(f"{code(path)} is over {MAX_FILE_BYTES >> 20} MB, too large to read.")
        return self._blobs[self.entries[path].oid]

    def text(self, path: str) -> str:
        """Empty if there is no such file."""
        return Document(path, self.data(path)).text if path in self else ""

    def head(self, path: str) -> str:
        """The start of a file that was loaded. Empty if it is too large."""
        return Document(path, self._blobs.get(self.entries[path].oid, b"")[:8000]).text

    def parsed(self, path: str) -> dict[str, Any]:
        """A JSON, YAML or TOML file's top mapping. Empty if there is no such file."""
        parse: Callable[[str], Any] = _PARSERS.get(path.rpartition(".")[2], tomllib.loads)
        try:
            return table(parse(self.text(path))) if path in self else {}
        except (ValueError, RecursionError, yaml.YAMLError) as error:
            raise Refused(f"I cannot read {code(path)}: {plain(clip(str(error), 200))}") from None

    def manifests(self, folder: str, patterns: Iterable[Any], name: str) -> set[str]:
        """The files of this name in the folders that the paths or globs name. `!` excludes."""
        found: set[str] = set()
        for pattern in map(str, patterns):
            path = joined(folder, pattern.removeprefix("!"), name)
            near = (each for each in self.entries if each.endswith(name)) if globs.is_glob(path) else [path]
            named = {each for each in near if each in self and globs.matches(path, each)}
            found = found - named if pattern.startswith("!") else found | named
        return {path for path in found if "node_modules/" not in path}
